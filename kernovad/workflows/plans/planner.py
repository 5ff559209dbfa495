"""Starts a plan, and writes the planner's prompt."""

from typing import Any

from msgspec import structs

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.messages import Message
from kernova_client.protocol.plans import Plan
from kernovad.agents import AGENTS, route
from kernovad.agents.middleware.side_calls import SideCalls
from kernovad.config.agents import PlanningSettings
from kernovad.engine import Effect, Engine, Run, RunOptions, StepCall, start
from kernovad.kinds import preview
from kernovad.kinds.workflow import PLAN, PlanInput
from kernovad.models import ModelReply, ModelRequest, Models
from kernovad.store import Reader, Tx
from kernovad.tools import Toolbox
from kernovad.workflows.plans.programs import DRAFT, Drafting, run_plan

_INSTRUCTIONS = """Break the user's goal into a plan of at most {max_steps} steps. Use as few as will do.
The steps run in order. Each is done by an agent that sees the goal and the results of the earlier steps.
Write each step as one instruction. Reply with JSON alone, in this form:
{{"steps": [{{"description": "what to do"{agent}}}]}}"""


class Planner:
    def __init__(
        self, db: Reader, models: Models, side_calls: SideCalls, toolbox: Toolbox, settings: PlanningSettings
    ) -> None:
        self._side_calls = side_calls
        self._db = db
        self._models = models
        self._toolbox = toolbox
        self._settings = settings

    def bind(self, engine: Engine) -> None:
        engine.bind_program(PLAN, run_plan)
        engine.bind(DRAFT, self._draft)

    def start(self, tx: Tx, plan: Plan, options: RunOptions) -> str:
        lead = route(
            tx,
            goal=plan.goal,
            name=plan.agent,
            app=options.app,
            only_there=plan.app is not None,
            owner=options.owner,
            thread_id=None,
        )
        others = (
            [] if plan.agent else [each.name for each in AGENTS.all(tx, lead.app) if each.name != lead.name]
        )
        input = PlanInput(
            goal=plan.goal,
            max_steps=plan.max_steps or self._settings.max_steps,
            agents=[(lead.app, name) for name in (lead.name, *others)],
            model=plan.model,
            max_attempts=self._settings.max_attempts,
            on_failure=self._settings.on_failure,
        )
        options = structs.replace(options, name=lead.name, app=lead.app, timeout_ms=plan.timeout_ms)
        return start(tx, PLAN, input, options)

    async def _draft(self, call: StepCall, drafting: Drafting) -> Effect[ModelReply]:
        plan, settings = drafting.plan, self._settings
        agents = [
            route(
                self._db, goal="", name=name, app=app, only_there=True, owner=call.run.owner, thread_id=None
            )
            for app, name in plan.agents
        ]
        choice = ', "agent": "who does it"' if len(agents) > 1 else ""
        sections = [
            _INSTRUCTIONS.format(max_steps=plan.max_steps, agent=choice),
            *[await self._describe_agent(call.run, agent) for agent in agents],
            settings.instructions,
        ]
        messages = [Message("system", "\n\n".join(filter(None, sections))), Message("user", plan.goal)]
        for draft, fault in drafting.rejected:
            messages += [
                Message("assistant", draft or "…"),
                Message("user", f"{fault} Write the plan again."),
            ]
        request = ModelRequest(
            model=self._models.choose(plan.model, settings.model, agents[0].model, app=call.run.app),
            messages=messages,
            temperature=settings.temperature,
            response_schema=_schema(plan),
        )
        return await self._side_calls.complete("plan", call, request, agents[0])

    async def _describe_agent(self, run: Run, agent: Agent) -> str:
        await self._toolbox.ready(agent.tools)
        tools = ", ".join(tool.name for tool in self._toolbox.offer(self._db, run, agent.tools))
        about = preview(agent.description or agent.instructions)
        return f"The agent `{agent.name}`: {about}\nIts tools: {tools or 'none'}."


def _schema(plan: PlanInput) -> dict[str, Any]:
    fields: dict[str, Any] = {"description": {"type": "string"}}
    if len(plan.agents) > 1:
        fields["agent"] = {"type": "string", "enum": [name for _, name in plan.agents]}
    steps = {"type": "array", "items": _object(fields), "minItems": 1, "maxItems": plan.max_steps}
    return _object({"steps": steps})


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
