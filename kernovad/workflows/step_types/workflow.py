"""Run another workflow, and wait for its output."""

from typing import Any

from msgspec import structs

from kernova_client.protocol.base import Failure, Input, Timeout, Value
from kernovad.engine import Effect, Step, StepCall, StepFailed
from kernovad.kinds.workflow import WORKFLOW, WorkflowInput
from kernovad.store import Tx
from kernovad.workflows.catalog import input_for, look_up
from kernovad.workflows.visit import Fixed, Reference, Services, StepType, Visit


class Config(Input):
    workflow_id: Fixed
    input: dict[str, Any] | Reference | None = None
    timeout_ms: Timeout | None = None


class Found(Value):
    app: str
    blank: WorkflowInput


FIND = Step("workflow.find_workflow", str, Found)


async def perform(visit: Visit, config: Config) -> Any:
    input = visit.object_input(config.input)
    found = await visit.ctx.step(f"{visit.key}:find", FIND, config.workflow_id)
    inner = structs.replace(found.blank, input=input)
    try:
        return await visit.ctx.child(
            visit.key, WORKFLOW, inner, inner.workflow, app=found.app, timeout_ms=config.timeout_ms
        )
    except StepFailed as failed:
        # The error names a step of the other workflow, but this run's error must name one of its own.
        data = {key: value for key, value in failed.failure.data.items() if key != "step"}
        raise StepFailed(failed.key, Failure(failed.failure.code, failed.failure.message, data)) from None


async def _find(call: StepCall, id: str) -> Effect[Found]:
    def find(tx: Tx) -> Found:
        workflow = look_up(tx, call.run.app, id)
        return Found(workflow.app, input_for(tx, workflow, {}))

    return find


def bind(services: Services) -> None:
    services.engine.bind(FIND, _find)


TYPE = StepType(Config, perform, bind)
