"""Executes one run: the `Context` that its program is given, which records steps and replays them."""

import asyncio
import errno
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from kernova_client._wire import failure_of
from kernova_client.errors import InternalError, KernovaError, ReplayMismatch
from kernova_client.protocol.base import Failure
from kernovad import clock
from kernovad.causes import causes
from kernovad.engine import runs, steps
from kernovad.engine.branches import Branches
from kernovad.engine.context import Body, Effect, Retry, Step, StepFailed, Wait, backoff_ms
from kernovad.engine.lifecycle import RunOptions, start
from kernovad.engine.runs import Run
from kernovad.engine.steps import Record
from kernovad.kinds import Program
from kernovad.store import Store, Tx, dump, load

A = TypeVar("A")
R = TypeVar("R")

log = logging.getLogger(__name__)


class Revoked(Exception):
    """The run was cancelled while one of its writes was queued."""


def failure_from(error: Exception, run: Run) -> Failure:
    """What is recorded of an exception. An unexpected one is logged, and its text is shown to nobody."""
    if isinstance(error, StepFailed):
        return error.failure
    if isinstance(error, KernovaError):
        return failure_of(error)
    log.error("Run %s met an unexpected error", run.id, exc_info=error)
    return failure_of(InternalError("The daemon met an unexpected error. Its log has the details."))


class Execution:
    def __init__(self, store: Store, bodies: Mapping[str, Body[Any, Any]], run: Run, branches: Branches):
        self.run = run
        self.on_progress: list[Callable[[], object]] = []
        """Called after each of its commits."""
        self.records = steps.of_run(store.reader, run.id)
        self.replica = store.replica
        self._store = store
        self._bodies = bodies
        self._branches = branches
        self._entered: set[str] = set()
        self._has_progressed = False

    async def step(self, key: str, step: Step[A, R], args: A) -> R:
        record = self._enter(key, step.name)
        while record is None or record.status == "started":
            if record and record.due_at and record.due_at > clock.now():
                await self._branches.block(f"retry of {key}", record.due_at)
            else:
                record = await self._attempt(_Call(self, self._branches, key, step.name, record), args)
        return _outcome(record, step.result)

    async def wait(self, key: str, type: type[R], timeout_ms: int | None = None) -> R | None:
        record = self._enter(key, steps.WAIT) or self._reread(key)
        if record is None and timeout_ms is not None:
            now = clock.now()
            timed = Record(key, steps.WAIT, "started", 1, now, due_at=now + timeout_ms)
            await self.commit(lambda tx: steps.save(tx, self.run.id, timed))
        ended = await self._settled(key, record)
        return None if ended.result is None else _outcome(ended, type)

    async def sleep(self, key: str, ms: int) -> None:
        await self.wait(key, object, ms)

    async def drain(self, key: str, inbox: str, type: type[R]) -> list[R]:
        def take(tx: Tx) -> list[Any]:
            return [load(value) for value in steps.take(tx, self.run.id, inbox)]

        values: list[R] = await self._write_once(key, "drain", take, cast(Any, list)[type])
        return values

    async def child(
        self,
        key: str,
        program: Program[A, R],
        input: A,
        name: str = "",
        *,
        app: str | None = None,
        timeout_ms: int | None = None,
    ) -> R:
        step_name = f"child {program.kind}"
        record = self._enter(key, step_name)

        def launch(tx: Tx) -> None:
            child_id = start(tx, program, input, self._child_options(name, key, app, timeout_ms))
            steps.save(tx, self.run.id, Record(key, step_name, "started", 1, tx.now, note=dump(child_id)))

        if record is None:
            await self.commit(launch)
        return _outcome(await self._settled(key, record), program.output)

    async def spawn(self, key: str, program: Program[A, R], input: A, name: str = "") -> str:
        options = self._child_options(name, None)
        return await self._write_once(
            key, f"spawn {program.kind}", lambda tx: start(tx, program, input, options), str
        )

    async def gather(self, branches: Sequence[Awaitable[R]]) -> list[R]:
        return await self._branches.gather(branches)

    async def commit(self, transaction: Callable[[Tx], R]) -> R:
        """Write on the run's behalf. If the disk refuses, the write is retried, and the step is not repeated."""

        def guarded(tx: Tx) -> R:
            if not runs.is_running(tx, self.run):
                raise Revoked
            if self.run.interruptions and not self._has_progressed:
                runs.note_progress(tx, self.run)
            return transaction(tx)

        try:
            result = await self._store.write_with_retry(guarded)
        except Revoked:
            raise asyncio.CancelledError from None
        self._has_progressed = True
        for listener in self.on_progress:
            listener()
        return result

    def _enter(self, key: str, name: str) -> Record | None:
        record = self.records.get(key)
        if key in self._entered:
            raise ReplayMismatch(f"The program `{self.run.kind}` used the key `{key}` twice.")
        if record and record.name != name:
            raise ReplayMismatch(f"Step `{key}` was recorded as `{record.name}`, and is now `{name}`.")
        self._entered.add(key)
        return record

    def _reread(self, key: str) -> Record | None:
        return steps.get(self._store.reader, self.run.id, key)

    async def _attempt(self, call: "_Call", args: object) -> Record | None:
        """Call the body once, and return the step's record as that leaves it."""
        try:
            effect = await self._call_body(call, args)
            record = await self.commit(lambda tx: call.end(tx, "completed", result=dump(effect(tx))))
        except Wait as wait:
            await self.commit(call.write_additions)
            call.close()
            await self._branches.block(wait.topic, wait.due)
            return self._reread(call.key)
        except Retry as retry:
            error, delay = dump(failure_of(retry.error)), retry.after_ms
            record = await self.commit(lambda tx: call.postpone(tx, error, delay))
        except Exception as exception:
            error = dump(failure_from(exception, self.run))
            record = await self.commit(lambda tx: call.end(tx, "failed", error=error))
        call.close()
        self.records[call.key] = record
        return record

    async def _call_body(self, call: "_Call", args: object) -> Effect[Any]:
        try:
            return await self._bodies[call.name](call, args)
        except Exception as error:
            if call.begun(object) is None and _is_out_of_descriptors(error):
                raise Wait("a free file descriptor", clock.now() + backoff_ms(1, 2000, 2000)) from None
            raise

    async def _write_once(self, key: str, name: str, effect: Effect[Any], type: type[R]) -> R:
        record = self._enter(key, name)
        if record is None:
            call = _Call(self, self._branches, key, name, None)
            record = await self.commit(lambda tx: call.end(tx, "completed", result=dump(effect(tx))))
            self.records[key] = record
        return _outcome(record, type)

    async def _settled(self, key: str, record: Record | None) -> Record:
        """Wait until a signal, a child or the clock ends this step."""
        while record is None or record.status == "started":
            record = self._reread(key)
            due = record.due_at if record else None
            if record and record.status != "started":
                break
            if due is not None and due <= clock.now():
                await self.commit(lambda tx: steps.settle(tx, self.run.id, key, steps.WAIT, None))
            else:
                await self._branches.block(key, due)
        self.records[key] = record
        return record

    def _child_options(
        self, name: str, parent_key: str | None, app: str | None = None, timeout_ms: int | None = None
    ) -> RunOptions:
        run = self.run
        return RunOptions(
            name=name,
            app=app or run.app,
            timeout_ms=timeout_ms,
            instance=run.instance,
            priority=run.priority,
            parent=run,
            parent_key=parent_key,
        )


