"""Stores the providers that apps define, and calls those that run in a client's process."""

from dataclasses import dataclass

import msgspec

from kernova_client._wire import exception_of
from kernova_client.errors import HandlerFailed, ModelError, ModelUnavailable, TimedOut
from kernova_client.protocol.base import Defined, new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernova_client.protocol.models import (
    Provider,
    ProviderCall,
    ProviderReply,
    ProviderToken,
)
from kernovad.config.section import Secret
from kernovad.definitions import Catalog, Definition
from kernovad.engine import StepCall
from kernovad.handlers import Handler, Invocation, Invoker, Peer
from kernovad.models.request import Completion, ModelRequest, OnText, Tokens, provider_request
from kernovad.store import Reader, Tx, dump

PROVIDERS = Catalog("provider", Provider)


def define(tx: Tx, provider: Provider, api_key: str | None) -> Defined:
    defined = PROVIDERS.define(tx, provider.app, provider.name, provider)
    id = PROVIDERS.require(tx, provider.app, provider.name).id
    tx.execute("DELETE FROM provider_keys WHERE provider = ?", (id,))
    if api_key:
        tx.execute("INSERT INTO provider_keys VALUES (?, ?)", (id, api_key))
    return defined


def key_of(db: Reader, provider: Definition[Provider]) -> Secret | None:
    key = db.value("SELECT api_key FROM provider_keys WHERE provider = ?", (provider.id,))
    return Secret(key) if key else None


def handler_of(provider: Provider) -> Handler:
    return Handler(provider.app, PROVIDERS.kind, provider.name)


@dataclass
class _Stream:
    handler: Handler
    on_text: OnText
    chars: int = 0


class ClientProviders:
    def __init__(self, invoker: Invoker, timeout_ms: int) -> None:
        self._invoker = invoker
        self._timeout_ms = timeout_ms
        self._streams: dict[str, _Stream] = {}

    async def complete(
        self, call: StepCall, provider: Provider, request: ModelRequest, on_text: OnText | None
    ) -> Completion:
        if on_text is None:
            return await self._invoke(call, provider, request, stream=False)
        stream = self._streams[call.call_id] = _Stream(handler_of(provider), on_text)
        try:
            completion = await self._invoke(call, provider, request, stream=True)
        finally:
            if self._streams.get(call.call_id) is stream:
                del self._streams[call.call_id]
        if rest := completion.message.content[stream.chars :]:
            on_text(rest)
        return completion

    def take(self, peer: Peer, token: ProviderToken) -> None:
        """Pass on a streamed token. If one was lost, later ones are dropped, and the final reply supplies the rest."""
        stream = self._streams.get(token.call_id)
        if stream and stream.handler in peer.offers and token.text and token.offset == stream.chars:
            stream.chars += len(token.text)
            stream.on_text(token.text)

    async def _invoke(
        self, call: StepCall, provider: Provider, request: ModelRequest, *, stream: bool
    ) -> Completion:
        input = provider_request(request, model=request.model.partition("/")[2], stream=stream)
        invocation = Invocation(
            handler=handler_of(provider), input=input, idempotent=True, timeout_ms=self._timeout_ms
        )
        who = f"The provider `{provider.name}`"
        try:
            reply = msgspec.convert(await self._invoker.invoke(call, invocation), ProviderReply)
        except TimedOut:
            raise ModelUnavailable(f"{who} gave no reply within models.timeout_ms.") from None
        except HandlerFailed as error:
            raise ModelError(f"{who} failed: {error.message}") from None
        except msgspec.ValidationError as error:
            raise ModelError(f"{who} gave a reply of the wrong shape: {error}.") from None
        if reply.error:
            raise exception_of(reply.error)
        return _completion(reply, free=provider.mock)


def _completion(reply: ProviderReply, *, free: bool) -> Completion:
    usage = reply.usage
    cost = usage.cost_usd if usage else None
    return Completion(
        Message("assistant", reply.text, [_call(each) for each in reply.tool_calls], extra=reply.extra),
        reply.finish_reason or ("tool_calls" if reply.tool_calls else "stop"),
        Tokens(usage.input_tokens, usage.output_tokens) if usage else None,
        0.0 if cost is None and free else cost,
    )


def _call(call: ProviderCall) -> ToolCall:
    arguments = call.arguments if isinstance(call.arguments, str) else dump(call.arguments)
    return ToolCall(call.id or new_id("call"), call.name, arguments)
