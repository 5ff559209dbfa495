"""Schedules: users', the daemon's own, and those behind events such as `schedule.5m`."""

import asyncio
import functools
import importlib
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

import msgspec

from kernova_client.errors import ConfigError, InvalidParams, OutcomeUnknown
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import DEFAULT, Defined
from kernova_client.protocol.rules import Firing, Target
from kernova_client.protocol.schedules import DefineSchedule, Schedule
from kernovad import approvals, clock, definitions, events
from kernovad.auth import OWNER_REMOVED
from kernovad.automation import history, rules, targets
from kernovad.automation.cron import Cron, Every, Once, Recurrence, due_times, tick_period
from kernovad.automation.dispatcher import RuleDispatcher, is_backing_off, update_backoff
from kernovad.automation.history import Cause
from kernovad.automation.programs import SCHEDULED, ScheduledCall
from kernovad.automation.registry import Registry
from kernovad.automation.rules import SCHEDULES, Stored
from kernovad.automation.succession import Succession
from kernovad.automation.trigger_index import TriggerIndex
from kernovad.engine import Engine, Run, runs
from kernovad.handlers import Handler
from kernovad.kinds import BUDGET_TOPIC, BUILT_IN_APP
from kernovad.store import Reader, Store, Tx, dump
from kernovad.timezones import Timezones

if TYPE_CHECKING:
    from kernovad.automation.timers import Timers

log = logging.getLogger(__name__)

_TICK = Target("event", None)
_LATE_MS = 60_000
MAX_COUNTED = 1001
_MAX_QUEUED = 100
_BATCH_SIZE = 128
# When the clock is set back by less than this, a time that has fired does not fire again.
_MAX_REMEMBERED_AHEAD_MS = 86_400_000