def _is_out_of_descriptors(error: BaseException) -> bool:
    return any(
        isinstance(each, OSError) and each.errno in (errno.EMFILE, errno.ENFILE) for each in causes(error)
    )


def _outcome(record: Record, type: type[R]) -> R:
    if record.status == "failed":
        raise StepFailed(record.key, load(record.error or "", Failure))
    return load(record.result or "", type)


class _Call:
    """One attempt at a step: the `StepCall` that its body is given."""

    def __init__(self, execution: Execution, branches: Branches, key: str, name: str, record: Record | None):
        self.run = execution.run
        self.key = key
        self.name = name
        self.attempt = record.attempt if record else 1
        self._execution = execution
        self._branches = branches
        self._note = record.note if record else None
        self._started_at = record.started_at if record and record.note else clock.now()
        self._with_begin: list[Callable[[Tx], object]] = []
        self._with_record: list[Callable[[Tx], object]] = []

    @property
    def call_id(self) -> str:
        return f"{self.run.id}#{self.key}"

    def result(self, key: str, type: type[R]) -> R:
        return _outcome(self._execution.records[key], type)

    def begun(self, type: type[R]) -> R | None:
        return None if self._note is None else load(self._note, type)

    async def begin(self, note: object, *, again: bool = False, idempotent: bool = False) -> None:
        if replica := self._execution.replica:
            # Before the note, so that a restart during an outage finds no effect in doubt.
            await replica.available()
        self.attempt += again
        self._note = dump(note)
        self._started_at = clock.now()
        record = Record(self.key, self.name, "started", self.attempt, self._started_at, note=self._note)
        await self._execution.commit(lambda tx: self._save(tx, record, self._with_begin))
        if replica and not idempotent:
            await replica.confirm()

    def on_begin(self, transaction: Callable[[Tx], object]) -> None:
        self._with_begin.append(transaction)

    def on_record(self, transaction: Callable[[Tx], object]) -> None:
        self._with_record.append(transaction)

    async def until(self, topic: str, due: int | None = None) -> None:
        await self._branches.block(topic, due)

    def end(self, tx: Tx, status: Any, *, result: str | None = None, error: str | None = None) -> Record:
        record = Record(
            self.key,
            self.name,
            status,
            self.attempt,
            self._started_at,
            tx.now,
            None,
            self._note,
            error,
            result,
        )
        return self._save(tx, record, self._with_record)

    def postpone(self, tx: Tx, error: str, ms: int) -> Record:
        record = Record(
            self.key, self.name, "started", self.attempt + 1, tx.now, due_at=tx.now + ms, error=error
        )
        return self._save(tx, record, self._with_record)

    def write_additions(self, tx: Tx) -> None:
        for addition in self._with_record:
            addition(tx)

    def close(self) -> None:
        """The additions refer back to this call, so it and its run would otherwise wait for the collector."""
        self._with_begin, self._with_record = [], []

    def _save(self, tx: Tx, record: Record, additions: list[Callable[[Tx], object]]) -> Record:
        steps.save(tx, self.run.id, record)
        for addition in additions:
            addition(tx)
        return record
