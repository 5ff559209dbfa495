"""Running handlers for the daemon, and keeping each result until the daemon has stored it.

A call id is run at most once while its result is kept. That is what lets a daemon that crashed ask again.
"""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, cast

from kernova_client._functions import Handler, to_json
from kernova_client._link.dial import Wire
from kernova_client._link.link import Link
from kernova_client._wire import encode, error_object, failure_of
from kernova_client.context import _CURRENT, Context
from kernova_client.errors import HandlerFailed, KernovaError, RunCancelled
from kernova_client.protocol import handlers as rpc
from kernova_client.protocol.apps import Named

log = logging.getLogger("kernova")

_ERROR_CHARS = 10_000

_Asker = tuple[Wire | None, int | str]


@dataclass(slots=True)
class _Call:
    kind: str
    attempt: int
    task: asyncio.Task[Any]
    askers: list[_Asker] = field(default_factory=list)
    ended: bool = False
    output: Any = None
    error: KernovaError | None = None
    successors: list[tuple[rpc.Invoke, _Asker]] = field(default_factory=list)
    """Later attempts that came before this one had stopped. They share its result, but not its failure."""


class Serving:
    def __init__(self, link: Link, make_context: Callable[[rpc.Invoke], Context]) -> None:
        self.handlers: dict[Named, Handler] = {}
        self.by_kind: dict[str, Handler] = {}
        """Handlers that take every call of a kind, whatever its name."""
        self.endless: set[str] = set()
        """The kinds of call that are stopped at a drain, since waiting would not end them."""
        self.adopt: Callable[[rpc.Invoke, Any], Awaitable[Any]] | None = None
        """Sees each handler's result, and gives what is sent in its place."""
        self._link = link
        self._make_context = make_context
        self._calls: dict[str, _Call] = {}
        self._withdrawn = False
        link.answer(rpc.INVOKE, self._invoke)
        link.listen(rpc.CANCEL, self._cancel)
        link.listen(rpc.ACK, self._forget)
        link.on_reconnect.append(self._resume)

    async def drain(self, timeout_ms: int) -> None:
        """Take no new calls, and give those that are running some time to end."""
        self._withdrawn = True
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout_ms / 1000):
                if self.handlers or self._calls:
                    await self.withdraw()
                await self.idle()

    async def withdraw(self, *, repeat: bool = False) -> None:
        """Return once no call is on its way here. One that came as this process left would be left in doubt."""
        with contextlib.suppress(KernovaError):
            await self._link.send(rpc.WITHDRAW, rpc.WITHDRAW.params(), repeat=repeat)
        for call in self._calls.values():
            if call.kind in self.endless:
                call.task.cancel()

    async def idle(self) -> None:
        me = asyncio.current_task()
        while running := {call.task for call in self._calls.values() if not call.ended} - {me}:
            await asyncio.wait(running)

    def abort(self) -> None:
        calls, self._calls = self._calls, {}
        for call in calls.values():
            if call.task is not asyncio.current_task():
                call.task.cancel()

    def _resume(self) -> None:
        # Results first, so that a run which the offer wakes finds them.
        for call_id, call in self._calls.items():
            if call.ended:
                self._deliver(call_id, call)
        if self.handlers and not self._withdrawn:
            self._link.tell(rpc.OFFER, rpc.Offer(handlers=list(self.handlers)))

    def _invoke(self, invoke: rpc.Invoke, id: int | str) -> None:
        self._take(invoke, (self._link.current, id))

    def _take(self, invoke: rpc.Invoke, asker: _Asker) -> None:
        call = self._calls.get(invoke.call_id)
        if call and not call.ended and invoke.attempt > call.attempt:
            call.successors.append((invoke, asker))
            return
        if call is None or (call.error and invoke.attempt > call.attempt):
            task = asyncio.create_task(self._run(invoke), context=contextvars.Context())
            call = self._calls[invoke.call_id] = _Call(invoke.kind, invoke.attempt, task)
            task.add_done_callback(lambda _: self._ended(invoke, call))
        call.askers.append(asker)
        if call.ended:
            self._deliver(invoke.call_id, call)

    async def _run(self, invoke: rpc.Invoke) -> Any:
        handler = self.by_kind.get(invoke.kind) or self.handlers.get(Named(invoke.kind, invoke.name))
        if handler is None:
            raise LookupError(f"This process has no {invoke.kind} named `{invoke.name}`.")
        context = self._make_context(invoke)
        _CURRENT.set(context)
        try:
            result = await handler(invoke.input, context)
        except SystemExit as error:
            raise RuntimeError(f"The handler called sys.exit({error.code!r}).") from None
        except asyncio.CancelledError as error:
            if self._withdrawn or cast(asyncio.Task[Any], asyncio.current_task()).cancelling():
                raise
            raise RuntimeError("Something that the handler awaited was cancelled.") from error
        if self.adopt:
            result = await self.adopt(invoke, result)
        try:
            output = to_json(result)
            report = {"params": {"callId": invoke.call_id, "output": output}, "method": rpc.REPORT.name}
            self._link.check_limits(encode(report) + b" " * 64, report)
        except KernovaError as error:
            raise HandlerFailed(f"It ran, but its result cannot be sent. {error}") from None
        return output

    def _ended(self, invoke: rpc.Invoke, call: _Call) -> None:
        call.ended = True
        if call.task.cancelled():
            call.error = RunCancelled("The handler was cancelled.")
        elif error := call.task.exception():
            log.warning("The %s `%s` failed", invoke.kind, invoke.name, exc_info=error)
            text = str(error) if isinstance(error, HandlerFailed) else f"{type(error).__name__}: {error}"
            call.error = HandlerFailed(text[:_ERROR_CHARS].encode(errors="replace").decode())
        else:
            call.output = call.task.result()
        if self._calls.get(invoke.call_id) is call:
            self._deliver(invoke.call_id, call)
            for successor, asker in call.successors:
                self._take(successor, asker)

    def _deliver(self, call_id: str, call: _Call) -> None:
        wire = self._link.current
        ids = [id for asked_on, id in call.askers if asked_on is wire]
        call.askers.clear()
        if wire is None:
            return
        outcome = {"error": error_object(call.error)} if call.error else {"result": call.output}
        for id in ids:
            wire.send(encode({"jsonrpc": "2.0", "id": id, **outcome}))
        if not ids:
            error = failure_of(call.error) if call.error else None
            self._link.tell(rpc.REPORT, rpc.Report(call_id=call_id, output=call.output, error=error))

    def _cancel(self, ref: rpc.CallRef) -> None:
        if call := self._calls.get(ref.call_id):
            call.askers += [asker for _, asker in call.successors]
            call.successors.clear()
            call.task.cancel()

    def _forget(self, ref: rpc.CallRef) -> None:
        call = self._calls.get(ref.call_id)
        if call and call.ended:
            del self._calls[ref.call_id]
