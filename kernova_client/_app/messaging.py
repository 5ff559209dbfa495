"""Channels and their messages."""

import asyncio
import contextvars
import logging
import re
from collections.abc import Callable
from typing import Any, Self, TypedDict, TypeVar, Unpack, overload

import msgspec

from kernova_client._app.roles import Roles
from kernova_client._functions import Function, Handler, call_function, passing_input
from kernova_client._link.link import Link
from kernova_client._wire import build
from kernova_client.adapters import BuiltInAdapter, ChannelAdapter, ChannelOptions
from kernova_client.channels import ChannelDefinition, InboundMessage, define_channel
from kernova_client.context import Context
from kernova_client.protocol import channels as rpc
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import new_id
from kernova_client.protocol.channels import (
    Acceptance,
    ChannelError,
    ChannelMessage,
    DeliveryReceipt,
    OutboundMessage,
)

F = TypeVar("F", bound=Function)

log = logging.getLogger("kernova")

_COMMON_OPTIONS = ("path", "port", "secret", "agent", "allow_from", "owner")
_RELISTEN_S = 5


class SendOptions(TypedDict, total=False):
    subject: str | None
    wait_ms: int
    owner: str | None
    key: str | None


class Messaging(Roles):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._message_handlers: dict[str, list[Handler]] = {}
        self._own_adapters: dict[str, asyncio.Task[None]] = {}

    def channel(
        self, name: str, adapter: BuiltInAdapter | ChannelAdapter, **options: Unpack[ChannelOptions]
    ) -> Self:
        """Define a channel. The daemon holds its connection, so it outlives `close()`."""
        self._add_channel(define_channel(name, adapter, **options))
        return self

    @overload
    def on_message(self, handler: F, *, channel: str = ...) -> F: ...
    @overload
    def on_message(self, *, channel: str = ...) -> Callable[[F], F]: ...
    def on_message(self, handler: Function | None = None, *, channel: str = rpc.EVERY_CHANNEL) -> Any:
        """Handle the messages of this app's channels, or of one. Works as a decorator.

        A handler that returns `{"agent": …, "input": …}` starts that agent.
        """

        def decorate(function: Function) -> Function:
            self._subscribe_to(channel, [*self._message_handlers.get(channel, ()), passing_input(function)])
            return function

        return decorate if handler is None else decorate(handler)

    async def reply(
        self, message: ChannelMessage, content: str | OutboundMessage, **options: Unpack[SendOptions]
    ) -> DeliveryReceipt:
        """Answer a message on the channel that it came from, in the same conversation."""
        fields = {"message_id": message.id, **_fields_of(content), **options}
        return await self._call(rpc.REPLY, build(rpc.ReplyToMessage, **fields))

    async def send(
        self, address: str, content: str | OutboundMessage, **options: Unpack[SendOptions]
    ) -> DeliveryReceipt:
        """Send a message to `channel:recipient`, such as `slack:#ops`."""
        fields = {"address": address, **_fields_of(content), **options}
        return await self._call(rpc.SEND, build(rpc.SendMessage, **fields))

    def _add_channel(self, definition: ChannelDefinition) -> None:
        name, adapter, options = definition.name, definition._own_adapter, dict(definition._options)
        common = {key: options.pop(key) for key in _COMMON_OPTIONS if key in options}
        config = {_camel(key): value for key, value in options.items()}
        params = build(rpc.DefineChannel, name=name, type=definition.type, config=config, **common)
        # The handler comes first, so that the channel's first message finds it.
        if definition._on_message:
            self._subscribe_to(name, [passing_input(definition._on_message)])
        if adapter or self._link.welcome.role != "worker":
            self._define(rpc.DEFINE, params, Named("channel", name), _sender(adapter) if adapter else None)
        if replaced := self._own_adapters.pop(name, None):
            replaced.cancel()
        if adapter:
            self._start_adapter(name, adapter)

    def _subscribe_to(self, channel: str, handlers: list[Handler]) -> None:
        async def handle(input: Any, context: Context) -> Any:
            message = msgspec.convert(input, InboundMessage)
            message.__dict__["app"] = self
            results = [await handler(message, context) for handler in handlers]
            return next((result for result in results if isinstance(result, dict)), None)

        self._define(
            rpc.SUBSCRIBE, rpc.SubscribeToMessages(channel=channel), Named("message", channel), handle
        )
        self._message_handlers[channel] = handlers

    def _start_adapter(self, name: str, adapter: ChannelAdapter) -> None:
        connected: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        defining = set(self._unconfirmed)

        async def receive(fields: dict[str, Any]) -> Acceptance:
            await asyncio.wait(defining)
            fields["id"] = fields["id"] or new_id("in")
            # Not `_call`, which would wait for `connect`, from inside which this may be called.
            return await self._link.send(rpc.RECEIVE, build(rpc.ReceiveMessage, channel=name, **fields))

        async def run() -> None:
            await asyncio.wait(defining)
            if Named("channel", name) not in self._defined:
                return
            try:
                await call_function(adapter.connect)
            except Exception as error:
                connected.set_exception(ChannelError(f"The channel `{name}` cannot connect: {error!r}."))
                return
            connected.set_result(None)
            try:
                await _keep_listening(name, adapter)
            finally:
                await call_function(adapter.disconnect)

        adapter._receiver = receive
        task = self._own_adapters[name] = asyncio.create_task(run(), context=contextvars.Context())
        task.add_done_callback(lambda _: connected.cancel())
        self._track(connected, self._mistakes.append)

    async def _say_goodbye(self) -> None:
        tasks = list(self._own_adapters.values())
        for task in tasks:
            task.cancel()
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                log.warning("A channel's adapter failed to disconnect", exc_info=outcome)
        await super()._say_goodbye()


async def _keep_listening(name: str, adapter: ChannelAdapter) -> None:
    while True:
        try:
            await adapter.listen()
            await asyncio.Event().wait()
        except Exception:
            log.exception("The channel `%s` failed, and will listen again", name)
            await asyncio.sleep(_RELISTEN_S)


def _sender(adapter: ChannelAdapter) -> Handler:
    async def send(input: Any, _context: Context) -> Any:
        return await call_function(adapter.send, msgspec.convert(input, OutboundMessage))

    return send


def _fields_of(content: str | OutboundMessage) -> dict[str, Any]:
    if isinstance(content, OutboundMessage):
        return {"content": content.content, "subject": content.subject}
    return {"content": content}


def _camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)
