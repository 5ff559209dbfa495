"""Pairing: an unknown sender is given a code, and the operator admits them by it."""

import re
import secrets

from kernova_client.errors import NotFound
from kernova_client.protocol.base import DEFAULT, Listing, Page
from kernova_client.protocol.channels import Channel, ChannelSender
from kernovad import clock, events
from kernovad.auth import ensure_owner, owner_exists
from kernovad.channels import catalog
from kernovad.definitions import Definition
from kernovad.store import Reader, Row, Tx, page

_CODE_TTL_MS = 3_600_000
_MAX_OPEN_CODES = 10
_CODE_LENGTH = 8
# No 0, 1, I or O, which are misread.
_CODE_ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


def own_owner(channel: str, sender: str) -> str:
    """The owner that a sender acts as, unless pairing has linked them to another."""
    return f"{channel}:{sender}"


def owner_of(db: Reader, channel: str, sender: str) -> str:
    """The owner that a sender acts as."""
    return paired_owner(db, channel, sender) or own_owner(channel, sender)


def room_owner(channel: str, room: str) -> str:
    return f"{channel}:#{room}"


def is_operator(db: Reader, channel: str, sender: str | None) -> bool:
    return sender is not None and paired_owner(db, channel, sender) == DEFAULT


def has_operator(db: Reader, channel: str) -> bool:
    sql = """SELECT 1 FROM definitions JOIN paired_senders ON channel = id
        WHERE kind = 'channel' AND name = ? AND owner = ?"""
    return bool(db.value(sql, (channel, DEFAULT)))


def paired_owner(db: Reader, channel: str, sender: str) -> str | None:
    sql = """SELECT owner FROM definitions JOIN paired_senders ON channel = id
        WHERE kind = 'channel' AND name = ? AND sender = ?"""
    owner: str | None = db.value(sql, (channel, sender))
    return owner


def issue_code(tx: Tx, channel: str, sender: str) -> str | None:
    """A new code for a sender. None if they still have one, or the channel has given out its hour's worth."""
    id, owner = catalog.require(tx, channel).id, own_owner(channel, sender)
    tx.execute("DELETE FROM pairing_codes WHERE expires_at <= ?", (tx.now,))
    waiting = [each for (each,) in tx.all("SELECT sender FROM pairing_codes WHERE channel = ?", (id,))]
    if sender in waiting or len(waiting) >= _MAX_OPEN_CODES:
        return None
    code = "".join(secrets.choice(_CODE_ALPHABET) for _ in range(_CODE_LENGTH))
    ensure_owner(tx, owner)
    row = (code, id, sender, owner, tx.now + _CODE_TTL_MS)
    tx.execute("INSERT INTO pairing_codes VALUES (?, ?, ?, ?, ?)", row)
    return code


def pair(tx: Tx, code: str, owner: str | None) -> ChannelSender:
    """Admit the sender who was given a code, or the one at an address, as `owner` or else as their own."""
    channel, sender = _at_address(tx, code) if ":" in code else _holder_of(tx, code)
    if owner not in (None, DEFAULT) and not owner_exists(tx, str(owner)):
        raise NotFound(f"There is no owner `{owner}`. `kernovad owners` lists them.")
    owner = owner or own_owner(channel.name, sender)
    ensure_owner(tx, owner)
    tx.execute("DELETE FROM pairing_codes WHERE channel = ? AND sender = ?", (channel.id, sender))
    tx.execute("REPLACE INTO paired_senders VALUES (?, ?, ?, ?)", (channel.id, sender, owner, tx.now))
    events.append(tx, "channel.paired", {"channel": channel.name, "sender": sender}, owner=owner)
    return _sender((0, channel.name, sender, owner, None, tx.now))


def unpair(tx: Tx, address: str) -> None:
    channel, sender = _at_address(tx, address)
    sql = "DELETE FROM paired_senders WHERE channel = ? AND sender = ? RETURNING owner"
    owner = tx.value(sql, (channel.id, sender))
    if owner is None:
        raise NotFound(f"`{address}` is not paired. See channel.senders.")
    events.append(tx, "channel.unpaired", {"channel": channel.name, "sender": sender}, owner=owner)


def senders(db: Reader, query: Listing) -> Page[ChannelSender]:
    """Those who wait with a code, and then those who are paired."""
    rows = db.all(
        """SELECT row_number() OVER (ORDER BY code IS NULL, name, sender), name, sender, owner, code, time FROM (
            SELECT channel, sender, owner, code, expires_at AS time FROM pairing_codes WHERE expires_at > ?1
            UNION ALL SELECT channel, sender, owner, NULL, paired_at FROM paired_senders
        ) JOIN definitions ON id = channel WHERE ?2 IS NULL OR owner = ?2 ORDER BY 1 LIMIT ?3 + 1 OFFSET ?4""",
        (clock.now(), query.owner, query.limit, int(query.cursor or 0)),
    )
    return page(rows, query.limit, _sender)


def _at_address(db: Reader, address: str) -> tuple[Definition[Channel], str]:
    name, _, sender = address.strip().partition(":")
    if not sender:
        raise NotFound(f"`{address}` names no sender. Write it as `channel:sender`.")
    channel = catalog.require(db, name)
    return channel, sender.lower() if channel.value.type == "email" else sender


def _holder_of(tx: Tx, code: str) -> tuple[Definition[Channel], str]:
    row = tx.one(
        "SELECT name, sender FROM pairing_codes JOIN definitions ON id = channel WHERE code = ? AND expires_at > ?",
        (re.sub(r"[\W_]", "", code).upper(), tx.now),
    )
    if row is None:
        raise NotFound(
            f"No sender has the code `{code}`. A code lasts an hour, and then their next message gets a new one. "
            "See channel.senders."
        )
    return catalog.require(tx, row[0]), row[1]


def _sender(row: Row) -> ChannelSender:
    _, channel, sender, owner, code, time = row
    at = {"expires_at" if code else "paired_at": clock.moment(time)}
    return ChannelSender(channel=channel, sender=sender, owner=owner, code=code, **at)
