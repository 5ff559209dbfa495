"""Tools whose code runs in a client."""

from typing import Any

from kernova_client.protocol.handlers import CHECK_ARGUMENTS
from kernova_client.protocol.tools import DefineTool, Tool
from kernovad.definitions import Catalog
from kernovad.engine import Run
from kernovad.handlers import Fit, Handler, Invocation, Invoker, Peer
from kernovad.handlers.checks import check
from kernovad.store import Reader
from kernovad.tools.arguments import check_schema, is_valid, refuse_if_any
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
        return await self._invoker.invoke(call.step, self._invocation(call, arguments))

    async def waives_approval(self, call: Call, arguments: dict[str, Any]) -> bool:
        """Whether the tool's own rule lets a call through. Raises if its types refuse it, so that nobody is asked."""
        tool, use, invocation = call.tool, call.use, self._invocation(call, arguments)
        input = {"tool": tool.name, "arguments": arguments, "withRule": tool.has_approval_rule}
        asked: list[Peer] = []
        while tool.has_approval_rule or self._invoker.choose(call.run, invocation):
            peer = await self._invoker.await_client(call.step, invocation)
            # Only a client that went away in the middle leaves the question to another.
            if peer in asked or (asked and asked[-1].is_serving):
                break
            asked.append(peer)
            verdict = await check(
                peer,
                call.run,
                CHECK_ARGUMENTS,
                tool.name,
                input,
                thread_id=use.thread_id,
                metadata=use.metadata,
            )
            if verdict:
                refuse_if_any(verdict.errors, tool.parameters)
                return verdict.waives_approval
        return False

    async def check_edit(
        self, run: Run, name: str, schema: dict[str, Any], arguments: dict[str, Any]
    ) -> None:
        """Raise if the types of the tool with this schema refuse these arguments. With no client, they pass."""

        def fit(own: Tool) -> Fit:
            return Fit.MADE_FOR if own.parameters == schema else Fit.REFUSES

        invocation = Invocation(
            handler=Handler(run.app, TOOLS.kind, name), input=None, idempotent=True, fit=fit
        )
        peer, input = (
            self._invoker.choose(run, invocation),
            {"tool": name, "arguments": arguments, "withRule": False},
        )
        if peer and (verdict := await check(peer, run, CHECK_ARGUMENTS, name, input)):
            refuse_if_any(verdict.errors, schema)

    def _invocation(self, call: Call, arguments: dict[str, Any]) -> Invocation:
        tool = call.tool

        def fit(own: Tool) -> Fit:
            if (own.parameters, own.description) == (tool.parameters, tool.description):
                return Fit.MADE_FOR
            return Fit.ACCEPTS if is_valid(arguments, own.parameters) else Fit.REFUSES

        return Invocation(
            handler=Handler(tool.app or call.run.app, TOOLS.kind, tool.name),
            input=arguments,
            idempotent=tool.idempotent,
            timeout_ms=tool.timeout_ms or self._default_timeout_ms,
            thread_id=call.use.thread_id,
            metadata=call.use.metadata,
            fit=fit,
        )


def client_tool(params: DefineTool, app: str) -> Tool:
    check_schema(params.name, params.parameters or {})
    return Tool(
        name=params.name,
        description=params.description,
        parameters={"type": "object", "properties": {}} | (params.parameters or {}),
        source=ClientTools.name,
        app=app,
        requires_approval=params.requires_approval,
        has_approval_rule=params.has_approval_rule,
        approval_timeout_ms=params.approval_timeout_ms,
        idempotent=params.idempotent,
        timeout_ms=params.timeout_ms,
    )
