"""Everything that happens in the transaction that ends a run, or retries one, in order."""

from functools import partial

from kernovad.approvals import table as approvals
from kernovad.approvals.at_most_once import ask_again
from kernovad.automation import dispatcher
from kernovad.automation.rules import SCHEDULES, TRIGGERS, WATCHERS
from kernovad.channels.answers import Answers
from kernovad.config import Settings
from kernovad.daemon.wiring.automation import Rules
from kernovad.engine import failures, holds
from kernovad.engine.finalizer import Finalizer, RunHooks
from kernovad.handlers import replay
from kernovad.processes.process_host import release_host
from kernovad.processes.results import ProcessResults
from kernovad.server.scratch_threads import drop_scratch_thread
from kernovad.threads import lock
from kernovad.threads.history import History
from kernovad.threads.steering import end_steered_runs
from kernovad.workflows import marks


def run_hooks(
    finalizer: Finalizer, history: History, rules: Rules, answers: Answers, settings: Settings
) -> RunHooks:
    by_kind_of_rule: dict[str, dispatcher.RuleHook] = {
        SCHEDULES.kind: rules.schedules.run_ended,
        TRIGGERS.kind: rules.triggers.run_ended,
        WATCHERS.kind: rules.watchers.run_ended,
    }
    return RunHooks(
        on_end=[
            approvals.cancel_pending,
            # The next two act on a thread that already holds this turn.
            history.end_turn,
            partial(end_steered_runs, finalizer),
            drop_scratch_thread,
            partial(rules.dispatcher.run_ended, by_kind_of_rule),
            release_host,
            ProcessResults(settings).deliver,
            answers.run_ended,
            holds.run_ended,
            failures.run_ended,
        ],
        on_retry=[
            approvals.reopen_cancelled,
            ask_again,
            failures.run_retried,
            lambda tx, run: replay.forget_failed_steps(tx, run.id),
            history.reopen_turn,
            lock.requeue,
            dispatcher.run_retried,
            marks.undo_failure,
        ],
    )
