"""The bodies of the steps in `programs`."""

from typing import Any

from kernova_client._wire import exception_of
from kernova_client.errors import KernovaError, OutcomeUnknown
from kernovad import approvals
from kernovad.automation.programs import (
    CALL,
    QUESTION,
    SCHEDULED,
    SETTLE,
    Doubt,
    Job,
    run_scheduled,
    run_task,
)
from kernovad.automation.queue import Queue
from kernovad.config import Settings
from kernovad.engine import Effect, Engine, Retry, StepCall, announce, backoff_ms
from kernovad.handlers import Handler, Invocation, Invoker, Outcome, late_outcome
from kernovad.kinds import preview
from kernovad.kinds.task import TASK
from kernovad.store import Tx


class JobSteps:
    def __init__(self, engine: Engine, invoker: Invoker, queue: Queue, settings: Settings) -> None:
        self._endings = engine.endings
        self._invoker = invoker
        self._queue = queue
        self._settings = settings
        engine.bind_program(TASK, run_task)
        engine.bind_program(SCHEDULED, run_scheduled)
        engine.bind(CALL, self._call)
        engine.bind(QUESTION, self._question)
        engine.bind(SETTLE, self._settle)

    async def _call(self, call: StepCall, job: Job) -> Effect[Any]:
        terms = job.schedule or await self._queue.terms(call, job.name)
        invocation = Invocation(
            handler=Handler.of(call.run.app, job.kind, job.name),
            input=job.payload,
            idempotent=terms.idempotent,
            timeout_ms=terms.timeout_ms,
            last_attempt=job.max_retries + 1,
        )
        try:
            output = await self._invoker.invoke(call, invocation)
        except OutcomeUnknown:
            raise
        except KernovaError as error:
            if job.schedule or call.attempt > job.max_retries:
                raise
            raise self._retry(call, job, error) from None

        # The call is the program's last step, so the run ends in the same commit, and saves an fsync.
        def finish(tx: Tx) -> Any:
            self._endings.complete(tx, call.run, output)
            return output

        return finish

    def _retry(self, call: StepCall, job: Job, error: KernovaError) -> Retry:
        engine = self._settings.engine
        after_ms = backoff_ms(call.attempt, engine.task_backoff_ms, engine.task_max_backoff_ms)
        failure = {"code": error.code, "message": preview(error.message)}
        data = {"name": job.name, "attempt": call.attempt, "afterMs": after_ms, "error": failure}
        call.on_record(lambda tx: announce(tx, call.run, "task.retrying", data))
        return Retry(error, after_ms)

    async def _question(self, call: StepCall, doubt: Doubt) -> Effect[str | None]:
        job = doubt.job
        question = approvals.Question(
            step_key=doubt.key,
            tool=job.name,
            arguments={"payload": job.payload},
            reason=OutcomeUnknown.code,
            message=f"The {job.kind} `{job.name}` may or may not have taken effect. {doubt.cause} "
            "Approve to run it again.",
            timeout_ms=self._settings.approvals.timeout_ms,
        )
        return lambda tx: None if _late(tx, call, doubt) else approvals.request(tx, call.run, question)

    async def _settle(self, call: StepCall, doubt: Doubt) -> Effect[Any]:
        def settle(tx: Tx) -> Any:
            late = _late(tx, call, doubt)
            if late is None:
                raise OutcomeUnknown(
                    f"Nobody knows whether the {doubt.job.kind} took effect, and running it again was not "
                    "approved. If it should run, start it afresh."
                )
            if late.error:
                raise exception_of(late.error)
            return late.output

        return settle


def _late(tx: Tx, call: StepCall, doubt: Doubt) -> Outcome | None:
    late = late_outcome(tx, call.run.id, doubt.key)
    return late if late and not late.interrupted else None
