"""Runs middleware on the daemon's behalf.

The daemon makes the model and tool calls. So a middleware chain is a coroutine that pauses at its innermost
`call_next`, and continues when the daemon sends the result. If the coroutine is lost, it is replayed with the results
so far.
"""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import msgspec

from kernova_client._json import to_json
from kernova_client._wire import exception_of, failure_of
from kernova_client.context import Context
from kernova_client.errors import InvalidParams, KernovaError
from kernova_client.middleware import Middleware, ModelCall, ToolRequest
from kernova_client.protocol.agent_runs import Intercepted, Move, Returned
from kernova_client.protocol.models import ProviderReply
from kernova_client.providers import as_reply

_MAX_OPEN_CHAINS = 1024


class MiddlewareHandler:
    """The `middleware` handler of one run, or of one agent."""

    def __init__(self, layers: Sequence[Middleware]) -> None:
        if not isinstance(layers, Sequence):
            raise InvalidParams("`middleware` must be a list.", field="middleware")
        for layer in layers:
            if not isinstance(layer, Middleware):
                message = f"{layer!r} is not an instance of a subclass of Middleware."
                raise InvalidParams(message, field="middleware")
        self._layers = layers
        self._open: dict[tuple[str, str], _Chain] = {}

    async def __call__(self, input: Any, context: Context) -> Move:
        call = msgspec.convert(input, Intercepted)
        key = (context.run_id, call.key)
        chain = self._open.pop(key, None)
        if chain is None or chain.answered >= len(call.results):
            if chain:
                chain.close()
            chain = _Chain(self._layers, call)
        try:
            move = await chain.advance(call.results)
        except BaseException:
            chain.close()
            raise
        if move.proceed:
            self._open[key] = chain
            # A chain's next request may go to another process, or never come. One that is evicted here can be
            # replayed.
            if len(self._open) > _MAX_OPEN_CHAINS:
                self._open.pop(next(iter(self._open))).close()
        return move

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


class _Chain:
    def __init__(self, layers: Sequence[Middleware], call: Intercepted) -> None:
        self.answered = 0
        self._call = call
        self._moves: asyncio.Queue[Move | None] = asyncio.Queue()
        self._results: asyncio.Queue[Returned] = asyncio.Queue()
        self._awaits_result = False
        self._task = asyncio.create_task(self._run(layers))
        self._task.add_done_callback(lambda _: self._moves.put_nowait(None))

    async def advance(self, results: list[Returned]) -> Move:
        """Give the chain its new results, and run it until its next call or its end."""
        while True:
            if self._awaits_result:
                self._results.put_nowait(results[self.answered])
                self.answered += 1
            move = await self._moves.get()
            if move is None:
                return self._task.result()
            self._awaits_result = True
            if self.answered == len(results):
                return move

    def close(self) -> None:
        self._task.cancel()

    async def _run(self, layers: Sequence[Middleware]) -> Move:
        is_model = self._call.kind == "model"
        call_next: Callable[[Any], Awaitable[Any]] = self._make_call
        for layer in reversed(layers):
            call_next = functools.partial(_around_model if is_model else _around_tool, layer, call_next)
        try:
            return Move(value=to_json(await call_next(self._request())))
        except KernovaError as error:
            return Move(error=failure_of(error))

    async def _make_call(self, request: ModelCall | ToolRequest) -> Any:
        changed = None if request == self._request() else to_json(request)
        self._moves.put_nowait(Move(proceed=True, request=changed))
        result = await self._results.get()
        if result.error:
            raise exception_of(result.error)
        return as_reply(result.value) if self._call.kind == "model" else result.value

    def _request(self) -> ModelCall | ToolRequest:
        """A fresh copy each time, since middleware may change it in place."""
        text = msgspec.json.encode(
            self._call.request | {"agent": self._call.agent, "purpose": self._call.purpose}
        )
        if self._call.kind == "model":
            return msgspec.json.decode(text, type=ModelCall)
        return msgspec.json.decode(text, type=ToolRequest)


async def _around_model(layer: Middleware, call_next: Any, call: ModelCall) -> ProviderReply:
    return as_reply(await layer.on_model_call(call, call_next))


async def _around_tool(layer: Middleware, call_next: Any, call: ToolRequest) -> Any:
    return await layer.on_tool_call(call, call_next)
