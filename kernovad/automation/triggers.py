"""Triggers: they follow the event log, and save their place in it in the transaction that fires them."""

import functools
from collections.abc import Iterator
from datetime import datetime

import msgspec

from kernova_client.errors import InvalidParams
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Defined
from kernova_client.protocol.events import Event
from kernova_client.protocol.triggers import DefineTrigger, Trigger
from kernovad import definitions, events
from kernovad.auth import OWNER_REMOVED
from kernovad.automation import history, rules, targets
from kernovad.automation.cron import tick_period
from kernovad.automation.dispatcher import RuleDispatcher, is_backing_off, update_backoff
from kernovad.automation.history import Cause
from kernovad.automation.registry import Registry
from kernovad.automation.rules import TRIGGERS, Stored
from kernovad.automation.succession import Succession
from kernovad.automation.trigger_index import TriggerIndex
from kernovad.engine import Run, holds, runs
from kernovad.events import filters, log
from kernovad.events.catalog import is_reserved
from kernovad.events.cursor import Cursor
from kernovad.kinds import BUDGET_TOPIC
from kernovad.store import Reader, Store, Tx, dump

_CURSOR = Cursor("triggers")
_BATCH_SIZE = 256
# Reading past events that match nothing is not worth a commit, until a restart would have this many to reread.
_UNSAVED_EVENTS = 10_000


def view(db: Reader, rule: Stored[Trigger]) -> Trigger:
    return msgspec.structs.replace(rule.spec, last=history.last(db, rule.id))


