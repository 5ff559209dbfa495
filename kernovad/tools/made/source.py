"""Made tools as a source, and `create_tool`."""

import asyncio
from typing import Any

from kernova_client.errors import Conflict, NotFound, ToolDenied
from kernova_client.protocol.tools import Tool, ToolFailed
from kernovad.config import Settings
from kernovad.config.tools import BUILT_IN_TOOLS
from kernovad.store import Reader, Tx, dump
from kernovad.tools.built_ins import BuiltIn
from kernovad.tools.built_ins.text import parse_json
from kernovad.tools.built_ins.web import Web
from kernovad.tools.clients import TOOLS
from kernovad.tools.made import recipes, table
from kernovad.tools.made.recipes import BUILT_IN_FOR, Recipe
from kernovad.tools.sandbox import Sandbox
from kernovad.tools.source import Call, Commit, Scope

_INTERPRETERS = {
    "python": ["python3", "-c", recipes.PYTHON],
    "javascript": ["node", "-e", recipes.JAVASCRIPT],
}
_ERROR_CHARS = 2000


class MadeTools:
    name = "made"

    def __init__(self, db: Reader, settings: Settings, sandbox: Sandbox, web: Web) -> None:
        self.maker = BuiltIn("create_tool", Recipe, self._create, requires_approval=True, opt_in=True)
        self._db = db
        self._settings = settings.built_in_tools
        self._result_chars = settings.limits.tool_result_chars
        self._sandbox = sandbox
        self._web = web

    def tools(self, db: Reader, scope: Scope) -> list[Tool]:
        return [tool for recipe in table.of_owner(db, scope.owner) if (tool := self._describe(recipe))]

    def find(self, db: Reader, scope: Scope, name: str) -> Tool | None:
        recipe = table.get(db, scope.owner, name)
        return self._describe(recipe) if recipe else None

    async def call(self, call: Call, arguments: dict[str, Any]) -> Any:
        owner = call.run.owner
        recipe = table.get(self._db, owner, call.tool.name)
        if recipe is None or BUILT_IN_FOR[recipe.kind] != call.tool.acts_as or not self._describe(recipe):
            await call.begin(repeatable=call.tool.idempotent)
            raise NotFound(f"The tool `{call.tool.name}` is no longer available.")
        if recipe.kind == "http":
            return await self._web.fetch(call, recipes.http_request(recipe, arguments))
        await call.begin(repeatable=False)
        if recipe.kind == "shell":
            ended = await self._sandbox.run(owner, recipes.shell_command(recipe.code, arguments))
            return ended.report(None if call.use.whole else self._result_chars)
        job = dump({"code": recipe.code, "params": arguments})
        ended = await self._sandbox.run(owner, _INTERPRETERS[recipe.kind], job)
        if ended.exit_code:
            raise ToolFailed(f"The tool's code failed: {ended.stderr[-_ERROR_CHARS:].strip()}")
        return await asyncio.to_thread(parse_json, ended.stdout)

    def _describe(self, recipe: Recipe) -> Tool | None:
        """A made tool is off for as long as its built-in is."""
        built_in = BUILT_IN_FOR[recipe.kind]
        if not self._settings.is_on(built_in):
            return None
        return Tool(
            name=recipe.name,
            description=recipe.description,
            parameters=recipes.schema_of(recipe),
            source=self.name,
            requires_approval=recipe.kind != "http" and not self._settings.allow_shell,
            idempotent=recipe.kind == "http" and recipe.method in ("GET", "HEAD"),
            opt_in=True,
            acts_as=built_in,
        )

    async def _create(self, call: Call, recipe: Recipe) -> Commit:
        built_in = BUILT_IN_FOR[recipe.kind]
        if not call.offers(built_in):
            raise ToolDenied(f"A {recipe.kind} tool needs `{built_in}`, which this agent does not have.")
        recipes.check(recipe)
        if recipe.kind in _INTERPRETERS:
            await asyncio.to_thread(self._sandbox.require, _INTERPRETERS[recipe.kind][0])

        def create(tx: Tx) -> str:
            defined = (definition.name for definition in TOOLS.all(tx))
            # Two underscores mark the tools of an MCP server.
            if recipe.name in (*BUILT_IN_TOOLS, *defined) or "__" in recipe.name:
                raise Conflict(f"The name `{recipe.name}` is taken or reserved. Choose another.")
            table.save(tx, call.run, recipe)
            return f"The tool `{recipe.name}` is ready to call."

        return Commit(create)
