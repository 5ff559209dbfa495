"""The channels that the settings declare."""

from typing import Any

import msgspec
from msgspec import structs

from kernova_client._wire import checked
from kernova_client.errors import ConfigError, InvalidParams
from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.channels import Channel, DefineChannel
from kernovad.agents.catalog import ASSISTANT
from kernovad.channels import catalog
from kernovad.channels.hub import channel_of
from kernovad.config.channels import ChannelSettings
from kernovad.config.section import Secret
from kernovad.store import Store

_COMMON = ("type", "agent", "app", "owner", "allowFrom", "pairing", "path", "port")


def definition_of(name: str, settings: ChannelSettings) -> DefineChannel:
    values: dict[str, Any] = msgspec.to_builtins(settings, enc_hook=Secret.reveal)
    # A Telegram id is a number, and is often written as one.
    options = {
        _camel(key): [str(each) for each in value] if isinstance(value, list) else value
        for key, value in values.items()
        if value is not None
    }
    if settings.type != "webhook":
        options.setdefault("agent", ASSISTANT)
    common = {key: options.pop(key) for key in _COMMON if key in options}
    return checked({"name": name, **common, "config": options}, DefineChannel)


async def store_declared(store: Store, declared: dict[str, ChannelSettings]) -> None:
    """They are not connected first, so that a service which is down does not stop the daemon's start."""
    channels: list[tuple[Channel, dict[str, str]]] = []
    for name, settings in declared.items():
        try:
            params = definition_of(name, settings)
            channel, secrets = await channel_of(params, params.app or DEFAULT, params.owner or DEFAULT)
        except InvalidParams as error:
            raise ConfigError(f"Bad setting in `channels.{name}`. {error.message}") from None
        channels.append((structs.replace(channel, from_settings=True), secrets))
    if channels or any(each.value.from_settings for each in catalog.CHANNELS.all(store.reader)):
        await store.write(lambda tx: catalog.declare(tx, channels))


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))
