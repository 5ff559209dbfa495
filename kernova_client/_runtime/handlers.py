"""Runs handlers for the daemon, and keeps each result until the daemon has stored it.

While its result is kept, a call id is never run again. So after a crash the daemon can safely repeat the request.
"""

import asyncio
import contextlib
import contextvars
import logging
import math
import time
from collections.abc import Awaitable, Callable
from typing import Any, cast

from msgspec import Struct

from kernova_client._functions import Handler
from kernova_client._json import to_json
from kernova_client._runtime.connection import Connection
from kernova_client._runtime.dial import Wire
from kernova_client._runtime.scope import CURRENT_SCOPE
from kernova_client._tool_handler import ArgumentsRefused
from kernova_client._tool_results import tool_result_json
from kernova_client._wire import encode, error_object, failure_of
from kernova_client.context import Context
from kernova_client.errors import HandlerFailed, KernovaError, ReplayMismatch, RunCancelled
from kernova_client.protocol import handlers as rpc
from kernova_client.protocol import processes
from kernova_client.protocol.apps import Named

log = logging.getLogger("kernova")

_ERROR_CHARS = 10_000

_Requester = tuple[Wire | None, int | str]


class _Call(Struct):
    named: Named
    attempt: int
    task: asyncio.Task[Any]
    requesters: list[_Requester] = []
    ended: bool = False
    output: Any = None
    error: KernovaError | None = None
    successors: list[tuple[rpc.Invoke, _Requester]] = []
    """Retries that arrived while this attempt was still running. They share its result, but not its failure."""


