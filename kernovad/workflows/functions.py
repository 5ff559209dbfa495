"""Workflows that are a function in a client. The daemon's part is one step, which invokes it until it returns."""

from typing import Any, cast

import msgspec

from kernova_client.errors import HandlerFailed
from kernova_client.protocol.base import Failure, Value
from kernova_client.protocol.durable import WORKFLOW_KIND
from kernova_client.protocol.workflows import StepResult, StepStatus, Workflow
from kernovad import clock
from kernovad.engine import Effect, Engine, Run, Step, StepCall, runs
from kernovad.handlers import Fit, Handler, Invocation, Invoker, waits
from kernovad.kinds.workflow import WorkflowInput
from kernovad.store import Reader, Tx, load

CALL_FUNCTION: Step[WorkflowInput, Any] = Step("workflow.function", WorkflowInput, cast(Any, Any))


class _Returned(Value):
    output: Any


def bind(engine: Engine, invoker: Invoker) -> None:
    async def call_function(call: StepCall, started: WorkflowInput) -> Effect[Any]:
        def fit(own: Workflow) -> Fit:
            return Fit.MADE_FOR if own.code == started.code else Fit.ACCEPTS if own.code else Fit.REFUSES

        invocation = Invocation(
            handler=Handler(call.run.app, WORKFLOW_KIND, started.workflow),
            input=started.input,
            idempotent=True,
            is_replayed=True,
            fit=fit,
        )
        try:
            output = msgspec.convert(await invoker.invoke(call, invocation), _Returned).output
        except msgspec.ValidationError as error:
            raise HandlerFailed(
                f"The workflow's function gave a result of the wrong shape: {error}."
            ) from None

        def record(_tx: Tx) -> Any:
            # The run ends in the same commit, and saves an fsync.
            call.on_record(lambda tx: engine.finalizer.complete(tx, call.run, output))
            return output

        return record

    engine.bind(CALL_FUNCTION, call_function)


def steps_so_far(db: Reader, run: Run) -> list[StepResult]:
    """The function's child runs and its waits, in the order in which they began."""
    results = []
    for child in sorted(runs.children(db, run.id), key=lambda each: each.seq):
        status: StepStatus = "running" if child.status == "waiting" else child.status
        results.append(
            StepResult(
                id=child.name,
                name=child.name,
                type=child.kind,
                status=status,
                output=load(child.output),
                error=load(child.error, Failure),
                attempts=1,
                run_id=child.id,
                started_at=clock.moment(child.created_at),
                ended_at=clock.optional_moment(child.ended_at),
            )
        )
    unfinished: StepStatus = "running" if run.ended_at is None else "cancelled"
    for record in waits.of_run(db, run.id):
        kind, name = waits.kind_and_name(record.key)
        results.append(
            StepResult(
                id=name,
                name=name,
                type=kind,
                status="completed" if record.status == "completed" else unfinished,
                output=load(record.result),
                attempts=1,
                started_at=clock.moment(record.started_at),
                ended_at=clock.optional_moment(record.ended_at),
            )
        )
    return sorted(results, key=lambda each: (each.started_at, each.ended_at is None, each.ended_at))
