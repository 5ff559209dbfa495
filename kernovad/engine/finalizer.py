"""Completing, failing, cancelling and retrying a run. Each happens in one transaction."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from kernova_client._wire import failure_of
from kernova_client.errors import Conflict, RunCancelled
from kernova_client.protocol.base import Failure
from kernova_client.protocol.runs import RunStatus
from kernovad.engine import runs, steps
from kernovad.engine.lifecycle import BACKGROUND, emit_event
from kernovad.engine.runs import Run
from kernovad.kinds import Program
from kernovad.kinds.send import SEND
from kernovad.kinds.step import STEP
from kernovad.kinds.task import TASK
from kernovad.kinds.workflow import WORKFLOW
from kernovad.redaction import redact_failure
from kernovad.store import Tx, dump, load

Hook = Callable[[Tx, Run], object]


class RunHooks(NamedTuple):
    """Called in order, in the transaction that ends a run or retries it. `wiring/hooks.py` names them all."""

    on_end: Sequence[Hook] = ()
    on_retry: Sequence[Hook] = ()


class Finalizer:
    def __init__(self) -> None:
        self.programs: dict[str, Program[Any, Any]] = {}
        self._hooks = RunHooks()

    def set_hooks(self, hooks: RunHooks) -> None:
        self._hooks = hooks

    def complete(self, tx: Tx, run: Run, output: object) -> None:
        described = self.programs[run.kind].describe_output(output)
        self._end(tx, run, "completed", described, output=dump(output))

    def fail(self, tx: Tx, run: Run, failure: Failure, step: str | None = None) -> None:
        failure = redact_failure(failure)
        if self._end(tx, run, "failed", {"error": failure}, error=dump(failure), step=step):
            for child in runs.children(tx, run.id):
                if child.parent_key:
                    self.cancel(tx, child)

    def cancel(self, tx: Tx, run: Run, *, keep_queued: bool = False) -> None:
        """Cancel a run and its descendants; with `keep_queued`, not the work that they have queued for later."""
        failure = failure_of(RunCancelled("The run was cancelled."))
        if self._end(tx, run, "cancelled", {}, error=dump(failure)):
            for child in runs.children(tx, run.id):
                if not (keep_queued and _is_queued(child)):
                    self.cancel(tx, child, keep_queued=keep_queued)

    def retry(self, tx: Tx, run: Run) -> None:
        """Requeue a run with its records, less the one whose failure ended it."""
        if run.status not in ("failed", "cancelled"):
            raise Conflict(f"Run {run.id} is {run.status}. Only a failed or cancelled run can be retried.")
        if (failure := load(run.error, Failure)) and failure.data.get("erased"):
            raise Conflict(f"Run {run.id} was erased with its thread, so it cannot be retried.")
        if run.failed_step:
            steps.forget(tx, run.id, run.failed_step)
        runs.reopen(tx, run)
        emit_event(tx, run, f"{self._family(run)}.retried", {"kind": run.kind, "name": run.name})
        for hook in self._hooks.on_retry:
            hook(tx, run)
        for child in runs.children(tx, run.id):
            if child.parent_key and child.status in ("failed", "cancelled"):
                self._retry_if_awaited(tx, run, child, child.parent_key)

    def _retry_if_awaited(self, tx: Tx, parent: Run, child: Run, key: str) -> None:
        if key == parent.failed_step:
            reopened = steps.Record(key, f"child {child.kind}", "started", 1, tx.now, note=dump(child.id))
            steps.save(tx, parent.id, reopened)
        record = steps.get(tx, parent.id, key)
        if record and record.status == "started":
            self.retry(tx, child)

    def _end(
        self,
        tx: Tx,
        run: Run,
        status: RunStatus,
        described: dict[str, Any],
        *,
        output: str | None = None,
        error: str | None = None,
        step: str | None = None,
    ) -> bool:
        ended = runs.end(tx, run, status, output, error, step)
        if ended is None:
            return False
        data = {"kind": run.kind, "name": run.name, "usage": load(ended.usage), **described}
        emit_event(tx, run, f"{self._family(run)}.{status}", data)
        # A child that is cancelled along with its parent leaves the parent's step open, for a retry.
        if (
            run.parent_id
            and run.parent_key
            and (not error or runs.require(tx, run.parent_id).ended_at is None)
        ):
            steps.settle(tx, run.parent_id, run.parent_key, f"child {run.kind}", output, error)
            runs.wake(tx, run.parent_id)
        elif run.parent_id and not run.parent_key and run.kind != STEP.kind:
            # The code that started it may have been suspended until now.
            runs.wake(tx, run.parent_id)
        for hook in self._hooks.on_end:
            hook(tx, ended)
        tx.notify(runs.ENDED, ended)
        return True

    def _family(self, run: Run) -> str:
        program = self.programs.get(run.kind)
        return program.event if program else "run"


def _is_queued(child: Run) -> bool:
    is_for_later = child.kind in (TASK.kind, SEND.kind, WORKFLOW.kind) or child.lane == BACKGROUND
    return is_for_later and child.parent_key is None
