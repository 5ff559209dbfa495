"""Wait for a person's approval. They see the step's input and may edit it; the result is the step's output."""

from typing import Any

from msgspec import Struct

from kernova_client._wire import failure_of
from kernova_client.protocol.base import Input, Text, Timeout
from kernova_client.protocol.workflows import ApprovalDenied
from kernovad import approvals
from kernovad.engine import Effect, Step, StepCall
from kernovad.workflows.visit import NodeFailed, Reference, Services, StepType, Visit


class Config(Input):
    message: Text | None = None
    input: dict[str, Any] | Reference | None = None
    timeout_ms: Timeout | None = None


class Request(Struct, frozen=True):
    step: str
    message: str
    arguments: dict[str, Any]
    timeout_ms: int | None


REQUEST = Step("workflow.request_approval", Request, str)


async def perform(visit: Visit, config: Config) -> dict[str, Any]:
    key, shown = f"{visit.key}:request", visit.object_input(config.input)
    request = Request(visit.node.id, visit.text(config.message or ""), shown, config.timeout_ms)
    decision = await approvals.await_decision(visit.ctx, await visit.ctx.step(key, REQUEST, request))
    if decision.status != "approved":
        what = "expired before anyone answered" if decision.status == "expired" else "was denied"
        comment = f" The approver said: {decision.reason}" if decision.reason else ""
        raise NodeFailed(
            failure_of(ApprovalDenied(f"The approval {what}.{comment}", status=decision.status)), [key]
        )

    arguments = shown if decision.arguments is None else decision.arguments
    if config.input is not None or arguments != shown:
        visit.scope.previous = arguments
    return {"approved": True, "reason": decision.reason, "arguments": arguments}


def bind(services: Services) -> None:
    async def ask(call: StepCall, request: Request) -> Effect[str]:
        question = approvals.Question(
            step_key=call.key,
            tool=request.step,
            arguments=request.arguments,
            reason="requires_approval",
            message=request.message or f"The workflow `{call.run.name}` needs approval at `{request.step}`.",
            timeout_ms=request.timeout_ms or services.approval_timeout_ms,
        )
        return lambda tx: approvals.request(tx, call.run, question)

    services.engine.bind(REQUEST, ask)


TYPE = StepType(Config, perform, bind, sets_previous=False)
