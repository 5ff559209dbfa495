"""`ctx.step`. The daemon records each step as a child run, and invokes its function here as it would a tool."""

import asyncio
import contextvars
from typing import Any

from msgspec import Struct

from kernova_client._functions import Function, call_function, context_keyword
from kernova_client._runtime.client import Client
from kernova_client._runtime.handlers import Handlers
from kernova_client._runtime.scope import CURRENT_SCOPE, CallScope
from kernova_client._wire import exception_of
from kernova_client.context import Context
from kernova_client.errors import InvalidParams
from kernova_client.protocol import handlers as rpc


class _Step(Struct):
    function: Function
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    caller: Context
    variables: contextvars.Context
    raised: BaseException | None = None


class Steps:
    def __init__(self, client: Client, handlers: Handlers) -> None:
        self._client = client
        self._handlers = handlers
        self._open: dict[str, list[_Step]] = {}
        """By its run's id, each step that the daemon may yet invoke. A replay may add one beside the first."""
        handlers.by_kind[rpc.STEP_KIND] = self._invoke

    async def run(
        self, context: Context, params: rpc.RunStep, function: Function, /, *args: Any, **kwargs: Any
    ) -> Any:
        if not callable(function):
            raise InvalidParams(
                f"The step `{params.name}` needs a function, and {function!r} is not one. "
                "Pass the function and then its arguments, without calling it."
            )
        await self.before_effect(context._scope)
        await self._client.ready()
        run_id = str(self._client.with_key(rpc.STEP, params, (params.name,)).run_id)
        if (activation := context._scope.activation) and activation.has_record(run_id):
            recorded = await activation.replay_step(run_id)
            if recorded.error:
                raise exception_of(recorded.error)
            return recorded.output
        step = _Step(function, args, kwargs, context, contextvars.copy_context())
        reply = self._client.connection.send(rpc.STEP, params)
        self._open.setdefault(run_id, []).append(step)
        reply.add_done_callback(lambda _: self._close(run_id, step, reply))
        # The step is stored, so it goes on even if its caller stops waiting.
        result = await asyncio.shield(reply)
        if result.error:
            raise exception_of(result.error) from step.raised
        return result.output

    async def before_effect(self, scope: CallScope) -> None:
        """Late in a drain, replayed code stops here and goes on in another process, so that no effect is cut off."""
        if scope.is_replayed and self._handlers.is_drain_ending:
            await asyncio.Event().wait()

    def _close(self, run_id: str, step: _Step, reply: asyncio.Future[Any]) -> None:
        if not reply.cancelled():
            reply.exception()
        if others := [each for each in self._open.pop(run_id) if each is not step]:
            self._open[run_id] = others

    async def _invoke(self, _input: object, context: Context) -> Any:
        if context.run_id not in self._open:
            raise LookupError("The handler that made this step is no longer running here.")
        step = self._open[context.run_id][-1]
        context.thread_id, context.metadata = step.caller.thread_id, step.caller.metadata
        context._deps = step.caller._deps
        for variable, value in step.variables.items():
            if variable is not CURRENT_SCOPE:
                variable.set(value)
        try:
            return await call_function(
                step.function,
                *step.args,
                **step.kwargs | context_keyword(step.function, step.args, step.kwargs, context),
            )
        except Exception as error:
            step.raised = error
            raise
