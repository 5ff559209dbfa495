"""Calling the handler of a task, a schedule or a step, with its retries and its unknown outcomes."""

from typing import Any

from kernova_client.errors import KernovaError, OutcomeUnknown
from kernovad import approvals
from kernovad.approvals.at_most_once import Unapproved, UnknownOutcome
from kernovad.automation.programs import (
    CALL,
    FIRST_KEY,
    HANDLER_CALL,
    SCHEDULED,
    Job,
    run_scheduled,
    run_step,
    run_task,
)
from kernovad.automation.queue import Queue
from kernovad.config import Settings
from kernovad.engine import Effect, Engine, Retry, Run, StepCall, backoff_ms, emit_event
from kernovad.handlers import Handler, Invocation, Invoker, Outcome, may_retry
from kernovad.kinds import preview
from kernovad.kinds.step import STEP
from kernovad.kinds.task import TASK
from kernovad.store import Tx


class JobSteps:
    def __init__(
        self,
        engine: Engine,
        invoker: Invoker,
        queue: Queue,
        settings: Settings,
        request_approval: approvals.Requester,
    ) -> None:
        self._request_approval = request_approval
        self._finalizer = engine.finalizer
        self._invoker = invoker
        self._queue = queue
        self._settings = settings
        engine.bind_program(TASK, run_task)
        engine.bind_program(SCHEDULED, run_scheduled)
        engine.bind_program(STEP, run_step)
        engine.bind(CALL, self._call)
        HANDLER_CALL.bind(engine, request_approval=self._ask_about_unknown, settle=_settle)

    async def _call(self, call: StepCall, job: Job) -> Effect[Any]:
        options = job.options or await self._queue.options(call, job.name)
        invocation = Invocation(
            handler=Handler.of(call.run.app, job.kind, call.run.id if job.kind == STEP.kind else job.name),
            input=job.payload,
            idempotent=options.idempotent,
            timeout_ms=options.timeout_ms,
            last_attempt=job.max_retries + 1,
            scope=f"{call.run.id}#{FIRST_KEY}",
        )
        try:
            output = await self._invoker.invoke(call, invocation)
        except KernovaError as error:
            if job.options or call.attempt > job.max_retries or not may_retry(error):
                raise
            raise self._retry(call, job, error) from None

        # The call is the program's last step, so the run ends in the same commit, and saves an fsync.
        def finish(tx: Tx) -> Any:
            self._finalizer.complete(tx, call.run, output)
            return output

        return finish

    def _retry(self, call: StepCall, job: Job, error: KernovaError) -> Retry:
        engine = self._settings.engine
        after_ms = backoff_ms(call.attempt, engine.task_backoff_ms, engine.task_max_backoff_ms)
        failure = {"code": error.code, "message": preview(error.message)}
        data = {"name": job.name, "attempt": call.attempt, "afterMs": after_ms, "error": failure}
        call.on_record(lambda tx: emit_event(tx, call.run, "task.retrying", data))
        return Retry(error, after_ms)

    def _ask_about_unknown(self, tx: Tx, run: Run, unknown: UnknownOutcome[Job]) -> str:
        job = unknown.args
        question = approvals.Question(
            step_key=unknown.key,
            tool=job.name,
            arguments={"payload": job.payload},
            reason=OutcomeUnknown.code,
            message=f"The {job.kind} `{job.name}` may or may not have taken effect. {unknown.cause} "
            "Approve to run it again.",
            timeout_ms=self._settings.approvals.timeout_ms,
        )
        return self._request_approval(tx, run, question)


def _settle(_tx: Tx, _run: Run, unapproved: Unapproved[Job], late: Outcome | None) -> Any:
    if late is None:
        raise OutcomeUnknown(
            f"Nobody knows whether the {unapproved.args.kind} took effect, and running it again was not "
            "approved. Retry the run to be asked again."
        )
    return late.unwrap()
