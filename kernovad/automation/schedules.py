"""Schedules: users', the daemon's own, and those behind events such as `schedule.5m`."""

import asyncio
import importlib
import logging
from typing import TYPE_CHECKING, cast

import msgspec

from kernova_client.errors import ConfigError, InvalidParams, OutcomeUnknown
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Defined
from kernova_client.protocol.rules import Firing, Target
from kernova_client.protocol.schedules import DefineSchedule, Schedule
from kernovad import approvals, clock, definitions, events
from kernovad.auth import OWNER_REMOVED
from kernovad.automation import history, rules, targets
from kernovad.automation.cron import Cron, Every, Once, Recurrence, due_times, tick_period
from kernovad.automation.dispatcher import RuleDispatcher, pace
from kernovad.automation.history import Cause
from kernovad.automation.programs import SCHEDULED, ScheduledCall
from kernovad.automation.registry import Registry
from kernovad.automation.rules import SCHEDULES, TRIGGERS, Stored
from kernovad.engine import Engine, Run, runs
from kernovad.kinds import BUILT_IN_APP
from kernovad.store import Reader, Store, Tx

if TYPE_CHECKING:
    from kernovad.automation.timers import Timers

log = logging.getLogger(__name__)

_TICK = Target("event", None)
_LATE_MS = 60_000
_MAX_COUNTED = 1001
_MAX_QUEUED = 100


def view(db: Reader, rule: Stored[Schedule]) -> Schedule:
    return msgspec.structs.replace(
        rule.spec,
        paused=bool(rule.paused),
        next_at=None if rule.paused else clock.optional_moment(rule.next_at),
        backoff_until=clock.optional_moment(rule.held_until),
        last=history.last(db, rule.id),
    )


