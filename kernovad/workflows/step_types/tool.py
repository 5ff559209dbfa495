"""Call a tool, with the same policy, approvals and handling of unknown outcomes as an agent's call."""

from typing import Any

from kernova_client.protocol.base import Input, Value
from kernova_client.protocol.tools import Tool
from kernovad.engine import Effect, Step, StepCall
from kernovad.kinds.tool import TOOL, ToolInput
from kernovad.tools.source import Scope
from kernovad.workflows.visit import Fixed, NodeFailed, Reference, Services, StepType, Visit, as_object


class Config(Input):
    tool_id: Fixed
    input: dict[str, Any] | Reference | None = None


class Signature(Value):
    app: str | None
    parameters: list[str]
    is_closed: bool
    """Whether the tool refuses any other parameters."""

    @classmethod
    def of(cls, tool: Tool) -> "Signature":
        schema = tool.parameters
        return cls(tool.app, list(schema.get("properties", ())), schema.get("additionalProperties") is False)


FIND = Step("workflow.find_tool", str, Signature)


async def perform(visit: Visit, config: Config) -> Any:
    signature = await visit.ctx.step(f"{visit.key}:find", FIND, config.tool_id)
    return await call_tool(visit, config.tool_id, signature, config.input)


async def call_tool(visit: Visit, name: str, signature: Signature, input: Any) -> Any:
    arguments = _default_arguments(visit, signature) if input is None else visit.object_input(input)
    result = await visit.ctx.child(visit.key, TOOL, ToolInput(name, arguments), name, app=signature.app)
    if result.error:
        raise NodeFailed(result.error, [visit.key])
    return result.output


def _default_arguments(visit: Visit, signature: Signature) -> dict[str, Any]:
    """The default arguments: the fields of the previous output that the tool takes, and then of the run's input."""
    declared = {name: value for name, value in visit.scope.input.items() if name in signature.parameters}
    previous = as_object(visit.scope.previous).items()
    return declared | {
        name: value for name, value in previous if name in signature.parameters or not signature.is_closed
    }


def bind(services: Services) -> None:
    async def find(call: StepCall, name: str) -> Effect[Signature]:
        await services.toolbox.ready([name])
        return lambda tx: Signature.of(services.toolbox.require(tx, Scope.of(call.run), name))

    services.engine.bind(FIND, find)


TYPE = StepType(Config, perform, bind)
