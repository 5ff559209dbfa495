"""Tools whose code runs in a client."""

from typing import Any

from kernova_client.protocol.tools import Tool
from kernovad.definitions import Catalog
from kernovad.handlers import Handler, Invocation, Invoker
from kernovad.store import Reader
from kernovad.tools.source import Call, Scope

TOOLS = Catalog("tool", Tool)


class ClientTools:
    name = "client"

    def __init__(self, invoker: Invoker, default_timeout_ms: int) -> None:
        self._invoker = invoker
        self._default_timeout_ms = default_timeout_ms

    def tools(self, db: Reader, scope: Scope) -> list[Tool]:
        return [definition.value for definition in TOOLS.all(db, scope.app)]

    def find(self, db: Reader, scope: Scope, name: str) -> Tool | None:
        definition = TOOLS.get(db, scope.app, name)
        return definition.value if definition else None

    async def call(self, call: Call, arguments: dict[str, Any]) -> Any:
        tool = call.tool
        invocation = Invocation(
            handler=Handler(tool.app or call.run.app, TOOLS.kind, tool.name),
            input=arguments,
            idempotent=tool.idempotent,
            timeout_ms=tool.timeout_ms or self._default_timeout_ms,
            thread_id=call.use.thread_id,
            metadata=call.use.metadata,
        )
        return await self._invoker.invoke(call.step, invocation)
