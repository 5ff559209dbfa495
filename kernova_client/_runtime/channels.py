"""Channels and their messages."""

import asyncio
import contextvars
import logging
from typing import Any, NamedTuple

import msgspec

from kernova_client._attachments import read_attachments
from kernova_client._functions import Function, Handler, as_handler, call_function
from kernova_client._json import camel_keys
from kernova_client._runtime.client import Client
from kernova_client._runtime.providers import Providers
from kernova_client._runtime.registry import Registry
from kernova_client._runtime.requests import option_fields
from kernova_client._wire import build
from kernova_client.adapters import ChannelAdapter
from kernova_client.channels import ChannelDefinition, InboundMessage
from kernova_client.context import Context
from kernova_client.errors import HandlerFailed, KernovaError
from kernova_client.options import RequestOptions, SendOptions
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
from kernova_client.protocol.requests import ChannelRequestOptions

log = logging.getLogger("kernova")

_COMMON_OPTIONS = ("path", "port", "secret", "agent", "allow_from", "pairing", "owner")
_RELISTEN_S = 5
_MAX_FAILING_MESSAGES = 10_000


class _MessageHandler(NamedTuple):
    call: Handler
    idempotent: bool


class Channels:
    """This app's channels: their definitions, their message handlers, and the adapters that run here."""

    def __init__(self, client: Client, registry: Registry, providers: Providers) -> None:
        self._client = client
        self._registry = registry
        self._providers = providers
        self._message_handlers: dict[str, list[_MessageHandler]] = {}
        self._own_adapters: dict[str, asyncio.Task[None]] = {}

    def add(self, definition: ChannelDefinition) -> None:
        name, adapter, options = definition.name, definition._own_adapter, dict(definition._options)
        common = {key: options.pop(key) for key in _COMMON_OPTIONS if key in options}
        request = {key: options.pop(key) for key in RequestOptions.__annotations__ if key in options}
        params = build(
            rpc.DefineChannel,
            name=name,
            type=definition.type,
            config=camel_keys(options),
            request=build(ChannelRequestOptions, **option_fields(request, self._providers))
            if request
            else None,
            **common,
        )
        # The handler comes first, so that the channel's first message finds it.
        if definition._on_message:
            self._subscribe_to(
                name, [_MessageHandler(as_handler(definition._on_message), definition._idempotent)]
            )
        if adapter or self._client.connection.welcome.role != "worker":
            self._registry.define(
                rpc.DEFINE, params, Named("channel", name), _sender(adapter) if adapter else None
            )
        if replaced := self._own_adapters.pop(name, None):
            replaced.cancel()
        if adapter:
            self._start_adapter(name, adapter)

    def add_message_handler(self, channel: str, idempotent: bool, function: Function) -> None:
        added = _MessageHandler(as_handler(function), idempotent)
        self._subscribe_to(channel, [*self._message_handlers.get(channel, ()), added])

    async def reply(
        self, message: ChannelMessage, content: str | OutboundMessage, options: SendOptions
    ) -> DeliveryReceipt:
        params = build(rpc.ReplyToMessage, message_id=message.id, **_fields_of(content, options))
        return await self._client.call(rpc.REPLY, params)

    async def send(
        self, address: str, content: str | OutboundMessage, options: SendOptions
    ) -> DeliveryReceipt:
        params = build(rpc.SendMessage, address=address, **_fields_of(content, options))
        return await self._client.call(rpc.SEND, params)

    def _subscribe_to(self, channel: str, handlers: list[_MessageHandler]) -> None:
        returned: dict[str, list[Any]] = {}
        """For each message on which a handler raised, what those before it gave. A retry does not call them again."""

        async def handle(input: Any, context: Context) -> Any:
            message = msgspec.convert(input, InboundMessage)
            message.__dict__["reply_with"] = self.reply
            results = returned.setdefault(message.id, [])
            if len(returned) > _MAX_FAILING_MESSAGES:
                del returned[next(iter(returned))]
            for handler in handlers[len(results) :]:
                results.append(await handler.call(message, context))
            returned.pop(message.id, None)
            routing = next((result for result in results if isinstance(result, dict)), None)
            if routing is None or not routing.keys() & {"agent", "input"}:
                return None
            try:
                return msgspec.to_builtins(camel_keys(option_fields(routing, self._providers)))
            except (KernovaError, TypeError) as error:
                raise HandlerFailed(
                    f"It ran, but its result cannot be used. {error}", returned=True
                ) from None

        params = rpc.SubscribeToMessages(
            channel=channel, idempotent=all(each.idempotent for each in handlers)
        )
        self._registry.define(rpc.SUBSCRIBE, params, Named("message", channel), handle)
        self._message_handlers[channel] = handlers

    def _start_adapter(self, name: str, adapter: ChannelAdapter) -> None:
        connected: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        defining = set(self._client.unconfirmed)

        async def receive(fields: dict[str, Any]) -> Acceptance:
            await asyncio.wait(defining)
            fields["id"] = fields["id"] or new_id("in")
            # `Client.call` would wait for the adapter's `connect`, and deadlock if this is called from inside it.
            return await self._client.connection.send(
                rpc.RECEIVE, build(rpc.ReceiveMessage, channel=name, **fields)
            )

        async def run() -> None:
            await asyncio.wait(defining)
            if Named("channel", name) not in self._registry.defined:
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
        self._client.track(connected, self._client.deferred_errors.append)

    async def disconnect_adapters(self) -> None:
        tasks = list(self._own_adapters.values())
        for task in tasks:
            task.cancel()
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                log.warning("A channel's adapter failed to disconnect", exc_info=outcome)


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


def _fields_of(content: str | OutboundMessage, options: SendOptions) -> dict[str, Any]:
    message = content if isinstance(content, OutboundMessage) else OutboundMessage(content=content)
    attachments = message.attachments + read_attachments(options.get("attachments"))
    return {"content": message.content, "subject": message.subject, **options, "attachments": attachments}
