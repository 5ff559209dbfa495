"""The program of a plan: ask the planner for drafts until one is valid, and then run its steps."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from kernova_client._wire import failure_of
from kernova_client.protocol.base import Text
from kernova_client.protocol.plans import InvalidPlan
from kernovad.engine import Context, Step, StepFailed
from kernovad.kinds.workflow import PlanInput
from kernovad.models import ModelReply
from kernovad.workflows.parser import parse
from kernovad.workflows.programs import interpret
from kernovad.workflows.visit import Node, Scope


class Planned(Struct):
    description: Text
    agent: str | None = None


class _Draft(Struct):
    steps: list[Planned | Text]


class Drafting(Struct, frozen=True):
    plan: PlanInput
    rejected: list[tuple[str, str]]
    """The earlier drafts, each with what was wrong with it."""


DRAFT = Step("plan.draft", Drafting, ModelReply)


async def run_plan(ctx: Context, plan: PlanInput) -> str:
    planned = await _draft(ctx, plan)
    scope = Scope({"goal": plan.goal, "steps": [step.description for step in planned]}, None)
    await interpret(ctx, nodes_of(plan, planned), scope)
    return str(scope.previous or "")


async def _draft(ctx: Context, plan: PlanInput) -> list[Planned]:
    rejected: list[tuple[str, str]] = []
    while True:
        key = f"draft {len(rejected)}"
        text = (await ctx.step(key, DRAFT, Drafting(plan, rejected))).message.content
        try:
            return read_draft(plan, text)
        except ValueError as fault:
            rejected.append((text, str(fault)))
        if len(rejected) == plan.max_attempts:
            message = f"The model wrote no usable plan. {rejected[-1][1]} Try another, with planning.model."
            raise StepFailed(key, failure_of(InvalidPlan(message)))


def read_draft(plan: PlanInput, text: str) -> list[Planned]:
    """Parse a draft, or raise a `ValueError` that tells the model what to fix. A long plan is refused, not cut."""
    start, end = text.find("{"), text.rfind("}")
    try:
        if 0 <= text.find("[") < (start if start >= 0 else len(text)):
            steps = msgspec.json.decode(text[text.find("[") : text.rfind("]") + 1], type=list[Planned | Text])
        else:
            steps = msgspec.json.decode(text[start : end + 1], type=_Draft).steps
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"The reply is not a plan in JSON: {error}.") from None
    if not 1 <= len(steps) <= plan.max_steps:
        raise ValueError(f"The plan has {len(steps)} steps, and must have from 1 to {plan.max_steps}.")

    names = [name for _, name in plan.agents]
    planned = [Planned(step) if isinstance(step, str) else step for step in steps]
    return [Planned(step.description, step.agent if step.agent in names else names[0]) for step in planned]


def nodes_of(plan: PlanInput, planned: Sequence[Planned]) -> list[Node]:
    apps = {name: app for app, name in plan.agents}
    return parse(
        [
            {
                "id": str(number),
                "type": "agent",
                "config": {
                    "agentId": step.agent,
                    "app": apps[str(step.agent)],
                    "goal": _goal(number, len(planned)),
                    "model": msgspec.to_builtins(plan.model),
                },
                "onFailure": plan.on_failure,
            }
            for number, step in enumerate(planned, 1)
        ]
    )


def _goal(number: int, count: int) -> str:
    """The caller's and the model's text are inserted through references, so braces in them are not expanded."""
    lines = ["You are carrying out a plan, whose goal is: {{input.goal}}"]
    for earlier in range(1, number):
        lines.append(
            f"Step {earlier}: {{{{input.steps.{earlier - 1}}}}}\n"
            f"It {{{{steps.{earlier}.status}}}}: {{{{steps.{earlier}.output}}}}{{{{steps.{earlier}.error.message?}}}}"
        )
    lines.append(
        f"Now do step {number} of {count}, and only that, then report its result: {{{{input.steps.{number - 1}}}}}"
    )
    return "\n\n".join(lines)
