"""The scheduler: it claims ready runs into the free slots of their lanes, and executes them."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from msgspec import structs

from kernova_client._wire import failure_of
from kernova_client.errors import CrashLoop, ReplayMismatch, StorageError, TimedOut
from kernovad import clock
from kernovad.config.settings import EngineSettings
from kernovad.engine import runs
from kernovad.engine.branches import Branches
from kernovad.engine.context import Body, Context, Step, StepFailed
from kernovad.engine.execution import Execution, failure_from
from kernovad.engine.finalizer import Finalizer
from kernovad.engine.lanes import PACING_INTERVAL_S, Lanes
from kernovad.engine.lifecycle import NESTED
from kernovad.engine.runs import Run
from kernovad.kinds import Program
from kernovad.kinds.ask import ASK
from kernovad.store import Reader, Store, Tx, load

A = TypeVar("A")
R = TypeVar("R")

# Rows touched by one transaction, so that a flood never holds the loop for long.
_BATCH_SIZE = 128

# A run interrupted this often with no progress is resumed alone, until it progresses or has lasted a while.
_SUSPECT_AFTER = 2
_TRIAL_S = 3.0
# An operator's kill -9 looks the same as a crash. So a run has two more trials before it is failed, each once the
# daemon has lived this long without it, which it does not during a burst of kills.
_CRASH_BACKOFF_MS = (3000, 30_000)


@dataclass(slots=True)
class _Slot:
    run: Run
    wakeups_seen: int
    branches: Branches = field(init=False)
    task: asyncio.Task[None] = field(init=False)
    parking: asyncio.Future[None] | None = None
    ended: bool = False


class Engine:
    def __init__(self, store: Store, settings: EngineSettings) -> None:
        self.finalizer = Finalizer()
        self.on_idle: list[Callable[[], object]] = []
        """Called when the last run in memory has left it."""
        self._store = store
        self._programs: dict[tuple[str, int], tuple[Program[Any, Any], Callable[..., Awaitable[Any]]]] = {}
        self._bodies: dict[str, Body[Any, Any]] = {}
        self._lanes = Lanes(settings)
        self._slots: dict[str, _Slot] = {}
        self._waiters: dict[str, list[asyncio.Future[Run]]] = {}
        self._trial = asyncio.Lock()
        self._is_serving = False
        self._draining = False
        self._is_closed = False
        self._timers_due = True
        self._work = asyncio.Event()
        self._pause: asyncio.TimerHandle | None = None
        self._alarm = clock.Alarm(self._timer_due)
        store.listen(runs.READY, self._lane_ready)
        store.listen(runs.CLAIMED, self._claimed)
        store.listen(runs.DUE, self._alarm.set)
        store.listen(runs.WOKEN, self._woken)
        store.listen(runs.ENDED, self._ended)
        store.on_fault.append(self._fail_waiters)

    def bind_program(self, program: Program[A, R], function: Callable[[Context, A], Awaitable[R]]) -> None:
        self._programs[program.kind, program.version] = (program, function)
        self.finalizer.programs[program.kind] = program

    def bind(self, step: Step[A, R], body: Body[A, R]) -> None:
        self._bodies[step.name] = body

    def set_capacity(self, lane: str, slots: int) -> None:
        """Say how many of a lane's runs may execute at once. A lane that was never given any has none."""
        self._lanes.set_capacity(lane, slots)
        self._work.set()

    def is_closed(self, lane: str) -> bool:
        return self._lanes.is_closed(lane)

    def claim_at_start(self, tx: Tx, lane: str) -> bool:
        """For `RunOptions.claim`: reserve a slot, if the lane has one free that no earlier run is waiting for."""
        lanes = self._lanes
        if not self._is_serving or self._draining or lane in lanes.ready or not lanes.claimable(tx, lane):
            return False
        lanes.reserve(lane, 1)
        return True

    def is_idle(self, db: Reader) -> bool:
        """Whether no run is at work, or ready to be. One that runs for ever does not count."""
        due = runs.next_due(db)
        at_work = (not self.finalizer.programs[slot.run.kind].endless for slot in self._slots.values())
        is_ready = not all(map(self.is_closed, runs.ready_lanes(db))) or (
            due is not None and due <= clock.now()
        )
        return not (is_ready or any(at_work))

    def wake(self, topic: str) -> asyncio.Task[None]:
        """Resume the runs that wait on a topic with `StepCall.until`."""
        for slot in self._slots.values():
            if slot.branches.waits_on(topic):
                slot.branches.wake_all()
        return asyncio.create_task(self._store.write_with_retry(lambda tx: runs.wake_topic(tx, topic)))

    async def wait(self, run_id: str) -> Run:
        """The run, once it has ended."""
        slot = self._slots.get(run_id)
        if slot is None or slot.ended:
            run = runs.require(self._store.reader, run_id)
            if run.ended_at is not None:
                return run
        self._store.raise_fault()
        future: asyncio.Future[Run] = asyncio.get_running_loop().create_future()
        waiters = self._waiters.setdefault(run_id, [])
        waiters.append(future)
        try:
            return await future
        finally:
            waiters.remove(future)
            if not waiters:
                del self._waiters[run_id]

    async def recover(self) -> None:
        """Requeue the runs that were interrupted. Each is then replayed from its records."""

        def requeue(tx: Tx) -> None:
            for run in runs.requeue_interrupted(tx, _CRASH_BACKOFF_MS):
                error = CrashLoop("The daemon died each time that it resumed this run. See its log.")
                self.finalizer.fail(tx, run, failure_of(error))

        await self._store.write(requeue)
        self._lanes.ready.update(runs.ready_lanes(self._store.reader))

    async def serve(self) -> None:
        self._is_serving = True
        try:
            while True:
                self._work.clear()
                if self._timers_due:
                    self._timers_due = False
                    self._alarm.set(await self._store.write_with_retry(self._fire_timers))
                await self._claim()
                await self._work.wait()
        finally:
            self._is_serving = False
            self._alarm.clear()

    async def drain(self, timeout_ms: int) -> None:
        """Start no new work but children, and give what is running some time to end or to park."""
        self._draining = True
        endless = {kind for kind, program in self.finalizer.programs.items() if program.endless}
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout_ms / 1000):
                while tasks := [slot.task for slot in self._slots.values() if slot.run.kind not in endless]:
                    await asyncio.wait(tasks)

    async def close(self) -> None:
        """Stop whatever still runs, and leave it to resume at the next start. `serve` has ended."""
        # Its last claim may still be queued, and would launch runs that nothing then stops.
        with contextlib.suppress(StorageError):
            await self._store.write(lambda _tx: None)
        self._is_closed = True
        slots = list(self._slots.values())
        for slot in slots:
            slot.task.cancel()
        await asyncio.gather(*(slot.task for slot in slots), return_exceptions=True)

        def release(tx: Tx) -> None:
            for slot in slots:
                runs.release(tx, slot.run)

        with contextlib.suppress(StorageError):
            await self._store.write(release)

    def _timer_due(self) -> None:
        self._timers_due = True
        self._work.set()

    def _fire_timers(self, tx: Tx) -> int | None:
        for run in runs.overdue(tx, tx.now, _BATCH_SIZE):
            error = TimedOut("The run did not end within its time limit. Raise `timeout_ms`, or retry it.")
            self.finalizer.fail(tx, run, failure_of(error))
        runs.wake_due(tx, _BATCH_SIZE)
        return runs.next_due(tx)

    def _lane_ready(self, lane: str) -> None:
        self._lanes.ready.add(lane)
        self._work.set()

    async def _claim(self) -> None:
        lanes = self._lanes
        ready = lanes.ready & {NESTED} if self._draining else lanes.ready
        with_room = [lane for lane in ready if lanes.free(lane) > 0]
        wanted = [lane for lane in with_room if lanes.allowance(lane) > 0]
        if len(wanted) < len(with_room) and self._pause is None:
            self._pause = asyncio.get_running_loop().call_later(PACING_INTERVAL_S, self._end_pause)

        def claim(tx: Tx) -> None:
            for lane in wanted:
                count = min(lanes.claimable(tx, lane), _BATCH_SIZE)
                claimed = runs.claim(tx, lane, count)
                lanes.reserve(lane, len(claimed))
                if len(claimed) == count:
                    tx.notify(runs.READY, lane)
                else:
                    tx.after_commit(partial(lanes.ready.discard, lane))
                # Launched in commit order, so that a cancel later in this batch finds the run in its slot.
                for run in claimed:
                    tx.after_commit(partial(self._launch, run))

        if wanted:
            await self._store.write_with_retry(claim)

    def _end_pause(self) -> None:
        self._pause = None
        self._work.set()

    def _claimed(self, run_id: str) -> None:
        run = runs.get(self._store.reader, run_id)
        if run and run.status == "running" and not self._is_closed:
            # As `claim` gives a run: as it was before.
            self._launch(structs.replace(run, status="pending", started_at=None))

    def _launch(self, run: Run) -> None:
        slot = self._slots[run.id] = _Slot(run, run.wakeups)
        self._lanes.occupy(run.lane)
        if run.kind == ASK.kind:
            self._lanes.note_agent_step()
        slot.branches = Branches(lambda topics, due: self._park(slot, topics, due))
        slot.task = asyncio.create_task(self._run_in_slot(slot))
        slot.task.add_done_callback(lambda _: self._free_slot(slot))

    def _free_slot(self, slot: _Slot) -> None:
        slot.branches.close()
        if self._slots.get(slot.run.id) is slot:
            del self._slots[slot.run.id]
        self._lanes.release(slot.run.lane)
        if slot.run.lane in self._lanes.ready:
            self._work.set()
        if not self._slots:
            for listener in self.on_idle:
                listener()

    def _park(self, slot: _Slot, topics: set[str], due: int | None) -> None:
        # Queued at once, so that a `wake` that comes a moment later is written after it.
        seen = slot.wakeups_seen
        slot.parking = self._store.write(lambda tx: runs.park(tx, slot.run, seen, topics, due))
        slot.branches.close()
        slot.task.cancel()

    async def _run_in_slot(self, slot: _Slot) -> None:
        try:
            ending = await self._execute(slot)
        except asyncio.CancelledError:
            if slot.parking is None:
                raise
            try:
                await slot.parking
            except StorageError:
                await self._store.write_with_retry(lambda tx: runs.release(tx, slot.run))
        else:
            if not slot.ended:
                await self._store.write_with_retry(lambda tx: runs.is_running(tx, slot.run) and ending(tx))

    async def _execute(self, slot: _Slot) -> Callable[[Tx], None]:
        """Run the program, and return the transaction that ends the run."""
        run = slot.run
        try:
            if (run.kind, run.version) not in self._programs:
                raise ReplayMismatch(
                    f"This Kernova has no version {run.version} of `{run.kind}`. Upgrade it."
                )
            program, function = self._programs[run.kind, run.version]
            execution = Execution(self._store, self._bodies, run, slot.branches)
            if run.kind == ASK.kind:
                execution.on_progress.append(self._lanes.note_agent_step)
            if run.interruptions >= _SUSPECT_AFTER and not program.works_in_client:
                await self._begin_trial(slot, execution)
            output = await function(execution, load(run.input, program.input))
        except Exception as error:
            failure = failure_from(error, run)
            step = error.key if isinstance(error, StepFailed) else None
            return lambda tx: self.finalizer.fail(tx, run, failure, step)
        return lambda tx: self.finalizer.complete(tx, run, output)

    async def _begin_trial(self, slot: _Slot, execution: Execution) -> None:
        await self._trial.acquire()
        progressed = asyncio.Event()
        execution.on_progress.append(progressed.set)
        trial = asyncio.create_task(self._watch_trial(slot.run, progressed))
        trial.add_done_callback(lambda _: self._trial.release())
        slot.task.add_done_callback(lambda _: trial.cancel())
        await self._store.write_with_retry(lambda tx: runs.count_trial(tx, slot.run))

    async def _watch_trial(self, run: Run, progressed: asyncio.Event) -> None:
        try:
            async with asyncio.timeout(_TRIAL_S):
                await progressed.wait()
        except TimeoutError:
            await self._store.write_with_retry(lambda tx: runs.note_progress(tx, run))

    def _fail_waiters(self, fault: StorageError) -> None:
        for futures in self._waiters.values():
            for future in futures:
                if not future.done():
                    future.set_exception(type(fault)(fault.message))

    def _woken(self, woken: tuple[str, int]) -> None:
        run_id, wakeups = woken
        if slot := self._slots.get(run_id):
            slot.wakeups_seen = wakeups
            slot.branches.wake_all()

    def _ended(self, run: Run) -> None:
        slot = self._slots.get(run.id)
        if slot:
            slot.ended = True
            if run.status != "completed":
                slot.task.cancel()
        for future in self._waiters.get(run.id, ()):
            if not future.done():
                future.set_result(run)