class Handlers:
    def __init__(self, connection: Connection, make_context: Callable[[rpc.Invoke], Context]) -> None:
        self.by_name: dict[Named, Handler] = {}
        self.retired: dict[Named, Handler] = {}
        """Handlers that are no longer offered, but that a running handler may still call."""
        self.by_kind: dict[str, Handler] = {}
        """Handlers that take every call of a kind, whatever its name."""
        self.endless_kinds: set[str] = set()
        """The kinds of call that are cancelled in a drain, because they would not end by themselves."""
        self.convert_result: Callable[[rpc.Invoke, Any], Awaitable[Any]] | None = None
        """Transforms each handler's result before it is sent."""
        self.on_error: list[Callable[[BaseException], object]] = []
        """Called with each exception that a handler raises."""
        self.make_offer: Callable[[], rpc.Offer] = lambda: rpc.Offer(handlers=list(self.by_name))
        """Says what this process serves, on each new connection."""
        self._connection = connection
        self._make_context = make_context
        self._calls: dict[str, _Call] = {}
        self._acknowledged = asyncio.Event()
        self._withdrawn = False
        self._drain_midpoint = math.inf
        connection.answer(rpc.INVOKE, self._invoke)
        connection.listen(rpc.CANCEL, self._cancel)
        connection.listen(rpc.ACK, self._forget)
        connection.on_reconnect.append(self._resume)

    def is_running(self, named: Named) -> bool:
        return any(call.named == named and not call.ended for call in self._calls.values())

    @property
    def is_drain_ending(self) -> bool:
        """Whether a drain has used half of its time."""
        return time.monotonic() >= self._drain_midpoint

    async def drain(self, timeout_ms: int) -> None:
        """Take no new calls, and give those that are running some time to end, and to have their results stored."""
        self._withdrawn = True
        self._drain_midpoint = time.monotonic() + timeout_ms / 2000
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout_ms / 1000):
                if self.by_name or self._calls:
                    await self.withdraw()
                await self.idle()
                await self.stored()

    async def withdraw(self, *, repeat: bool = False) -> None:
        """Stop taking calls, and wait until none is in flight.

        One that arrived during exit would have an unknown outcome.
        """
        with contextlib.suppress(KernovaError):
            await self._connection.send(rpc.WITHDRAW, rpc.WITHDRAW.params(), repeat=repeat)
        for call in self._calls.values():
            if call.named.kind in self.endless_kinds:
                call.task.cancel()

    async def idle(self) -> None:
        me = asyncio.current_task()
        while running := {call.task for call in self._calls.values() if not call.ended} - {me}:
            await asyncio.wait(running)

    async def stored(self) -> None:
        """Return once the daemon has stored the result of every call that has ended."""
        while any(call.ended for call in self._calls.values()):
            self._acknowledged.clear()
            await self._acknowledged.wait()

    def abort(self) -> None:
        calls, self._calls = self._calls, {}
        for call in calls.values():
            if call.task is not asyncio.current_task():
                call.task.cancel()

    def _resume(self) -> None:
        # Report results before offering handlers, so that a run which the offer wakes finds them.
        for call_id, call in self._calls.items():
            if call.ended:
                self._deliver(call_id, call)
        if not self._withdrawn and (offer := self.make_offer()) != rpc.Offer(handlers=[]):
            self._connection.fire_and_forget(rpc.OFFER, offer)

    def _invoke(self, invoke: rpc.Invoke, id: int | str) -> None:
        self._take(invoke, (self._connection.current, id))

    def _take(self, invoke: rpc.Invoke, requester: _Requester) -> None:
        call = self._calls.get(invoke.call_id)
        if call and not call.ended and invoke.attempt > call.attempt:
            call.successors.append((invoke, requester))
            return
        if call is None or (call.error and invoke.attempt > call.attempt):
            task = asyncio.create_task(self._run(invoke), context=contextvars.Context())
            call = self._calls[invoke.call_id] = _Call(Named(invoke.kind, invoke.name), invoke.attempt, task)
            task.add_done_callback(lambda _: self._ended(invoke, call))
        call.requesters.append(requester)
        if call.ended:
            self._deliver(invoke.call_id, call)

    async def _run(self, invoke: rpc.Invoke) -> Any:
        named = Named(invoke.kind, invoke.name)
        handler = self.by_kind.get(invoke.kind) or self.by_name.get(named) or self.retired.get(named)
        if handler is None:
            raise LookupError(f"This process has no {invoke.kind} named `{invoke.name}`.")
        context = self._make_context(invoke)
        CURRENT_SCOPE.set(context._scope)
        try:
            result = await handler(invoke.input, context)
        except SystemExit as error:
            raise RuntimeError(f"The handler called sys.exit({error.code!r}).") from None
        except asyncio.CancelledError as error:
            if self._withdrawn or cast(asyncio.Task[Any], asyncio.current_task()).cancelling():
                raise
            raise RuntimeError("Something that the handler awaited was cancelled.") from error
        if self.convert_result:
            result = await self.convert_result(invoke, result)
        try:
            output = tool_result_json(result) if invoke.kind in ("tool", processes.USE) else to_json(result)
            report = {"params": {"callId": invoke.call_id, "output": output}, "method": rpc.REPORT.name}
            self._connection.check_limits(encode(report) + b" " * 64)
        except KernovaError as error:
            raise HandlerFailed(f"It ran, but its result cannot be sent. {error}", returned=True) from None
        return output

    def _ended(self, invoke: rpc.Invoke, call: _Call) -> None:
        call.ended = True
        if call.task.cancelled():
            call.error = RunCancelled("The handler was cancelled.")
        elif error := call.task.exception():
            # A step's error is raised in the handler that made it.
            if invoke.kind != rpc.STEP_KIND and not isinstance(error, ArgumentsRefused):
                log.warning("The %s `%s` failed", invoke.kind, invoke.name, exc_info=error)
            call.error = _reported(error)
            for listener in self.on_error:
                listener(error)
        else:
            call.output = call.task.result()
        if self._calls.get(invoke.call_id) is call:
            self._deliver(invoke.call_id, call)
            for successor, requester in call.successors:
                self._take(successor, requester)

    def _deliver(self, call_id: str, call: _Call) -> None:
        wire = self._connection.current
        ids = [id for received_on, id in call.requesters if received_on is wire]
        call.requesters.clear()
        if wire is None:
            return
        outcome = {"error": error_object(call.error)} if call.error else {"result": call.output}
        for id in ids:
            wire.send(encode({"jsonrpc": "2.0", "id": id, **outcome}))
        if not ids:
            error = failure_of(call.error) if call.error else None
            self._connection.fire_and_forget(
                rpc.REPORT, rpc.Report(call_id=call_id, output=call.output, error=error)
            )

    def _cancel(self, ref: rpc.CallRef) -> None:
        if call := self._calls.get(ref.call_id):
            call.requesters += [requester for _, requester in call.successors]
            call.successors.clear()
            call.task.cancel()

    def _forget(self, ref: rpc.CallRef) -> None:
        call = self._calls.get(ref.call_id)
        if call and call.ended:
            del self._calls[ref.call_id]
            self._acknowledged.set()


def _reported(error: BaseException) -> KernovaError:
    """What the daemon is told of a handler's exception."""
    if isinstance(error, ReplayMismatch | ArgumentsRefused):
        return error
    if isinstance(error, HandlerFailed):
        text, data = str(error), {"returned": True} if error.data.get("returned") else {}
    else:
        text, data = f"{type(error).__name__}: {error}", {}
    return HandlerFailed(text[:_ERROR_CHARS].encode(errors="replace").decode(), **data)
