"""Who is heard on a channel, and whose memories and budget each message uses. No adapter decides this."""

import fnmatch
from collections import Counter
from typing import Any, NamedTuple

from kernova_client.protocol.base import DEFAULT
from kernovad import clock, events
from kernovad.channels import pairing
from kernovad.channels.adapter import Adapter, IncomingMessage, Rejection
from kernovad.engine import RunOptions, start
from kernovad.kinds.send import SEND, Outgoing
from kernovad.store import Reader, Store, Tx

_MAX_IGNORED_EVENTS_PER_MINUTE = 100
_UNKNOWN_SENDER = Rejection(
    "unknown_sender", "The sender is not paired, and not in the channel's `allow_from`."
)
_OUTSIDER = Rejection("unknown_sender", "The sender is of another organisation, and is not paired.")


class Admitted(NamedTuple):
    """How a message that is heard is to be run. `runs` has a column for `guest` and for `shared_only`."""

    owner: str
    thread_id: str | None
    guest: str | None
    shared_only: bool


class Admission:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._minute = 0
        self._ignored = Counter[str]()

    async def check(self, adapter: Adapter[Any], incoming: IncomingMessage) -> Admitted | None:
        """None if the message is not heard. Nothing of its content is then stored."""
        admitted = incoming.rejection or _decide(self._store.reader, adapter, incoming)
        if isinstance(admitted, Admitted):
            return admitted
        if self._may_report(adapter.channel.name):
            await self._store.write(lambda tx: _reject(tx, adapter, incoming, admitted))
        return None

    def _may_report(self, channel: str) -> bool:
        """A flood from strangers must not fill the disk with events."""
        if (minute := clock.now() // 60_000) != self._minute:
            self._minute = minute
            self._ignored.clear()
        self._ignored[channel] += 1
        return self._ignored[channel] <= _MAX_IGNORED_EVENTS_PER_MINUTE


def _decide(db: Reader, adapter: Adapter[Any], incoming: IncomingMessage) -> Admitted | Rejection:
    channel, sender = adapter.channel, incoming.sender
    paired = pairing.paired_owner(db, channel.name, sender)
    if paired is None and channel.allow_from is not None:
        if not any(fnmatch.fnmatchcase(sender.lower(), each.lower()) for each in channel.allow_from):
            return _UNKNOWN_SENDER
    elif paired is None and adapter.audience != "anyone" and not incoming.is_member:
        return _OUTSIDER if adapter.audience == "members" else _UNKNOWN_SENDER

    person = incoming.owner or paired or pairing.own_owner(channel.name, sender)
    guest = None if person == DEFAULT else person
    if not adapter.two_way:
        # The channel's owner holds the message, so that their triggers and workflows hear of it.
        is_shared_only = channel.owner == DEFAULT and not channel.owner_given
        return Admitted(channel.owner, None, guest, is_shared_only)

    conversation = incoming.conversation or incoming.room or (None if incoming.is_anonymous else sender)
    return Admitted(
        owner=pairing.room_owner(channel.name, incoming.room) if incoming.room else person,
        thread_id=conversation and f"{channel.name}:{conversation}",
        guest=guest,
        shared_only=incoming.is_anonymous,
    )


def _reject(tx: Tx, adapter: Adapter[Any], incoming: IncomingMessage, rejection: Rejection) -> None:
    channel = adapter.channel
    about = {"channel": channel.name, "sender": incoming.sender}
    events.append(tx, "channel.ignored", about | rejection._asdict())

    pairs = adapter.audience == "paired" and adapter.two_way and channel.pairing
    if not (pairs and rejection is _UNKNOWN_SENDER and incoming.addressed):
        return
    if code := pairing.issue_code(tx, channel.name, incoming.sender):
        text = (
            f"I don't know you yet. To be let in, ask whoever runs me to enter: kernovad channels pair {code}"
        )
        reply = Outgoing(
            f"{channel.name}:{incoming.reply_to or incoming.sender}",
            text,
            route=incoming.route,
            is_aside=True,
        )
        owner = pairing.own_owner(channel.name, incoming.sender)
        start(tx, SEND, reply, RunOptions(name=channel.name, owner=owner, app=channel.app, background=True))
