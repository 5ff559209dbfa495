"""Durable code in memory, from when it is invoked until it ends or is suspended.

Recorded steps and waits are handed back one at a time, in the order in which they ended, so that concurrent branches
replay as they first ran. When the code has nothing to do but wait, it is cancelled, and the daemon keeps the waits.
"""

import asyncio
import contextlib
import contextvars
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, cast

from kernova_client._runtime.connection import Connection
from kernova_client.errors import DaemonUnavailable, KernovaError
from kernova_client.protocol import agent_runs, intents, runs, tools, workflows
from kernova_client.protocol import durable as rpc
from kernova_client.protocol.base import AnyMethod, Params, Parent

# Calls that only wait for a run, which goes on without this process.
_METHODS_THAT_AWAIT_A_RUN = {
    method.name
    for method in (tools.INVOKE, intents.ASK, intents.RESULT, runs.WAIT, workflows.RUN, agent_runs.INTERRUPT)
}
# Enough for a result to pass through a few nested `gather`s, and for the losers of a race to be cancelled.
_SETTLING_TICKS = 12
# A shorter wait than this costs less than a replay.
_LINGER_MS = 500
_FIRST_PAUSE_S = 0.02
_MAX_PAUSE_S = 1.0


class Activation:
    def __init__(self, connection: Connection, parent: Parent, *, is_workflow: bool) -> None:
        """An agent's code is suspended only in `sleep` and `receive`; a workflow's, also while a child run waits."""
        self._connection = connection
        self._parent = parent
        self._is_workflow = is_workflow
        self._records: dict[str, rpc.Recorded] = {}
        self._replayed: list[str] = []
        """Steps that were taken from the records, of which the daemon has not been told."""
        self._occurrences: Counter[str] = Counter()
        self._open: dict[str, tuple[rpc.Wait | None, asyncio.Future[rpc.Recorded]]] = {}
        self._calls: dict[asyncio.Future[Any], str | None] = {}
        """Calls to the daemon, each with the run that it waits for, or None if it needs this process."""
        self._changed = asyncio.Event()
        self._scheduler: asyncio.Task[None] | None = None
        self._task = asyncio.current_task()
        self._suspension: rpc.Suspension | None = None
        self._has_ended = False

    async def run(self, code: Callable[[], Awaitable[Any]], *, is_replay: bool) -> Any:
        """Return the code's result, or its suspension."""
        try:
            if is_replay:
                records = await self._connection.send(rpc.RECORDS, Params(parent=self._parent))
                self._records = {each.key: each for each in records.items}
            result = await code()
        except (Exception, asyncio.CancelledError):
            # Whatever it raises as it is being suspended is no failure of the run.
            if self._suspension is None:
                raise
        finally:
            self._has_ended = True
            if self._scheduler:
                self._scheduler.cancel()
            # Each of these two refers back to this, which would then wait for the collector.
            self._scheduler = self._task = None
            for _, future in self._open.values():
                future.cancel()
        if self._suspension is None:
            return result
        cast(asyncio.Task[Any], asyncio.current_task()).uncancel()
        return {rpc.SUSPENDED: self._suspension}

    def has_record(self, run_id: str) -> bool:
        return run_id in self._records

    async def replay_step(self, run_id: str) -> rpc.Recorded:
        recorded = await self._await_in_order(run_id, None)
        self._replayed.append(run_id)
        return recorded

    async def wait(self, kind: str, name: str, build: Callable[[str], rpc.Wait]) -> Any:
        label = f"{kind}:{name}"
        self._occurrences[label] += 1
        key = f"{label}:{self._occurrences[label]}"
        return (await self._await_in_order(key, build(key))).output

    def before_call(self, method: AnyMethod, params: Params) -> Callable[[asyncio.Future[Any]], None] | None:
        """Told of each call that the code makes to the daemon. It is then given the reply's future."""
        # A `finally` block is also run by a suspension, and must not then start a step or cancel a child.
        if self._suspension:
            raise asyncio.CancelledError
        if self._has_ended:
            return None
        if self._replayed:
            replayed, self._replayed = rpc.Replayed(run_ids=self._replayed, parent=self._parent), []
            self._connection.send(rpc.REPLAYED, replayed).add_done_callback(
                lambda done: done.cancelled() or done.exception()
            )
        needs_this_process = any(getattr(params, name, None) for name in ("middleware", "output"))
        is_awaiting = method.name in _METHODS_THAT_AWAIT_A_RUN and not (
            needs_this_process or (method is runs.WAIT and getattr(params, "timeout_ms", None))
        )

        def track(reply: asyncio.Future[Any]) -> None:
            self._calls[reply] = getattr(params, "run_id", None) if is_awaiting else None
            reply.add_done_callback(self._call_ended)
            self._schedule()

        return track

    async def _await_in_order(self, key: str, wait: rpc.Wait | None) -> rpc.Recorded:
        if self._suspension or self._has_ended:
            raise asyncio.CancelledError
        future: asyncio.Future[rpc.Recorded] = asyncio.get_running_loop().create_future()
        self._open[key] = (wait, future)
        self._schedule()
        try:
            return await future
        finally:
            del self._open[key]
            self._changed.set()

    def _call_ended(self, reply: asyncio.Future[Any]) -> None:
        del self._calls[reply]
        if self._is_workflow and not reply.cancelled() and isinstance(reply.exception(), DaemonUnavailable):
            self._suspend(rpc.Suspension())
        self._schedule()

    @property
    def _has_work(self) -> bool:
        """Whether there is a wait to end, or a chance to suspend."""
        return bool(self._open) or (self._is_workflow and bool(self._calls) and all(self._calls.values()))

    def _schedule(self) -> None:
        self._changed.set()
        is_running = self._scheduler and not self._scheduler.done()
        if self._has_work and not (is_running or self._has_ended or self._suspension):
            self._scheduler = asyncio.create_task(self._run_scheduler(), context=contextvars.Context())

    async def _run_scheduler(self) -> None:
        pause_s = _FIRST_PAUSE_S
        try:
            while self._has_work and not self._suspension:
                for _ in range(_SETTLING_TICKS):
                    await asyncio.sleep(0)
                self._changed.clear()
                if recorded := [self._records[key] for key in self._open if key in self._records]:
                    self._deliver(min(recorded, key=lambda each: each.ended_at))
                    continue
                due_in_ms = None
                if self._open or (self._has_work and pause_s * 1000 >= _LINGER_MS):
                    due_in_ms = await self._poll()
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(
                        pause_s if due_in_ms is None else min(pause_s, due_in_ms / 1000)
                    ):
                        await self._changed.wait()
                pause_s = _FIRST_PAUSE_S if self._changed.is_set() else min(pause_s * 2, _MAX_PAUSE_S)
        except DaemonUnavailable:
            self._suspend(rpc.Suspension())
        except KernovaError as error:
            for _, future in self._open.values():
                if not future.done():
                    future.set_exception(error)

    async def _poll(self) -> int | None:
        waits = [wait for wait, _ in self._open.values() if wait]
        run_ids = [run_id for run_id in self._calls.values() if run_id]
        polled = await self._connection.send(
            rpc.POLL, rpc.Poll(waits=waits, run_ids=run_ids, parent=self._parent)
        )
        is_long = polled.due_in_ms is None or polled.due_in_ms > _LINGER_MS
        if polled.ended:
            self._deliver(polled.ended)
        elif polled.is_idle and is_long and all(self._calls.values()) and not self._changed.is_set():
            self._suspend(rpc.Suspension([wait.key for wait in waits], run_ids))
        return polled.due_in_ms

    def _deliver(self, recorded: rpc.Recorded) -> None:
        self._records.pop(recorded.key, None)
        self._changed.set()
        if (waiting := self._open.get(recorded.key)) and not waiting[1].done():
            waiting[1].set_result(recorded)

    def _suspend(self, suspension: rpc.Suspension) -> None:
        if self._suspension is None and self._task:
            self._suspension = suspension
            self._task.cancel()
            # Tasks that the code started and did not await are waiting on these.
            for future in [*self._calls, *(future for _, future in self._open.values())]:
                future.cancel()
            if self._calls:
                self._connection.forget_cancelled()
