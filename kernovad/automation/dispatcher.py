"""Starting a rule's run, or recording why not; and what follows when that run ends."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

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
from kernovad.automation.rules import Stored
from kernovad.engine import Run, RunOptions, emit_event
from kernovad.kinds.ask import ASK
from kernovad.store import Tx, dump, load
from kernovad.store.store import STORAGE_FAULTS

log = logging.getLogger(__name__)

_FAILURES_BEFORE_BACKOFF = 5
_MAX_BACKOFF_MS = 3_600_000


RuleHook = Callable[[Tx, Stored[Any], Run], object]


class RuleDispatcher:
    def __init__(self, registry: Registry, deliver: Callable[[Tx, Run, str, str], object]) -> None:
        """`deliver` sends a completed run's answer: it takes the run, an address and the text."""
        self._registry = registry
        self._send_answer = deliver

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
        try:
            with tx.savepoint():
                return self._start(tx, rule, cause, target or rule.spec.target, event, follows)
        except STORAGE_FAULTS:
            raise
        except KernovaError as error:
            failure = failure_of(error)
        except Exception:
            log.exception("The %s `%s` cannot start its run", rule.kind, rule.spec.name)
            failure = failure_of(
                InternalError("The daemon met an unexpected error. Its log has the details.")
            )
        self.skip(
            tx, rule, cause, "chain_limit" if failure.code == ChainLimit.code else "error", event, failure
        )
        return None

    def skip(
        self,
        tx: Tx,
        rule: Stored[Any],
        cause: Cause,
        reason: FiringOutcome,
        event: Event | None = None,
        error: Failure | None = None,
    ) -> None:
        history.record(tx, rule.id, cause, reason, error=error)
        # A trigger on `*` would answer its own skips for ever.
        if rule.is_built_in or (event and event.type.startswith("trigger.")):
            return
        events.append(
            tx,
            f"{rule.kind}.skipped",
            _described(rule, cause) | {"reason": reason, "error": error},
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
    ) -> str:
        if target.kind not in self._registry.starters:
            raise NotFound(f"This daemon cannot start a run of the kind `{target.kind}`.")
        spec, run_id, owner = rule.spec, new_id("run"), _owner(tx, rule, event)
        fired = events.append(
            tx,
            f"{rule.kind}.fired",
            _described(rule, cause),
            owner=owner,
            run_id=run_id,
            caused_by=cause.event_seq,
        )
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
        )
        run_id = self._registry.starters[target.kind](
            tx, target, FiringContext(rule.kind, spec.name, event), options
        )
        history.record(tx, rule.id, cause, "fired", run_id)
        return run_id

    def run_ended(self, hooks: Mapping[str, RuleHook], tx: Tx, run: Run) -> None:
        """If a rule started this run, deliver its answer, and call the hook for that kind of rule."""
        if run.caused_by is None or run.parent_id or not (id := history.set_open(tx, run.id, False)):
            return
        rule = rules.by_id(tx, id)
        rules.update(tx, rule, last_run=run.id)
        if run.status == "completed" and rule.spec.deliver_to:
            self._deliver(tx, rule, run)
        hooks[rule.kind](tx, rule, run)

    def _deliver(self, tx: Tx, rule: Stored[Any], run: Run) -> None:
        output = load(run.output)
        answer = output["answer"] if run.kind == ASK.kind else output
        text = answer if isinstance(answer, str) else dump(answer)
        if answer is None or not text.strip():
            return
        try:
            with tx.savepoint():
                self._send_answer(tx, run, rule.spec.deliver_to, text)
        except KernovaError as error:
            data = {"name": rule.spec.name, "address": rule.spec.deliver_to, "error": failure_of(error)}
            emit_event(tx, run, f"{rule.kind}.undelivered", data)


def run_retried(tx: Tx, run: Run) -> None:
    history.set_open(tx, run.id, True)


def pace(tx: Tx, rule: Stored[Any], run: Run, period_ms: int) -> None:
    """Back a recurring rule off while its runs keep failing, and let it go again when one succeeds."""
    data = {"name": rule.spec.name, "app": rule.spec.app}
    if run.status == "completed" and rule.failures:
        rules.update(tx, rule, failures=0, held_until=None)
        if rule.held_until:
            emit_event(tx, run, f"{rule.kind}.recovered", data)
    elif run.status == "failed":
        failures = rule.failures + 1
        rules.update(tx, rule, failures=failures)
        if failures >= _FAILURES_BEFORE_BACKOFF:
            doublings = min(failures - _FAILURES_BEFORE_BACKOFF + 1, 32)
            until = tx.now + min(period_ms * 2**doublings, _MAX_BACKOFF_MS)
            rules.update(tx, rule, held_until=until)
            news = {"failures": failures, "until": clock.moment(until), "error": load(run.error)}
            emit_event(tx, run, f"{rule.kind}.backoff", data | news)


def _owner(tx: Tx, rule: Stored[Any], event: Event | None) -> str:
    """A run that is shown an owner's event belongs to that owner."""
    owner = (event.owner if event else None) or rule.spec.owner or DEFAULT
    ensure_owner(tx, owner)
    return owner


def _described(rule: Stored[Any], cause: Cause) -> dict[str, Any]:
    data = {"name": rule.spec.name, "app": rule.spec.app}
    if cause.due_at is not None:
        data |= {"dueAt": clock.moment(cause.due_at), "missed": cause.missed}
    return data
