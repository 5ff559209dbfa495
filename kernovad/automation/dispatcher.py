"""Fires a rule: starts its run or records why not, and delivers the answer when that run ends."""

import functools
import logging
from collections.abc import Callable, Mapping
from typing import Any, Literal

from kernova_client._wire import failure_of
from kernova_client.errors import ChainLimit, InternalError, KernovaError, NotFound
from kernova_client.protocol.base import DEFAULT, Failure, new_id
from kernova_client.protocol.events import Event
from kernova_client.protocol.rules import FiringOutcome, Target
from kernovad import clock, events
from kernovad.auth import ensure_owner
from kernovad.automation import history, rules
from kernovad.automation.history import Cause
from kernovad.automation.programs import SCHEDULE_LANE
from kernovad.automation.registry import FiringContext, Registry
from kernovad.automation.reports import JOB, failure_report, report_of
from kernovad.automation.rules import Stored
from kernovad.engine import Run, RunOptions, emit_event, failures, holds, runs
from kernovad.events.catalog import is_reserved
from kernovad.kinds.ask import ASK
from kernovad.store import Tx, load
from kernovad.store.store import STORAGE_FAULTS

log = logging.getLogger(__name__)

_FAILURES_BEFORE_BACKOFF = 5
_MAX_BACKOFF_MS = 3_600_000


RuleHook = Callable[[Tx, Stored[Any], Run], object]


class RuleDispatcher:
    def __init__(
        self,
        registry: Registry,
        deliver: Callable[[Tx, Run, str | None, str], object],
        notify_owner: Callable[[Tx, str, str | None, str], object],
    ) -> None:
        """`deliver` sends a completed run's answer: it takes the run, an address and the text.

        `notify_owner` reports a job that has no run: it takes the owner, the thread that asked and the text.
        """
        self._notify_owner = notify_owner
        self._registry = registry
        self._deliver_answer = deliver

    def fire(
        self,
        tx: Tx,
        rule: Stored[Any],
        cause: Cause,
        *,
        target: Target | None = None,
        event: Event | None = None,
        follows: Run | None = None,
    ) -> str | None:
        """Start the rule's run. If that fails, the history says why, and the transaction goes on."""
        start = functools.partial(self._start, tx, rule, cause, target or rule.spec.target, event, follows)
        try:
            try:
                with tx.savepoint():
                    return start(None)
            except ChainLimit as limit:
                with tx.savepoint():
                    return start(failure_of(limit))
        except STORAGE_FAULTS:
            raise
        except KernovaError as error:
            failure = failure_of(error)
        except Exception:
            log.exception("The %s `%s` cannot start its run", rule.kind, rule.spec.name)
            failure = failure_of(
                InternalError("The daemon met an unexpected error. Its log has the details.")
            )
        previous = history.last(tx, rule.id)
        self.skip(tx, rule, cause, "error", event, failure)
        if rule.spec.target.kind == JOB and not (previous and previous.outcome == "error"):
            self._report_unstarted(tx, rule)
        return None

    def _report_unstarted(self, tx: Tx, job: Stored[Any]) -> None:
        """Its goal gets through although, say, its agent is gone. No other agent may take it: its policies differ."""
        self._notify_owner(tx, _owner(tx, job, None), job.spec.target.input["threadId"], failure_report(job))
        if not job.spec.cron:
            rules.SCHEDULES.catalog.remove(tx, job.spec.app, job.spec.name, only_there=True)

    def skip(
        self,
        tx: Tx,
        rule: Stored[Any],
        cause: Cause,
        reason: FiringOutcome,
        event: Event | None = None,
        error: Failure | None = None,
        held_run: str | None = None,
    ) -> None:
        history.record(tx, rule.id, cause, reason, held_run, error)
        # A trigger on `*` would otherwise fire on its own skips for ever.
        if rule.is_built_in or (event and event.type.startswith("trigger.")):
            return
        events.append(
            tx,
            f"{rule.kind}.skipped",
            _event_data(rule, cause) | {"reason": reason, "error": error},
            owner=_owner(tx, rule, event),
            run_id=event.run_id if event else None,
            caused_by=cause.event_seq,
        )

    def _start(
        self,
        tx: Tx,
        rule: Stored[Any],
        cause: Cause,
        target: Target,
        event: Event | None,
        follows: Run | None,
        limit: Failure | None,
    ) -> str:
        """`limit` is the one that its chain has reached, in which case the run is stored and held."""
        if target.kind not in self._registry.starters:
            raise NotFound(f"This daemon cannot start a run of the kind `{target.kind}`.")
        spec, run_id, owner = rule.spec, new_id("run"), _owner(tx, rule, event)
        fired, data = None, _event_data(rule, cause)
        if limit is None:
            fired = events.append(
                tx, f"{rule.kind}.fired", data, owner=owner, run_id=run_id, caused_by=cause.event_seq
            )
        exposed, from_model = rules.origin_of(tx, rule.id)
        options = RunOptions(
            run_id=run_id,
            name=target.input["handler"] if target.kind == "task" else spec.name,
            owner=owner,
            app=spec.app,
            priority=spec.priority,
            lane=SCHEDULE_LANE if rule.is_built_in else None,
            background=True,
            caused_by=cause.event_seq or fired,
            follows=follows,
            exposed=exposed,
            from_model=from_model,
            breadth=_breadth(tx, event, follows),
            is_held=limit is not None,
        )
        run_id = self._registry.starters[target.kind](
            tx, target, FiringContext(rule.kind, spec.name, event), options
        )
        if limit:
            holds.hold_at_chain_limit(tx, run_id)
            self.skip(tx, rule, cause, "chain_limit", event, limit, run_id)
        else:
            history.record(tx, rule.id, cause, "fired", run_id)
        return run_id

    def run_ended(self, hooks: Mapping[str, RuleHook], tx: Tx, run: Run) -> None:
        """If a rule started this run, deliver its answer, and call the hook for that kind of rule."""
        if run.caused_by is None or run.parent_id or not (id := history.set_open(tx, run.id, False)):
            return
        rule = rules.by_id(tx, id)
        if rule.next_at and rule.last_run and rule.last_run != run.id:
            # A schedule's latest run says whether it works, so only that one is listed as failed.
            failures.dismiss(tx, rule.last_run)
        rules.update(tx, rule, last_run=run.id)
        is_job = rule.spec.target.kind == JOB
        if (rule.spec.deliver_to or is_job) and (text := report_of(tx, rule, run)):
            self._deliver(tx, rule, run, text)
        hooks[rule.kind](tx, rule, run)
        if is_job and rule.next_at is None:
            rules.SCHEDULES.catalog.remove(tx, rule.spec.app, rule.spec.name, only_there=True)

    def _deliver(self, tx: Tx, rule: Stored[Any], run: Run, text: str) -> None:
        try:
            with tx.savepoint():
                self._deliver_answer(tx, run, rule.spec.deliver_to, text)
        except KernovaError as error:
            data = {"name": rule.spec.name, "address": rule.spec.deliver_to, "error": failure_of(error)}
            emit_event(tx, run, f"{rule.kind}.undelivered", data)


