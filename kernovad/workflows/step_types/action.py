"""Call the tool with this name or, if there is none, the task handler."""

from typing import Any, cast

from kernova_client.errors import NotFound
from kernova_client.protocol.base import Input
from kernovad.engine import Effect, Step, StepCall
from kernovad.store import Tx
from kernovad.tools.source import Scope
from kernovad.workflows.step_types import task
from kernovad.workflows.step_types.tool import Signature, call_tool
from kernovad.workflows.visit import Fixed, Services, StepType, Visit


class Config(Input):
    action: Fixed
    input: Any = None


FIND: Step[str, Signature | None] = Step("workflow.find_action", str, cast(Any, Signature | None))


async def perform(visit: Visit, config: Config) -> Any:
    if signature := await visit.ctx.step(f"{visit.key}:find", FIND, config.action):
        return await call_tool(visit, config.action, signature, config.input)
    return await task.perform(visit, task.Config(config.action, config.input))


def bind(services: Services) -> None:
    async def find(call: StepCall, name: str) -> Effect[Signature | None]:
        await services.toolbox.ready([name])

        def choose(tx: Tx) -> Signature | None:
            tool = services.toolbox.find(tx, Scope.of(call.run), name)
            is_task = services.has_task_handler(tx, name)
            # A task handler is preferred to another app's tool, since task names are daemon-wide.
            if tool and (tool.app in (None, call.run.app) or not is_task):
                return Signature.of(tool)
            if not is_task:
                raise NotFound(
                    f"There is no tool or task handler named `{name}`. Define it, then retry the run."
                )
            return None

        return choose

    services.engine.bind(FIND, find)


TYPE = StepType(Config, perform, bind)
