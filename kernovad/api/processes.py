from kernova_client.errors import Conflict, InvalidParams, NotFound
from kernova_client.protocol import processes as rpc
from kernova_client.protocol import web
from kernova_client.protocol.base import Page
from kernovad.api.caller import Caller, serves
from kernovad.api.trust import was_asked
from kernovad.engine import Engine, RunOptions
from kernovad.processes import applets, table
from kernovad.processes.process_host import ProcessHost, save_snapshot, start_process
from kernovad.processes.table import Process
from kernovad.processes.tools import check_tools
from kernovad.store import Reader, Store, Tx, page
from kernovad.tools import TOOLS


class ProcessApi:
    def __init__(self, store: Store, engine: Engine, process_host: ProcessHost) -> None:
        self._store = store
        self._engine = engine
        self._process_host = process_host

    @serves(rpc.START)
    async def start(self, caller: Caller, params: rpc.StartProcess) -> rpc.ProcessStarted:
        peer, parent, call = caller.peer, caller.parent, params.parent
        if not (parent and call and peer.keeps_results):
            raise InvalidParams(
                "A process starts from inside a tool's call, in a client that keeps results. "
                "Give `parent`, and `keepsResults` in client.hello.",
                field="parent",
            )
        peer.identity.require_handler(TOOLS.kind, params.tool)
        check_tools(params.snapshot)

        def start(tx: Tx) -> rpc.ProcessStarted:
            TOOLS.require(tx, peer.app, params.tool, only_there=True)
            return rpc.ProcessStarted(start_process(tx, params, parent, call.call_id, peer))

        return await caller.write(start)

    @serves(rpc.SAVE)
    async def save(self, caller: Caller, params: rpc.SaveProcess) -> rpc.Saved:
        if params.parent is None:
            raise InvalidParams("Only a process saves itself. Give its call as `parent`.", field="parent")
        call_id = params.parent.call_id
        check_tools(params.snapshot)

        def save(tx: Tx) -> rpc.Saved:
            process = table.require(tx, call_id.partition("#")[0], caller.scope)
            # A client that was given up for lost must not overwrite the state of the one that took over.
            activation = was_asked(tx, caller.peer, call_id)
            if process.run.ended_at is not None or activation is None or activation.status != "started":
                return rpc.Saved(proceed=False)
            save_snapshot(tx, process, params.snapshot, caller.peer, call_id)
            return rpc.Saved(proceed=not process.suspended)

        return await caller.write(save)

    @serves(rpc.GET)
    async def get(self, caller: Caller, params: rpc.GetProcess) -> rpc.ProcessInfo:
        return self._info(_reachable(self._store.reader, caller, params.id))

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: rpc.ListProcesses) -> Page[rpc.ProcessInfo]:
        rows = await self._store.read(lambda db: table.search(db, params, caller.scope))
        return page(rows, params.limit, lambda row: self._info(row[1]))

    @serves(rpc.SUSPEND)
    async def suspend(self, caller: Caller, params: rpc.ChangeProcess) -> rpc.ProcessInfo:
        await self._set_suspended(caller, params.id, True)
        await self._process_host.stopped(params.id)
        return self._info(table.require(self._store.reader, params.id))

    @serves(rpc.RESUME)
    async def resume(self, caller: Caller, params: rpc.ChangeProcess) -> rpc.ProcessInfo:
        return await self._set_suspended(caller, params.id, False)

    @serves(rpc.KILL)
    async def kill(self, caller: Caller, params: rpc.ChangeProcess) -> rpc.ProcessInfo:
        def kill(tx: Tx) -> rpc.ProcessInfo:
            self._engine.finalizer.cancel(tx, _reachable(tx, caller, params.id).run)
            return self._info(table.require(tx, params.id))

        return await caller.write(kill)

    @serves(web.OPEN_APPLET)
    async def open_applet(self, caller: Caller, params: web.OpenApplet) -> rpc.ProcessStarted:
        def begin(tx: Tx, options: RunOptions) -> str:
            return applets.start_applet(tx, params.url, params.thread_id, options)

        return rpc.ProcessStarted(await caller.start(web.OPEN_APPLET.name, begin))

    @serves(web.ATTACH_APPLET)
    async def attach_applet(self, caller: Caller, params: web.AttachApplet) -> rpc.Snapshot:
        process = _reachable(self._store.reader, caller, params.id)
        if not process.is_applet or process.run.ended_at is not None:
            raise Conflict(f"The process {process.id} is not an open applet.")
        self._process_host.attach_applet(process, caller.peer)
        return process.snapshot

    @serves(web.SAVE_APPLET)
    async def save_applet(self, caller: Caller, params: web.SaveApplet) -> rpc.Saved:
        check_tools(params.snapshot)

        def save(tx: Tx) -> rpc.Saved:
            process = _reachable(tx, caller, params.id)
            # A page that another has taken the applet from must not overwrite its data.
            if applets.handler_of(process) not in caller.peer.offers or process.run.ended_at is not None:
                return rpc.Saved(proceed=False)
            applets.save_applet(tx, process, params.snapshot)
            return rpc.Saved(proceed=True)

        return await caller.write(save)

    async def _set_suspended(self, caller: Caller, id: str, suspended: bool) -> rpc.ProcessInfo:
        def change(tx: Tx) -> rpc.ProcessInfo:
            self._process_host.set_suspended(tx, _reachable(tx, caller, id), suspended)
            return self._info(table.require(tx, id))

        return await caller.write(change)

    def _info(self, process: Process) -> rpc.ProcessInfo:
        return process.info(is_hosted=self._process_host.is_hosted(process))


def _reachable(db: Reader, caller: Caller, id: str) -> Process:
    process = table.require(db, id, caller.scope)
    if caller.is_user and process.run.guest != caller.owner:
        raise NotFound(f"There is no process `{id}`. See process.list.")
    return process
