"""Plans and workflows."""

import asyncio
from collections.abc import Mapping
from typing import Any, Self, TypedDict, Unpack

from kernova_client._app.asking import Asking
from kernova_client._functions import to_json
from kernova_client._wire import build
from kernova_client.errors import InvalidParams
from kernova_client.protocol import plans, workflows
from kernova_client.protocol.base import Priority
from kernova_client.protocol.plans import IntentResult, PlanData
from kernova_client.protocol.workflows import WorkflowInstance
from kernova_client.providers import Model, model_reference
from kernova_client.workflows import WorkflowDefinition, define


class StartOptions(TypedDict, total=False):
    owner: str | None
    app: str | None
    priority: Priority
    timeout_ms: int | None
    run_id: str | None
    key: str | None


class PlanOptions(StartOptions, total=False):
    max_steps: int | None
    agent: str | None
    model: Model | None


class Orchestrating(Asking):
    async def plan(self, goal: str, **options: Unpack[PlanOptions]) -> IntentResult[PlanData]:
        """Have a model break a goal into steps, by default at most ten, and have agents run them in order.

        A plan that fails gives `success=False`. Cancelling this call cancels the run.
        """
        fields = {**options, "model": model_reference(self, options.get("model"))}
        await self.ready()
        plan = self._keyed(plans.PLAN, build(plans.Plan, goal=goal, **fields))
        try:
            return await self._link.send(plans.PLAN, plan)
        except asyncio.CancelledError:
            self._cancel_run(str(plan.run_id))
            raise

    def workflow(self, definition: WorkflowDefinition | Mapping[str, Any]) -> Self:
        """Define a workflow: one made by the helper `workflow()`, or a dictionary with `id` and `steps`."""
        if not isinstance(definition, WorkflowDefinition | Mapping):
            raise InvalidParams(f"{definition!r} is not a workflow. Make one with workflow(name, steps).")
        define(self, definition if isinstance(definition, Mapping) else vars(definition))
        return self

    async def run_workflow(
        self, id: str, input: object = None, **options: Unpack[StartOptions]
    ) -> WorkflowInstance:
        """Run a workflow, and wait for its end, through delays, approvals and restarts.

        One that fails gives the status `failed`. It may last days, so giving up the wait does not cancel it.
        """
        fields = {} if input is None else to_json(input)
        return await self._call(workflows.RUN, build(workflows.RunWorkflow, id=id, input=fields, **options))
