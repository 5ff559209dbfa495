"""Invoking a handler from a step, and what happens when that is interrupted.

Before a call goes out, the step's record notes which process is being asked. So whoever finds a note with
no result knows that the effect may have happened, and whom to ask about it.
"""

import asyncio
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct, structs

from kernova_client._wire import checked, exception_of
from kernova_client.errors import (
    HandlerFailed,
    KernovaError,
    NotFound,
    OutcomeUnknown,
    ReplayMismatch,
    TimedOut,
)
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Value
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.durable import SUSPENDED, WORKFLOW_KIND, Suspension
from kernova_client.protocol.handlers import ACK, CANCEL, INVOKE, CallRef, Invoke
from kernovad import clock, definitions
from kernovad.background import BackgroundTasks
from kernovad.engine import Engine, Run, StepCall, emit_event, runs, steps
from kernovad.handlers import replay, waits
from kernovad.handlers.peers import IN_COMPATIBLE_VERSION, Fit, Handler, Outcome, Peer, Peers
from kernovad.store import Reader, Store, Tx, dump, load

# After a restart, how long a call that is safe to repeat still waits for the client that was making it.
_RECONNECT_MS = 3000
_STOPPED = "The handler was stopped before it finished."
_MAX_PROBLEMS = 20
# A call to one of these fails once its definition is removed. A task, by contrast, waits for any app to define it.
_END_WITH_DEFINITION = ("tool", "provider", "agent")
_HANDLER_KINDS = (
    *_END_WITH_DEFINITION,
    "task",
    "schedule",
    "message",
    "channel",
    "middleware",
    "step",
    WORKFLOW_KIND,
)


class Invocation(Struct, frozen=True, kw_only=True):
    handler: Handler
    input: Any
    idempotent: bool
    timeout_ms: int | None = None
    thread_id: str | None = None
    metadata: dict[str, Any] = {}
    kind: str | None = None
    """What the client is told the call is, if not of its handler's kind."""
    instance: str | None = None
    """The client to prefer, if not the one that started the run."""
    last_attempt: int | None = None
    """The attempt after which an interrupted idempotent call fails instead of being made again."""
    scope: str | None = None
    """What the calls that it makes are recorded under, if not its call id. An approved repeat shares this."""
    is_replayed: bool = False
    """Its code is replayed by design, so it must make the same calls each time."""
    fit: Callable[[Any], Fit] | None = None
    """How well a version of the handler's definition suits this call."""


class _CallNote(Value):
    keeper: str | None
    """The instance that was asked, if it keeps its results."""
    idempotent: bool = True
    """As it was when the call went out. A later definition cannot make that call safe to repeat."""
    scope: str | None = None
    is_replayed: bool = False
    suspension: Suspension | None = None
    """Set while durable code is out of memory, and so no call is open."""
    resumed_at: int | None = None
    """When it last went on after a suspension."""


def resumed_at(record: steps.Record) -> int:
    """When a handler's code last went on after a suspension, or 0."""
    note = load(record.note)
    return int(note.get("resumedAt") or 0) if isinstance(note, dict) else 0


def open_attempt(db: Reader, call_id: str) -> replay.HandlerAttempt | None:
    """The attempt that is being made at a handler call, if one is."""
    run_id, _, key = call_id.partition("#")
    record = steps.get(db, run_id, key)
    if record is None or record.status != "started" or not isinstance(note := load(record.note), dict):
        return None
    is_replayed = note.get("isReplayed", False)
    return replay.HandlerAttempt(run_id, note.get("scope") or call_id, record.started_at, is_replayed)


def is_superseded(db: Reader, call_id: str, peer: Peer) -> bool:
    """Whether a handler call has been given to another client, as it is when its first stays away too long."""
    run_id, _, key = call_id.partition("#")
    record = steps.get(db, run_id, key)
    if record is None or record.attempt == 1 or not isinstance(note := load(record.note), dict):
        return False
    return note.get("keeper") not in (None, peer.instance_id)


def may_retry(error: KernovaError) -> bool:
    """Whether a handler that ended with this error may be called again unasked."""
    return not (isinstance(error, OutcomeUnknown | ReplayMismatch) or error.data.get("returned"))


def note_call(tx: Tx, run_id: str, key: str, step: str, peer: Peer, *, idempotent: bool) -> None:
    """Write the note of a call that a run has yet to make. The run then finds it, and asks that client."""
    note = _CallNote(peer.instance_id, idempotent)
    steps.save(tx, run_id, steps.Record(key, step, "started", 1, tx.now, note=dump(note)))