_Name = tuple[str, str]
"""A schedule's app and name."""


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
        triggers: TriggerIndex,
        succession: Succession,
        timezones: Timezones,
    ) -> None:
        self._timezones = timezones
        self._store = store
        self._engine = engine
        self._feed = feed
        self._registry = registry
        self._dispatcher = dispatcher
        self._timers: Timers | None = None
        self._triggers = triggers
        self._succession = succession
        self._changed: set[_Name] = set()
        """The schedules whose timers are out of date."""
        self._pending_writes: set[Callable[[Tx], object]] = set()
        """Transactions that are wanted, each once however often it was asked for."""
        self._are_all_stale = True
        self._wake = asyncio.Event()
        feed.on_followed.append(self._pattern_followed)
        triggers.on_ticks_changed.append(lambda: self._request(self._update_built_in))
        store.listen(definitions.REMOVED, self._definition_removed)
        store.listen(approvals.REQUESTED, self._approval_requested)
        store.listen(OWNER_REMOVED, lambda _owner: self._refresh_all())

    def timezone_for(self, given: str | None, owner: str | None) -> str | None:
        """The zone in which a cron line is read. None is the machine's."""
        return given or self._timezones.chosen(owner or DEFAULT)

    def specify(self, params: DefineSchedule, app: str) -> Schedule:
        if (params.cron is None) == (params.delay_ms is None):
            raise InvalidParams("Give a schedule either `cron` or `delayMs`.", field="cron")
        timezone = self.timezone_for(params.timezone, params.owner) if params.cron else params.timezone
        Cron(params.cron or "@daily", timezone)
        call = ScheduledCall(name=params.name, idempotent=params.idempotent, timeout_ms=params.timeout_ms)
        target = targets.named_target(self._registry, params)
        if target and params.timeout_ms:
            raise InvalidParams("`timeoutMs` is for a schedule with a handler.", field="timeoutMs")
        return Schedule(
            **targets.common_fields(params, app, target or Target(SCHEDULED.kind, msgspec.to_builtins(call))),
            cron=params.cron,
            delay_ms=params.delay_ms,
            timezone=timezone,
            misfire=params.misfire,
            overlap=params.overlap,
        )

    def define(self, tx: Tx, spec: Schedule, *, rearm: bool = True) -> Defined:
        """Without `rearm`, a one-shot that has fired stays spent, unless its delay has changed."""
        self._succession.take_over(tx, SCHEDULES, spec)
        before, rule = SCHEDULES.define(tx, spec)
        changed = before is None or before.spec != spec
        # A one-shot whose run still waits for this very handler has yet to happen.
        is_spent = rearm and rule.next_at is None and not history.has_open_run(tx, rule.id)
        if is_spent or _timing_differs(before, spec):
            self._arm(tx, rule)
        if changed:
            self._timer_changed(tx, rule)
            rules.update(tx, rule, failures=0, held_until=None)
            if spec.target.kind != SCHEDULED.kind:
                self._cancel_unserved(tx, (spec.app, spec.name))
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
            self._timer_changed(tx, rule)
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
        await self._store.write(self._update_built_in)
        await self._store.write(self._start_all_queued)
        await self._store.write(self._cancel_all_unserved)

    async def serve(self) -> None:
        clock.on_jump.append(self._refresh_all)
        self._wake.set()
        try:
            while await self._wake.wait():
                self._wake.clear()
                if self._are_all_stale:
                    await self._rearm_all()
                while self._pending_writes:
                    await self._store.write_with_retry(self._pending_writes.pop())
                while SCHEDULES.due(self._store.reader, clock.now(), 1):
                    await self._store.write_with_retry(self._fire_due)
                await self._set_timers()
        finally:
            clock.on_jump.remove(self._refresh_all)
            if self._timers:
                self._timers.close()

    def _refresh_all(self) -> None:
        self._are_all_stale = True
        self._wake.set()

    def _request(self, write: Callable[[Tx], object]) -> None:
        self._pending_writes.add(write)
        self._wake.set()

    def _timer_changed(self, tx: Tx, rule: Stored[Schedule]) -> None:
        tx.after_commit(lambda: self._changed.add((rule.spec.app, rule.spec.name)))
        tx.after_commit(self._wake.set)

    def _definition_removed(self, removed: tuple[str, Named]) -> None:
        app, named = removed
        if named.kind == SCHEDULES.kind:
            self._changed.add((app, named.name))
            self._request(self._cancel_all_unserved)

    def _approval_requested(self, requested: tuple[Run, Approval]) -> None:
        if requested[1].reason == OutcomeUnknown.code:
            self._request(self._start_all_queued)

    def _pattern_followed(self, pattern: str) -> None:
        if tick_period(pattern):
            self._request(self._update_built_in)

    async def _rearm_all(self) -> None:
        """Set every timer again. A due time that was worked out while the clock was ahead is corrected."""
        self._are_all_stale = False
        stored, now = await self._store.read(SCHEDULES.all), clock.now()
        if self._timers:
            self._timers.clear()
        self._changed.update((rule.spec.app, rule.spec.name) for rule in stored)
        if late := await asyncio.to_thread(lambda: [rule.id for rule in stored if _is_too_late(rule, now)]):
            await self._store.write_with_retry(functools.partial(self._correct_due_time, late))

    def _correct_due_time(self, ids: list[int], tx: Tx) -> None:
        for rule in filter(None, (SCHEDULES.get(tx, id) for id in ids)):
            history.forget_due_times(tx, rule.id, tx.now + _MAX_REMEMBERED_AHEAD_MS)
            self._arm(tx, rule)

    async def _set_timers(self) -> None:
        if self._changed and self._timers is None:
            module = await asyncio.to_thread(importlib.import_module, "kernovad.automation.timers")
            self._timers = module.Timers(self._wake.set)
        for _ in range(min(len(self._changed), _BATCH_SIZE)):
            assert self._timers
            name = self._changed.pop()
            rule = SCHEDULES.named(self._store.reader, *name)
            if rule and rule.next_at and not rule.paused:
                self._timers.set(dump(name), recurrence_of(rule.spec), rule.next_at)
            else:
                self._timers.remove(dump(name))
        if self._changed:
            await asyncio.sleep(0)
            self._wake.set()

    def _update_built_in(self, tx: Tx) -> None:
        """Keep the daemon's own schedules to those that are wanted."""
        patterns = {*self._feed.followed, *self._triggers.ticks}
        wanted: dict[str, tuple[str | None, Target]] = {
            name: (None, _TICK) for name in patterns if tick_period(name)
        }
        wanted |= self._registry.schedules
        for rule in SCHEDULES.keep_built_in(tx, wanted):
            self._timer_changed(tx, rule)
        for name, (cron, target) in wanted.items():
            spec = Schedule(
                name=name,
                app=BUILT_IN_APP,
                target=target,
                cron=cron,
                timezone=cron and self._timezones.chosen(None),
            )
            before, rule = SCHEDULES.put(tx, spec)
            if _timing_differs(before, spec):
                self._arm(tx, rule)

    def _start_all_queued(self, tx: Tx) -> None:
        for id in history.rules_with_queued(tx):
            if not (rule := rules.by_id(tx, id)).paused:
                self._start_queued(tx, rule)

    def _cancel_all_unserved(self, tx: Tx) -> None:
        """Give up the calls of handlers whose schedules have been removed."""
        for run in runs.waiting_of_kind(tx, SCHEDULED.kind):
            if SCHEDULES.named(tx, run.app, run.name) is None:
                self._engine.finalizer.cancel(tx, run)

    def _cancel_unserved(self, tx: Tx, name: _Name) -> None:
        """Give up the calls of a handler that its schedule no longer has."""
        for run in runs.parked_on(tx, Handler(name[0], SCHEDULES.kind, name[1]).topic):
            self._engine.finalizer.cancel(tx, run)

    def _arm(self, tx: Tx, rule: Stored[Schedule]) -> None:
        rules.update(tx, rule, next_at=_first_due(rule.spec, tx.now))
        self._timer_changed(tx, rule)

    def _fire_due(self, tx: Tx) -> None:
        for rule in SCHEDULES.due(tx, tx.now, _BATCH_SIZE):
            recurrence = recurrence_of(rule.spec)
            rules.update(tx, rule, next_at=recurrence.after(tx.now))
            self._catch_up(tx, rule, due_times(recurrence, rule.next_at, tx.now, MAX_COUNTED))

    def _catch_up(self, tx: Tx, rule: Stored[Schedule], times: list[int]) -> None:
        spec = rule.spec
        latest = Cause(times[-1] if len(times) < MAX_COUNTED else tx.now, missed=len(times) - 1)
        # A clock that was set back can bring a due time round again.
        if history.has_fired(tx, rule.id, latest):
            return
        if is_backing_off(rule, tx.now):
            self._dispatcher.skip(tx, rule, latest, "backoff")
        elif spec.misfire == "skip" and tx.now - times[-1] > _LATE_MS:
            self._dispatcher.skip(tx, rule, latest._replace(missed=len(times)), "missed")
        elif spec.misfire == "all" and len(times) > 1:
            missed = max(len(times) - _MAX_QUEUED, 0)
            for due in times[missed:]:
                cause = Cause(due, missed=missed if due == times[missed] else 0)
                if not history.has_fired(tx, rule.id, cause):
                    self._fire(tx, rule, cause, "allow" if spec.overlap == "allow" else "queue")
        else:
            self._fire(tx, rule, latest, spec.overlap)

    def _fire(self, tx: Tx, rule: Stored[Schedule], cause: Cause, overlap: str) -> None:
        if rule.spec.target == _TICK:
            data = {"dueAt": clock.moment(cause.due_at or tx.now), "missed": cause.missed}
            events.append(tx, rule.spec.name, data)
            history.record(tx, rule.id, cause, "fired")
        elif history.waits_on(tx, rule.id, BUDGET_TOPIC):
            self._dispatcher.skip(tx, rule, cause, "overlap")
        elif overlap == "allow" or not history.is_busy(tx, rule.id):
            self._dispatcher.fire(tx, rule, cause)
        elif overlap == "queue" and history.queued_count(tx, rule.id) < _MAX_QUEUED:
            history.record(tx, rule.id, cause, "queued")
        else:
            self._dispatcher.skip(tx, rule, cause, "overlap")

    def run_ended(self, tx: Tx, rule: Stored[Schedule], run: Run) -> None:
        # A schedule with a handler never backs off: a failing health check must keep running.
        if (
            run.kind != SCHEDULED.kind
            and rule.next_at
            and (later := recurrence_of(rule.spec).after(rule.next_at))
        ):
            update_backoff(tx, rule, run, later - rule.next_at)
        if not rule.paused:
            self._start_queued(tx, rule)

    def _start_queued(self, tx: Tx, rule: Stored[Schedule]) -> None:
        while not history.is_busy(tx, rule.id) and (cause := history.take_queued(tx, rule.id)):
            self._dispatcher.fire(tx, rule, cause)


def _first_due(spec: Schedule, now: int) -> int | None:
    return recurrence_of(spec).after(now) if spec.delay_ms is None else now + spec.delay_ms


def _is_too_late(rule: Stored[Schedule], now: int) -> bool:
    return rule.next_at is not None and rule.next_at > (_first_due(rule.spec, now) or rule.next_at)


def _timing_differs(before: Stored[Schedule] | None, spec: Schedule) -> bool:
    old = before.spec if before else None
    return old is None or (old.cron, old.timezone, old.delay_ms) != (spec.cron, spec.timezone, spec.delay_ms)


def recurrence_of(spec: Schedule) -> Recurrence:
    if spec.target == _TICK:
        return Every(cast(int, tick_period(spec.name)))
    try:
        return Cron(spec.cron, spec.timezone) if spec.cron else Once()
    except InvalidParams as error:
        # The database may have come from a machine with other time zones. The other schedules carry on.
        log.error("The schedule `%s` stops until it is defined again. %s", spec.name, error.message)
        return Once()