class Triggers:
    def __init__(
        self,
        store: Store,
        feed: events.EventFeed,
        registry: Registry,
        dispatcher: RuleDispatcher,
        succession: Succession,
    ) -> None:
        self._store = store
        self._feed = feed
        self._registry = registry
        self._succession = succession
        self._dispatcher = dispatcher
        self.index = TriggerIndex()
        stored = self._reload()
        oldest = min((rule.cursor for rule in stored), default=feed.head)
        self.position: int = max(_CURSOR.position(store.reader) or 0, oldest)
        """Every trigger has read the log this far."""
        store.listen(definitions.REMOVED, self._definition_removed)
        store.listen(OWNER_REMOVED, lambda _owner: self._reload())

    def fire_now(self, tx: Tx, seq: int) -> None:
        """Fire the triggers of an event in the transaction that appended it, ahead of the log's reader."""
        self._fire_between(tx, seq - 1, seq)

    def specify(self, params: DefineTrigger, app: str) -> Trigger:
        target = targets.named_target(self._registry, params)
        if target is None:
            raise InvalidParams("Give a trigger a `goal` or a `workflow`.", field="goal")
        period = params.event.removeprefix("schedule.")
        if period != params.event and period[:1].isdigit() and not tick_period(params.event):
            raise InvalidParams(
                f"`{params.event}` never happens. A period is a whole number and s, m, h or d: `schedule.5m`.",
                field="event",
            )
        return Trigger(
            **targets.common_fields(params, app, target),
            event=params.event,
            filter=dict(sorted(params.filter.items())),
            cooldown_ms=params.cooldown_ms,
            cooldown_key=params.cooldown_key,
        )

    def define(self, tx: Tx, spec: Trigger) -> Defined:
        self._succession.take_over(tx, TRIGGERS, spec)
        before, rule = TRIGGERS.define(tx, spec)
        old = before.spec if before else None
        if old is None or (old.event, old.filter, old.owner) != (spec.event, spec.filter, spec.owner):
            rules.update(tx, rule, cursor=log.head(tx))
        if old and (old.cooldown_ms, old.cooldown_key) != (spec.cooldown_ms, spec.cooldown_key):
            history.end_cooldowns(tx, rule.id)
        if old != spec:
            rules.update(tx, rule, failures=0, held_until=None)
            tx.after_commit(lambda: self.index.add(rule.id, spec))
        return Defined(spec.name, spec.app, old != spec)

    async def serve(self) -> None:
        saved = self.position
        while True:
            head = await self._feed.beyond(self.position)
            through = (
                log.batch_end(self._store.reader, self.position, head, _BATCH_SIZE) if self.index else head
            )
            is_overdue = through - saved > _UNSAVED_EVENTS
            if self.index and (is_overdue or any(self._matches(self._store.reader, self.position, through))):
                await self._store.write_with_retry(functools.partial(self._read_through, through=through))
                saved = through
            self.position = through

    def _definition_removed(self, removed: tuple[str, Named]) -> None:
        app, named = removed
        if named.kind == TRIGGERS.kind:
            self.index.remove((app, named.name))

    def _reload(self) -> list[Stored[Trigger]]:
        stored = TRIGGERS.all(self._store.reader)
        for name in self.index.names():
            self.index.remove(name)
        for rule in stored:
            self.index.add(rule.id, rule.spec)
        return stored

    def _read_through(self, tx: Tx, through: int) -> None:
        self._fire_between(tx, self.position, through)
        _CURSOR.save(tx, through)

    def _fire_between(self, tx: Tx, after: int, through: int) -> None:
        for event, rule in self._matches(tx, after, through):
            if not history.has_fired(tx, rule.id, Cause(event_seq=event.seq)):
                self._fire(tx, rule, event)

    def _matches(self, db: Reader, after: int, through: int) -> Iterator[tuple[Event, Stored[Trigger]]]:
        """The index only narrows the search. The stored rule decides, since it may just have been changed."""
        for event in log.of_types(db, after, through, self.index.has_type):
            found = filter(None, (TRIGGERS.get(db, id) for id in sorted(self.index.candidates(event))))
            for rule in sorted(found, key=lambda rule: -rule.spec.priority):
                if event.seq > rule.cursor and _wants(rule.spec, event):
                    yield event, rule

    def _fire(self, tx: Tx, rule: Stored[Trigger], event: Event) -> None:
        spec, cause = rule.spec, Cause(event_seq=event.seq)
        time, key = _time_of(event), _cooldown_key(spec, event)
        follows = runs.get(tx, event.run_id) if event.run_id else None
        # A run that was held as part of a loop has done nothing yet, and firing on it would carry the loop on.
        if follows and follows.lane == holds.HELD and is_reserved(event.type):
            return
        if event.run_id and history.descends_from(tx, event.run_id, rule.id):
            self._dispatcher.skip(tx, rule, cause, "own_event", event)
        elif is_backing_off(rule, tx.now):
            self._dispatcher.skip(tx, rule, cause, "backoff", event)
        elif _is_tick_held(tx, rule, event):
            self._dispatcher.skip(tx, rule, cause, "overlap", event)
        elif spec.cooldown_ms and history.is_cooling(tx, rule.id, key, time, spec.cooldown_ms):
            self._dispatcher.skip(tx, rule, cause, "cooldown", event)
        elif self._dispatcher.fire(tx, rule, cause, event=event, follows=follows) and spec.cooldown_ms:
            history.start_cooldown(tx, rule.id, key, time + spec.cooldown_ms)

    def run_ended(self, tx: Tx, rule: Stored[Trigger], run: Run) -> None:
        if period_ms := tick_period(rule.spec.event):
            update_backoff(tx, rule, run, period_ms)


def _is_tick_held(db: Reader, rule: Stored[Trigger], event: Event) -> bool:
    return bool(tick_period(event.type)) and history.waits_on(db, rule.id, BUDGET_TOPIC)


def _wants(spec: Trigger, event: Event) -> bool:
    if spec.owner and event.owner not in (None, spec.owner):
        return False
    return filters.passes(event.data, spec.filter)


def _cooldown_key(spec: Trigger, event: Event) -> str:
    """One owner's events never silence another's."""
    value = filters.field(event.data, spec.cooldown_key) if spec.cooldown_key else None
    return dump([event.owner, None if value is filters.ABSENT else value])


def _time_of(event: Event) -> int:
    """A tick counts from when it was due, so that a cooldown equal to its period skips none."""
    time = datetime.fromisoformat(event.data["dueAt"]) if tick_period(event.type) else event.timestamp
    return round(time.timestamp() * 1000)