def run_retried(tx: Tx, run: Run) -> None:
    history.set_open(tx, run.id, True)


def is_backing_off(rule: Stored[Any], now: int) -> bool:
    """A backoff that would last longer than any can was begun before the clock was set back, and is over."""
    return rule.held_until is not None and now < rule.held_until <= now + _MAX_BACKOFF_MS


def update_backoff(tx: Tx, rule: Stored[Any], run: Run, period_ms: int) -> None:
    """Back a recurring rule off while its runs keep failing, and let it go again when one succeeds."""
    data = {"name": rule.spec.name, "app": rule.spec.app}
    if run.status == "completed" and rule.failures:
        rules.update(tx, rule, failures=0, held_until=None)
        if rule.held_until:
            emit_event(tx, run, f"{rule.kind}.recovered", data)
    elif run.status == "failed":
        count = rule.failures + 1
        rules.update(tx, rule, failures=count)
        if count >= _FAILURES_BEFORE_BACKOFF:
            doublings = min(count - _FAILURES_BEFORE_BACKOFF + 1, 32)
            until = tx.now + min(period_ms * 2**doublings, _MAX_BACKOFF_MS)
            rules.update(tx, rule, held_until=until)
            details = {"failures": count, "until": clock.moment(until), "error": load(run.error)}
            emit_event(tx, run, f"{rule.kind}.backoff", data | details)


def _breadth(tx: Tx, event: Event | None, follows: Run | None) -> Literal["counted", "free", "new_chain"]:
    """Users' code may publish any number of events. Under an agent, their runs still share its chain's budget."""
    if event is None or follows is None or is_reserved(event.type):
        return "counted"
    return "free" if any(run.kind == ASK.kind for run in runs.lineage(tx, follows)) else "new_chain"


def _owner(tx: Tx, rule: Stored[Any], event: Event | None) -> str:
    """A run that is shown an owner's event belongs to that owner."""
    owner = (event.owner if event else None) or rule.spec.owner or DEFAULT
    ensure_owner(tx, owner)
    return owner


def _event_data(rule: Stored[Any], cause: Cause) -> dict[str, Any]:
    data = {"name": rule.spec.name, "app": rule.spec.app}
    if cause.due_at is not None:
        data |= {"dueAt": clock.moment(cause.due_at), "missed": cause.missed}
    return data
