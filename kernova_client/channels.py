"""The message that a channel's handler receives, and standalone channel definitions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

from kernova_client._functions import Function
from kernova_client.adapters import BuiltInAdapter, ChannelAdapter
from kernova_client.errors import InvalidParams
from kernova_client.options import SendOptions
from kernova_client.protocol.channels import ChannelMessage, ChannelType, DeliveryReceipt, OutboundMessage


class InboundMessage(ChannelMessage, dict=True):
    async def reply(self, content: str | OutboundMessage, **options: Unpack[SendOptions]) -> DeliveryReceipt:
        """Answer on the channel that this came from, in the same conversation."""
        receipt: DeliveryReceipt = await self.__dict__["reply_with"](self, content, options)
        return receipt


@dataclass(frozen=True)
class ChannelDefinition:
    name: str
    type: ChannelType
    _options: Mapping[str, Any] = field(repr=False)
    _own_adapter: ChannelAdapter | None
    _on_message: Function | None
    _idempotent: bool = False


def define_channel(
    name: str,
    adapter: BuiltInAdapter | ChannelAdapter | None = None,
    *,
    type: ChannelType | None = None,
    config: Mapping[str, Any] | None = None,
    on_message: Function | None = None,
    on_message_idempotent: bool = False,
    **options: Any,
) -> ChannelDefinition:
    """Define a channel, for `app.add`: by its adapter, or by its `type` with that type's options."""
    given = {**(config or {}), **options}
    if isinstance(adapter, ChannelAdapter) and type is None:
        two_way = getattr(adapter.send, "__func__", None) is not ChannelAdapter.send
        given = {"two_way": two_way, "idempotent": adapter.idempotent, **given}
        return ChannelDefinition(name, "custom", given, adapter, on_message, on_message_idempotent)
    if isinstance(adapter, BuiltInAdapter) and type is None:
        return ChannelDefinition(
            name, adapter.type, {**adapter._options, **given}, None, on_message, on_message_idempotent
        )
    if adapter is None and type is not None and type != "custom":
        return ChannelDefinition(name, type, given, None, on_message, on_message_idempotent)
    raise InvalidParams(
        f"The channel `{name}` needs either an adapter, such as WebhookChannelAdapter(), or a built-in `type`."
    )