class Schedules:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        feed: events.EventFeed,
        registry: Registry,
        dispatcher: RuleDispatcher,
    ) -> None:
        self._store = store
        self._engine = engine
        self._feed = feed
        self._registry = registry
        self._dispatcher = dispatcher
        self._timers: Timers | None = None
        self._stale = True
        self._wake = asyncio.Event()
        feed.on_followed.append(self._pattern_followed)
        store.listen(definitions.CHANGED, self._definition_changed)
        store.listen(approvals.REQUESTED, self._approval_requested)
        store.listen(OWNER_REMOVED, lambda _owner: self._review())

    def specify(self, params: DefineSchedule, app: str) -> Schedule:
        if (params.cron is None) == (params.delay_ms is None):
            raise InvalidParams("Give a schedule either `cron` or `delayMs`.", field="cron")
        Cron(params.cron or "@daily", params.timezone)
        call = ScheduledCall(name=params.name, idempotent=params.idempotent, timeout_ms=params.timeout_ms)
        target = targets.named_target(self._registry, params)
        if target and params.timeout_ms:
            raise InvalidParams("`timeoutMs` is for a schedule with a handler.", field="timeoutMs")
        return Schedule(
            **targets.common_fields(params, app, target or Target(SCHEDULED.kind, msgspec.to_builtins(call))),
            cron=params.cron,
            delay_ms=params.delay_ms,
            timezone=params.timezone,
            misfire=params.misfire,
            overlap=params.overlap,
        )

    def define(self, tx: Tx, spec: Schedule) -> Defined:
        before, rule = SCHEDULES.define(tx, spec)
        changed = before is None or before.spec != spec
        # A one-shot whose run still waits for this very handler has yet to happen.
        is_spent = rule.next_at is None and not history.has_open_run(tx, rule.id)
        if is_spent or _timing_differs(before, spec):
            self._arm(tx, rule)
        if changed:
            rules.update(tx, rule, failures=0, held_until=None)
        return Defined(spec.name, spec.app, changed or is_spent)

    def set_paused(self, tx: Tx, rule: Stored[Schedule], paused: bool) -> Schedule:
        if paused != bool(rule.paused):
            rules.update(tx, rule, paused=paused, failures=0, held_until=None)
            if not paused and rule.spec.delay_ms is None:
                self._arm(tx, rule)
            if not paused:
                self._start_queued(tx, rule)
            data = {"name": rule.spec.name, "app": rule.spec.app}
            events.append(tx, "schedule.paused" if paused else "schedule.resumed", data)
            tx.after_commit(self._review)
        return view(tx, rules.by_id(tx, rule.id))

    def fire_now(self, tx: Tx, rule: Stored[Schedule]) -> Firing:
        self._fire(tx, rule, Cause(), rule.spec.overlap)
        return cast(Firing, history.last(tx, rule.id))

    async def open(self) -> None:
        for name, (cron, _) in self._registry.schedules.items():
            try:
                Cron(cron, None)
            except InvalidParams as error:
                raise ConfigError(f"The schedule `{name}`: {error.message}") from None
        await self._store.write(self._reconcile)

    async def serve(self) -> None:
        clock.on_jump.append(self._review)
        self._wake.set()
        try:
            while await self._wake.wait():
                self._wake.clear()
                stale, self._stale = self._stale, False
                if stale:
                    await self._store.write_with_retry(self._reconcile)
                if SCHEDULES.due(self._store.reader, clock.now()):
                    await self._store.write_with_retry(self._fire_due)
                if stale:
                    await self._set_timers()
        finally:
            clock.on_jump.remove(self._review)
            if self._timers:
                self._timers.close()

    def _review(self) -> None:
        self._stale = True
        self._wake.set()

    def _definition_changed(self, named: Named) -> None:
        if named.kind in (SCHEDULES.kind, TRIGGERS.kind):
            self._review()

    def _approval_requested(self, news: tuple[Run, Approval]) -> None:
        if news[1].reason == OutcomeUnknown.code:
            self._review()

    def _pattern_followed(self, pattern: str) -> None:
        if tick_period(pattern):
            self._review()

    async def _set_timers(self) -> None:
        armed = [rule for rule in SCHEDULES.all(self._store.reader) if rule.next_at and not rule.paused]
        if armed and self._timers is None:
            module = await asyncio.to_thread(importlib.import_module, "kernovad.automation.timers")
            self._timers = module.Timers(self._wake.set)
        if self._timers:
            self._timers.replace([(rhythm_of(rule.spec), cast(int, rule.next_at)) for rule in armed])

    def _reconcile(self, tx: Tx) -> None:
        """Keep the daemon's own schedules to those that are wanted, and give up calls that nobody can serve."""
        patterns = {*self._feed.followed, *(trigger.spec.event for trigger in TRIGGERS.all(tx))}
        wanted: dict[str, tuple[str | None, Target]] = {
            name: (None, _TICK) for name in patterns if tick_period(name)
        }
        wanted |= self._registry.schedules
        SCHEDULES.keep_built_in(tx, wanted)
        for name, (cron, target) in wanted.items():
            spec = Schedule(name=name, app=BUILT_IN_APP, target=target, cron=cron)
            before, rule = SCHEDULES.put(tx, spec)
            if _timing_differs(before, spec):
                rules.update(tx, rule, next_at=rhythm_of(spec).after(tx.now))
        for id in history.rules_with_queued(tx):
            if not (rule := rules.by_id(tx, id)).paused:
                self._start_queued(tx, rule)
        for run in runs.waiting_of_kind(tx, SCHEDULED.kind):
            defined = SCHEDULES.catalog.get(tx, run.app, run.name)
            if defined is None or defined.value.target.kind != SCHEDULED.kind:
                self._engine.finalizer.cancel(tx, run)

    def _arm(self, tx: Tx, rule: Stored[Schedule]) -> None:
        delay_ms = rule.spec.delay_ms
        rules.update(
            tx, rule, next_at=rhythm_of(rule.spec).after(tx.now) if delay_ms is None else tx.now + delay_ms
        )
        tx.after_commit(self._review)

    def _fire_due(self, tx: Tx) -> None:
        for rule in SCHEDULES.due(tx, tx.now):
            recurrence = rhythm_of(rule.spec)
            rules.update(tx, rule, next_at=recurrence.after(tx.now))
            self._catch_up(tx, rule, due_times(recurrence, rule.next_at, tx.now, _MAX_COUNTED))

    def _catch_up(self, tx: Tx, rule: Stored[Schedule], times: list[int]) -> None:
        spec = rule.spec
        latest = Cause(times[-1] if len(times) < _MAX_COUNTED else tx.now, missed=len(times) - 1)
        # A clock that was set back can bring a due time round again.
        if history.has_answered(tx, rule.id, latest):
            return
        if rule.held_until and tx.now < rule.held_until:
            self._dispatcher.skip(tx, rule, latest, "backoff")
        elif spec.misfire == "skip" and tx.now - times[-1] > _LATE_MS:
            self._dispatcher.skip(tx, rule, latest._replace(missed=len(times)), "missed")
        elif spec.misfire == "all" and len(times) > 1:
            missed = max(len(times) - _MAX_QUEUED, 0)
            for due in times[missed:]:
                cause = Cause(due, missed=missed if due == times[missed] else 0)
                if not history.has_answered(tx, rule.id, cause):
                    self._fire(tx, rule, cause, "allow" if spec.overlap == "allow" else "queue")
        else:
            self._fire(tx, rule, latest, spec.overlap)

    def _fire(self, tx: Tx, rule: Stored[Schedule], cause: Cause, overlap: str) -> None:
        if rule.spec.target == _TICK:
            data = {"dueAt": clock.moment(cause.due_at or tx.now), "missed": cause.missed}
            events.append(tx, rule.spec.name, data)
            history.record(tx, rule.id, cause, "fired")
        elif overlap == "allow" or not history.is_busy(tx, rule.id):
            self._dispatcher.fire(tx, rule, cause)
        elif overlap == "queue" and history.queued_count(tx, rule.id) < _MAX_QUEUED:
            history.record(tx, rule.id, cause, "queued")
        else:
            self._dispatcher.skip(tx, rule, cause, "overlap")

    def run_ended(self, tx: Tx, rule: Stored[Schedule], run: Run) -> None:
        # A handler is its author's to pace, and a failing health check must keep running.
        if (
            run.kind != SCHEDULED.kind
            and rule.next_at
            and (later := rhythm_of(rule.spec).after(rule.next_at))
        ):
            pace(tx, rule, run, later - rule.next_at)
        if not rule.paused:
            self._start_queued(tx, rule)

    def _start_queued(self, tx: Tx, rule: Stored[Schedule]) -> None:
        while not history.is_busy(tx, rule.id) and (cause := history.take_queued(tx, rule.id)):
            self._dispatcher.fire(tx, rule, cause)


def _timing_differs(before: Stored[Schedule] | None, spec: Schedule) -> bool:
    old = before.spec if before else None
    return old is None or (old.cron, old.timezone, old.delay_ms) != (spec.cron, spec.timezone, spec.delay_ms)


def rhythm_of(spec: Schedule) -> Recurrence:
    if spec.target == _TICK:
        return Every(cast(int, tick_period(spec.name)))
    try:
        return Cron(spec.cron, spec.timezone) if spec.cron else Once()
    except InvalidParams as error:
        # The database may have come from a machine with other time zones. The other schedules carry on.
        log.error("The schedule `%s` stops until it is defined again. %s", spec.name, error.message)
        return Once()
