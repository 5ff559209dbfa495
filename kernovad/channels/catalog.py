"""Channels' definitions, their handlers, and the `channel_secrets` table."""

from kernova_client.errors import Conflict, NotFound
from kernova_client.protocol.base import Defined, Value
from kernova_client.protocol.channels import EVERY_CHANNEL, Channel
from kernovad.definitions import Catalog, Definition
from kernovad.store import Reader, Tx, dump, load


class Subscriber(Value):
    channel: str
    idempotent: bool


CHANNELS = Catalog("channel", Channel)
SUBSCRIBERS = Catalog("message", Subscriber)
"""Each is named after the channel whose messages it handles."""


def find(db: Reader, name: str) -> Definition[Channel] | None:
    """Names are daemon-wide, since addresses and events are."""
    return CHANNELS.find(db, "", name)


def require(db: Reader, name: str) -> Definition[Channel]:
    found = find(db, name)
    if found is None:
        raise not_found(name)
    return found


def not_found(name: str) -> NotFound:
    return NotFound(f"There is no channel named `{name}`. Define it, or see channel.list.")


def refuse_if_declared(db: Reader, name: str) -> None:
    if (found := find(db, name)) and found.value.from_settings:
        raise Conflict(f"The settings declare the channel `{name}`. Change it in kernova.toml, and restart.")


def check_name(db: Reader, channel: Channel) -> None:
    other = find(db, channel.name)
    if other and other.app != channel.app:
        raise Conflict(
            f"The app `{other.app}` has a channel of this name. "
            f"Choose another, or run `kernovad channels remove {channel.name}`."
        )


def define(tx: Tx, channel: Channel, secrets: dict[str, str]) -> Defined:
    check_name(tx, channel)
    defined = CHANNELS.define(tx, channel.app, channel.name, channel)
    rotated = tx.execute(
        "INSERT INTO channel_secrets VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET secrets = excluded.secrets WHERE secrets != excluded.secrets",
        (require(tx, channel.name).id, dump(secrets)),
    )
    return Defined(defined.name, defined.app, defined.changed or bool(rotated))


def declare(tx: Tx, declared: list[tuple[Channel, dict[str, str]]]) -> None:
    """Store the channels that the settings declare, and remove those that they no longer do."""
    apps = {channel.name: channel.app for channel, _ in declared}
    for stored in CHANNELS.all(tx):
        is_dropped = stored.value.from_settings and stored.name not in apps
        if is_dropped or apps.get(stored.name, stored.app) != stored.app:
            CHANNELS.remove(tx, stored.app, stored.name, only_there=True)
    for channel, secrets in declared:
        define(tx, channel, secrets)


def secrets_of(db: Reader, definition: Definition[Channel]) -> dict[str, str]:
    stored = db.value("SELECT secrets FROM channel_secrets WHERE definition = ?", (definition.id,))
    return load(stored or "{}", dict[str, str])


def is_stored(db: Reader, channel: Channel, secrets: dict[str, str]) -> bool:
    found = find(db, channel.name)
    return found is not None and (found.value, secrets_of(db, found)) == (channel, secrets)


def subscriber_of(db: Reader, app: str, channel: str) -> Definition[Subscriber] | None:
    """The handler that names the channel, best of all in its app; else its app's handler for every channel."""
    named = [found for found in SUBSCRIBERS.all(db) if found.name == channel]
    return (
        SUBSCRIBERS.get(db, app, channel)
        or next(iter(named), None)
        or SUBSCRIBERS.get(db, app, EVERY_CHANNEL)
    )


def first_position(tx: Tx, channel: str, source: str, position: int) -> int:
    """Where a source stood when a channel first connected to it. The first call's `position` is kept."""
    sql = """INSERT INTO channel_positions VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET position = position RETURNING position"""
    return int(tx.value(sql, (channel, source, position)))
