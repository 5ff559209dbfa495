from msgspec import structs

from kernova_client.errors import Conflict
from kernova_client.protocol import tools as rpc
from kernova_client.protocol.base import Done, Failure, Listing, Page, Remove
from kernovad import attachments
from kernovad.agents.catalog import ancestor_asks
from kernovad.api.caller import Caller, serves
from kernovad.engine import Engine, RunOptions, start
from kernovad.kinds.tool import TOOL, ToolInput, ToolOutput
from kernovad.store import Store, Tx, load, page_of_list
from kernovad.tools import TOOLS, ClientTools, Toolbox
from kernovad.tools.made import table as made
from kernovad.tools.source import Scope


class ToolApi:
    def __init__(self, store: Store, engine: Engine, toolbox: Toolbox) -> None:
        self._store = store
        self._engine = engine
        self._toolbox = toolbox

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Tool]:
        await self._toolbox.ready(["*"])
        tools = [each.value for each in await self._store.read(lambda db: TOOLS.all(db, params.app))]
        visible = self._toolbox.visible(self._store.reader, Scope(caller.app, caller.owner))
        tools += [tool for tool in visible if tool.source != ClientTools.name]
        return page_of_list(tools, params)

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        def remove(tx: Tx) -> Done:
            tool = self._toolbox.require(tx, Scope(caller.app, caller.owner), params.name)
            if tool.source == ClientTools.name:
                TOOLS.remove(tx, caller.app, tool.name, only_there=caller.chose_app)
            elif not made.remove(tx, caller.owner, tool.name):
                raise Conflict(
                    f"`{tool.name}` comes from the settings. Disable it there, or deny it in `tool_policy`."
                )
            return Done()

        return await caller.write(remove)

    @serves(rpc.INVOKE)
    async def invoke(self, caller: Caller, params: rpc.InvokeTool) -> rpc.InvokeResult:
        def begin(tx: Tx, options: RunOptions) -> str:
            tool = self._toolbox.require(tx, Scope(caller.app, caller.owner), params.name)
            ancestors = ancestor_asks(tx, caller.parent) if caller.parent else ()
            dry_run = params.dry_run or any(ask.dry_run for ask, _ in ancestors)
            options = structs.replace(options, name=tool.name, app=tool.app or caller.app)
            return start(tx, TOOL, ToolInput(tool.name, params.arguments, dry_run), options)

        await self._toolbox.ready([params.name])
        found = self._toolbox.find(self._store.reader, Scope(caller.app, caller.owner), params.name)
        is_effect = not (params.dry_run or (found and found.idempotent))
        run = await self._engine.wait(await caller.start(TOOL.kind, begin, is_effect=is_effect))
        result = load(run.output, ToolOutput) or ToolOutput(error=load(run.error, Failure))
        return rpc.InvokeResult(
            success=result.error is None,
            output=result.output,
            error=result.error,
            run_id=run.id,
            attachments=attachments.with_data(self._store.reader, run.owner, result.attachments),
        )
