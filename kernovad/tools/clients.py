"""Tools whose code runs in a client."""

from typing import Any

from kernova_client.protocol.tools import Tool
from kernovad.definitions import Catalog
from kernovad.engine import StepCall
from kernovad.handlers import Handler, Invocation, Invoker
from kernovad.store import Reader
from kernovad.tools.programs import ToolUse

TOOLS = Catalog("tool", Tool)


class ClientTools:
    name = "client"

    def __init__(self, invoker: Invoker, default_timeout_ms: int) -> None:
        self._invoker = invoker
        self._default_timeout_ms = default_timeout_ms

    def defaults(self, db: Reader, app: str) -> list[Tool]:
        return [definition.value for definition in TOOLS.all(db, app)]

    def find(self, db: Reader, app: str, name: str) -> Tool | None:
        definition = TOOLS.find(db, app, name)
        return definition.value if definition else None

    async def call(self, call: StepCall, tool: Tool, arguments: dict[str, Any], use: ToolUse) -> Any:
        invocation = Invocation(
            handler=Handler(tool.app or call.run.app, TOOLS.kind, tool.name),
            input=arguments,
            idempotent=tool.idempotent,
            timeout_ms=tool.timeout_ms or self._default_timeout_ms,
            thread_id=use.thread_id,
            metadata=use.metadata,
        )
        return await self._invoker.invoke(call, invocation)