def late_outcome(db: Reader, run_id: str, key: str) -> Outcome | None:
    return load(steps.late(db, run_id, key), Outcome)


def unserved(handler: str, count: int) -> Problem:
    waiting = f"{'1 run waits' if count == 1 else f'{count} runs wait'} for the {handler}"
    if handler.endswith(IN_COMPATIBLE_VERSION):
        return Problem(
            "no_compatible_worker",
            f"{waiting}. The versions that are running would refuse them.",
            "Start the version that the calls were made for, or one whose schema takes them; or cancel the runs.",
        )
    return Problem(
        "handler_unserved",
        f"{waiting}, which no client serves.",
        "Start the program that serves it, or cancel them: `kernovad runs list` shows them.",
    )


def _suspension_in(outcome: Outcome) -> Suspension | None:
    if isinstance(outcome.output, dict) and outcome.output.keys() == {SUSPENDED}:
        return checked(outcome.output[SUSPENDED], Suspension)
    return None


def _topic_of(instance_id: str) -> str:
    return f"client `{instance_id}`"


class Invoker:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        peers: Peers,
        grace_ms: int,
        on_late: Callable[[Tx, str, str], object],
    ) -> None:
        """`on_late` is called in the transaction that records a late result, with the run's id and the step's key."""
        self._on_late = on_late
        self._store = store
        self._engine = engine
        self._peers = peers
        self._grace_ms = grace_ms
        self._started_at = clock.now()
        self._left_at: dict[str, int] = {}
        """When each instance that is within its grace went away, the earliest first."""
        self._departed: dict[str, None] = {}
        self._background = BackgroundTasks()
        peers.on_offers_changed.append(self._offers_changed)
        peers.on_instance_changed.append(self._instance_changed)
        store.listen(definitions.REMOVED, self._definition_removed)

    @property
    def peers(self) -> Peers:
        return self._peers

    async def invoke(self, call: StepCall, invocation: Invocation) -> Any:
        """Return the handler's result, or raise its error, `TimedOut` or `OutcomeUnknown`."""
        outcome = None
        while outcome is None:
            note = call.begun(_CallNote)
            if note is None:
                outcome = await self._start_call(call, invocation, again=False)
            elif note.suspension is not None:
                await self._await_resumption(call, note.suspension)
                outcome = await self._start_call(call, invocation, again=True)
            else:
                outcome = await self._recover(call, invocation, note)
            if invocation.is_replayed and outcome and (suspension := _suspension_in(outcome)) is not None:
                await self._suspend(call, suspension)
                outcome = None
        if outcome.error is None:
            if call.attempt > 1 and (attempt := open_attempt(self._store.reader, call.call_id)):
                call.on_record(lambda tx: self._cancel_skipped_steps(tx, attempt))
            return outcome.output
        if outcome.interrupted and not invocation.idempotent:
            raise OutcomeUnknown(_STOPPED)
        if not outcome.interrupted:
            call.on_record(lambda tx: replay.forget_raised(tx, invocation.scope or call.call_id))
        raise exception_of(outcome.error)

    def report(self, tx: Tx, peer: Peer, call_id: str, outcome: Outcome) -> None:
        """Record an outcome that no step is waiting for."""
        run_id, _, key = call_id.partition("#")
        run, record = runs.get(tx, run_id), steps.get(tx, run_id, key)
        if run and record and record.status != "completed" and record.note:
            note = load(record.note, dict[str, Any])
            if note.get("keeper") not in (None, peer.instance_id):
                return
            is_news = steps.set_late(tx, run_id, key, dump(outcome))
            if is_news and record.status == "failed" and not outcome.interrupted:
                emit_event(tx, run, "run.late_result", {"callId": call_id, "success": outcome.error is None})
                self._on_late(tx, run.id, key)
            # A run that is about to ask again must still find the result with the client.
            if record.status == "started" and run.ended_at is None and note.get("suspension") is None:
                return
        tx.after_commit(lambda: self._acknowledge(peer, call_id))

    def problems(self) -> Iterator[Problem]:
        for kind in _HANDLER_KINDS:
            parked = runs.parked_counts(self._store.reader, f"{kind} handler `")
            yield from itertools.islice(itertools.starmap(unserved, parked.items()), _MAX_PROBLEMS)

    def depart(self, peer: Peer) -> None:
        """The peer's process is ending, so its open calls need not wait for it to come back."""
        if peer.instance_id and peer.requests:
            self._departed[peer.instance_id] = None
            asyncio.get_running_loop().call_later(
                self._grace_ms / 1000, self._departed.pop, peer.instance_id, None
            )

    def choose(self, run: Run, invocation: Invocation) -> Peer | None:
        """The client that a call would go to now, if there is one."""
        handler = invocation.handler
        # A task goes to whoever is least busy, and not back to whoever enqueued it.
        preferred = invocation.instance or (run.instance if handler.app else None)
        if peer := self._peers.choose(handler, preferred, invocation.fit):
            return peer
        # A client that is draining still serves what its own running handlers wait for, or they could not finish.
        draining = self._peers.instance(run.instance) if run.parent_id else None
        if not (draining and draining.requests and handler in draining.withdrawn):
            return None
        version = draining.versions.get(handler)
        return None if version and invocation.fit and not invocation.fit(version.value) else draining

    async def await_client(self, call: StepCall, invocation: Invocation) -> Peer:
        handler = invocation.handler
        while not (peer := self.choose(call.run, invocation)):
            self._require_defined(handler)
            await call.until(
                handler.topic + IN_COMPATIBLE_VERSION if self._peers.offering(handler) else handler.topic
            )
        return peer

    async def _start_call(self, call: StepCall, invocation: Invocation, *, again: bool) -> Outcome | None:
        peer = await self.await_client(call, invocation)
        peer.reserved_calls += 1
        try:
            keeper = peer.instance_id if peer.keeps_results else None
            note = _CallNote(keeper, invocation.idempotent, invocation.scope, invocation.is_replayed)
            if earlier := call.begun(_CallNote):
                note.resumed_at = earlier.resumed_at if earlier.suspension is None else clock.now()
            # Even an idempotent call waits for the replica. The client outlives a restore, and knows a call by its id,
            # which a daemon that had lost the note could give to another call.
            await call.begin(note, again=again)
        finally:
            peer.reserved_calls -= 1
        return await self._ask(call, invocation, peer)

    def _cancel_skipped_steps(self, tx: Tx, attempt: replay.HandlerAttempt) -> None:
        """Only the handler's code can run a step, so these would wait for ever."""
        for run_id in replay.skipped_idempotent_steps(tx, attempt):
            self._engine.finalizer.cancel(tx, runs.require(tx, run_id))

    async def _suspend(self, call: StepCall, suspension: Suspension) -> None:
        note = call.begun(_CallNote)
        assert note
        await call.begin(structs.replace(note, suspension=suspension), idempotent=True)
        if keeper := self._peers.instance(note.keeper):
            self._acknowledge(keeper, call.call_id)
            if suspension.run_ids:
                keeper.drop_calls_within(call.call_id)

    async def _await_resumption(self, call: StepCall, suspension: Suspension) -> None:
        db = self._store.reader
        while not waits.can_resume(db, call.run, suspension, clock.now()):
            await call.until(waits.describe(suspension), waits.next_due(db, call.run, suspension))

    async def _recover(self, call: StepCall, invocation: Invocation, note: _CallNote) -> Outcome | None:
        invocation = structs.replace(invocation, idempotent=invocation.idempotent and note.idempotent)
        late = late_outcome(self._store.reader, call.run.id, call.key)
        if late and not late.interrupted:
            if keeper := self._peers.instance(note.keeper):
                self._acknowledge_on_record(call, keeper)
            return late
        outcome = late
        if note.keeper and note.keeper not in self._departed and not late:
            if keeper := self._peers.instance(note.keeper):
                # The note may be one that `note_call` wrote, for a call that has yet to go out.
                if self._store.replica:
                    await self._store.replica.confirm()
                outcome = await self._ask(call, invocation, keeper)
                if not (outcome and outcome.interrupted and invocation.idempotent):
                    return outcome
            elif await self._wait_for_keeper(call, note.keeper, invocation.idempotent):
                return None
        if not invocation.idempotent:
            raise OutcomeUnknown(_STOPPED if outcome else "Its client went away before it gave a result.")
        # A call that was stopped is here because someone retried its run, which needs no retry to be left.
        if not outcome and invocation.last_attempt is not None and call.attempt >= invocation.last_attempt:
            raise HandlerFailed("Its client went away before it gave a result, and no retry is left.")
        return await self._start_call(call, invocation, again=True)

    async def _wait_for_keeper(self, call: StepCall, instance_id: str, idempotent: bool) -> bool:
        """Wait for a disconnected client, or return False once its grace is over. A restart renews the grace."""
        due = self._left_at.get(instance_id, self._started_at) + self._grace_ms
        if idempotent:
            due = min(due, self._started_at + _RECONNECT_MS)
        if due <= clock.now():
            return False
        if self._engine.finalizer.programs[call.run.kind].works_in_client:
            # It keeps its slot, which limits concurrency, because the handler may still be running.
            await self._peers.await_instance(instance_id, (due - clock.now()) / 1000)
        else:
            # Parked, it delays no other run, and cannot be blamed for a crash.
            await call.until(_topic_of(instance_id), due)
        return True

    async def _ask(self, call: StepCall, invocation: Invocation, peer: Peer) -> Outcome | None:
        """One exchange with one connection. None means that the connection was lost."""
        if peer not in self._peers.connected:
            return None
        reply = peer.request(
            INVOKE,
            Invoke(
                kind=invocation.kind or invocation.handler.kind,
                name=invocation.handler.name,
                call_id=call.call_id,
                run_id=call.run.id,
                input=invocation.input,
                attempt=call.attempt,
                owner=call.run.owner,
                thread_id=invocation.thread_id,
                metadata=invocation.metadata,
                scope=invocation.scope,
            ),
        )
        try:
            async with asyncio.timeout(invocation.timeout_ms / 1000 if invocation.timeout_ms else None):
                outcome = await asyncio.shield(reply)
        except TimeoutError:
            self._abandon(call, peer, reply, keep_late=not invocation.idempotent)
            message = f"It did not finish within {invocation.timeout_ms} ms."
            raise (TimedOut if invocation.idempotent else OutcomeUnknown)(message) from None
        except asyncio.CancelledError:
            # If it is the daemon that stops, the handler carries on, and is asked again after the restart.
            if not runs.is_running(self._store.reader, call.run):
                self._abandon(call, peer, reply, keep_late=True)
            raise
        if outcome is not None:
            self._acknowledge_on_record(call, peer)
        return outcome

    def _abandon(
        self, call: StepCall, peer: Peer, reply: asyncio.Future[Outcome | None], *, keep_late: bool
    ) -> None:
        peer.notify(CANCEL, CallRef(call.call_id))

        async def collect() -> None:
            outcome = await reply
            if outcome and keep_late:
                await self._store.write_with_retry(lambda tx: self.report(tx, peer, call.call_id, outcome))
            elif outcome:
                self._acknowledge(peer, call.call_id)

        self._background.add(asyncio.create_task(collect()))

    def _acknowledge_on_record(self, call: StepCall, peer: Peer) -> None:
        # The closure must not hold the call, or a run that parks would stay in memory until a full collection.
        call_id = call.call_id
        call.on_record(lambda tx: tx.after_commit(lambda: self._acknowledge(peer, call_id)))

    def _acknowledge(self, peer: Peer, call_id: str) -> None:
        if not peer.keeps_results:
            return
        if self._store.replica:
            # A daemon restored from a replica without the result would ask again, and the client would run it again.
            self._store.replica.when_replicated(lambda: peer.notify(ACK, CallRef(call_id)))
        else:
            peer.notify(ACK, CallRef(call_id))

    def _offers_changed(self, handler: Handler) -> None:
        if self._peers.offering(handler):
            self._background.add(self._engine.wake(handler.topic))
        if handler.kind in ("tool", WORKFLOW_KIND):
            self._background.add(self._engine.wake(handler.topic + IN_COMPATIBLE_VERSION))

    def _instance_changed(self, instance_id: str) -> None:
        self._left_at.pop(instance_id, None)
        if self._peers.instance(instance_id):
            self._background.add(self._engine.wake(_topic_of(instance_id)))
            return
        now = self._left_at[instance_id] = clock.now()
        while self._left_at[earliest := next(iter(self._left_at))] + self._grace_ms < now:
            del self._left_at[earliest]

    def _require_defined(self, handler: Handler) -> None:
        app, kind, name = handler
        if kind in _END_WITH_DEFINITION and not definitions.exists(
            self._store.reader, app, Named(kind, name)
        ):
            raise NotFound(f"The {kind} `{name}` is no longer available.")

    def _definition_removed(self, removed: tuple[str, Named]) -> None:
        app, named = removed
        if named.kind in _END_WITH_DEFINITION:
            topic = Handler(app, named.kind, named.name).topic
            self._background.add(self._engine.wake(topic))
            self._background.add(self._engine.wake(topic + IN_COMPATIBLE_VERSION))

    async def close(self) -> None:
        await self._background.close()
