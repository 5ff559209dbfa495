"""Starts a process, has a client host it, and suspends it."""

import asyncio
import contextlib
import weakref
from collections.abc import Callable

import msgspec
from msgspec import structs

from kernova_client.errors import Conflict, HandlerFailed, RunCancelled
from kernova_client.protocol import processes as rpc
from kernova_client.protocol.handlers import CANCEL, CallRef
from kernovad import attachments
from kernovad.background import BackgroundTasks
from kernovad.engine import Effect, Engine, Run, RunOptions, StepCall, emit_event, runs, start
from kernovad.handlers import Handler, Invocation, Invoker, Peer, Peers, replay
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK, AskInput
from kernovad.kinds.process import PROCESS, ProcessInput
from kernovad.processes import applets, table
from kernovad.processes.programs import HOLD, run_process
from kernovad.processes.table import Process
from kernovad.store import Store, Tx, load
from kernovad.threads import threads
from kernovad.tools import TOOLS

_WAIT_S = 5.0


def handler_of(process: Process) -> Handler:
    if process.is_applet:
        return applets.handler_of(process)
    return Handler(process.run.app, TOOLS.kind, process.input.tool)


def start_process(tx: Tx, params: rpc.StartProcess, parent: Run, call_id: str, peer: Peer) -> str:
    """Start the process of a tool call. If the call's handler is run again, it gets the same process."""
    id = table.id_for_call(parent.owner, call_id)
    if table.get(tx, id):
        return id
    if parent.status == "cancelled":
        raise RunCancelled("The run was cancelled, so its tool starts no process.")
    asks = [(run, load(run.input, AskInput)) for run in runs.lineage(tx, parent) if run.kind == ASK.kind]
    ask_run, ask = min(asks, key=lambda pair: pair[1].thread_id is None, default=(None, None))
    input = ProcessInput(
        type=params.type,
        tool=params.tool,
        arguments=params.arguments,
        call_id=call_id,
        thread_id=ask.thread_id if ask else None,
        metadata=ask.metadata if ask else {},
    )
    options = RunOptions(
        run_id=id,
        name=params.type,
        app=peer.app,
        instance=peer.instance_id,
        priority=parent.priority,
        parent=parent,
        follows=parent,
    )
    start(tx, PROCESS, input, options)
    thread = threads.find(tx, parent.owner, input.thread_id) if input.thread_id else None
    table.insert(
        tx,
        id,
        ask_run.id if ask_run else None,
        thread,
        _with_file_stored(tx, parent.owner, id, params.snapshot),
    )
    return id


def save_snapshot(tx: Tx, process: Process, snapshot: rpc.Snapshot, peer: Peer, call_id: str) -> None:
    """Store a snapshot, and record that this client now hosts the process."""
    snapshot = _with_file_stored(tx, process.run.owner, process.id, snapshot)
    table.save(tx, process.id, snapshot, peer.instance_id, call_id)
    is_same_round = snapshot.revision == process.snapshot.revision
    if not is_same_round or snapshot.state != process.snapshot.state:
        replay.checkpoint(tx, process.id, keep_unfinished=is_same_round)
    if (process.host, process.host_call) != (peer.instance_id, call_id):
        if process.host_call and not process.suspended:
            _emit_change(tx, process, "restored")
        tx.notify(table.CHANGED, process.id)
    if (snapshot.description, snapshot.window) != (process.snapshot.description, process.snapshot.window):
        _emit_change(tx, process, "updated", description=preview(snapshot.description))


def _with_file_stored(tx: Tx, owner: str, id: str, snapshot: rpc.Snapshot) -> rpc.Snapshot:
    """The snapshot with a reference in place of the bytes of its window's file."""
    if snapshot.window is None or snapshot.window.file is None:
        return snapshot
    (file,) = attachments.store(tx, owner, [snapshot.window.file])
    attachments.keep(tx, owner, [file], run_id=id)
    return structs.replace(snapshot, window=structs.replace(snapshot.window, file=file))


class ProcessHost:
    def __init__(self, store: Store, engine: Engine, peers: Peers, invoker: Invoker) -> None:
        self._db = store.reader
        self._engine = engine
        self._peers = peers
        self._invoker = invoker
        self._changes = weakref.WeakValueDictionary[str, asyncio.Event]()
        self._background = BackgroundTasks()
        store.listen(table.CHANGED, self._changed)

    def bind(self, engine: Engine) -> None:
        engine.bind_program(PROCESS, run_process)
        engine.bind(HOLD, self._hold)

    def is_hosted(self, process: Process) -> bool:
        if process.is_applet:
            return bool(self._peers.offering(handler_of(process)))
        return self._peers.instance(process.host) is not None

    def attach_applet(self, process: Process, peer: Peer) -> None:
        """From now on, this peer alone is sent the applet's actions."""
        self._peers.retire(handler_of(process))
        self._peers.offer(peer, handler_of(process))
        self._changed(process.id)

    def set_suspended(self, tx: Tx, process: Process, suspended: bool) -> None:
        if process.run.ended_at is not None:
            raise Conflict(f"The process {process.id} has ended: it is {process.run.status}.")
        if process.suspended == suspended:
            return
        table.set_suspended(tx, process.id, suspended)
        _emit_change(tx, process, "suspended" if suspended else "resumed")
        # A client that is disconnected, or has not yet activated the process, is told at its next save.
        if suspended and process.host_call and (host := self._peers.instance(process.host)):
            stop = CallRef(process.host_call)
            tx.after_commit(lambda: host.notify(CANCEL, stop))

    async def stopped(self, id: str) -> None:
        """Wait briefly for the client of a suspended process to stop it and save its snapshot."""
        await self.wait_for(
            id, lambda process: not (process.suspended and self._peers.instance(process.host))
        )

    async def wait_for(self, id: str, is_ready: Callable[[Process], bool]) -> Process | None:
        """Wait a few seconds at most for a process to be ready, and return it as it then is."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WAIT_S):
                while (process := table.get(self._db, id)) and not is_ready(process):
                    change = self._changes.setdefault(id, asyncio.Event())
                    await change.wait()
        return table.get(self._db, id)

    async def _hold(self, call: StepCall, input: ProcessInput) -> Effect[rpc.ProcessExit]:
        # An applet has no work of its own, so its run only waits to be killed.
        while input.type == rpc.APPLET:
            await call.until(f"the closing of the window {call.run.id}")
        while (process := table.require(self._db, call.run.id)).suspended and call.begun(object) is None:
            await call.until(table.topic(process.id))
        invocation = Invocation(
            handler=handler_of(process),
            kind=rpc.HOLD,
            input={"processId": process.id},
            idempotent=True,
            scope=process.id,
            is_replayed=True,
            thread_id=input.thread_id,
            metadata=input.metadata,
        )
        try:
            process_exit = msgspec.convert(await self._invoker.invoke(call, invocation), rpc.ProcessExit)
        except RunCancelled:
            process_exit = rpc.ProcessExit(done=False)
        except msgspec.ValidationError as error:
            raise HandlerFailed(f"The process gave a result of the wrong shape: {error}.") from None

        def release(tx: Tx) -> rpc.ProcessExit:
            table.clear_host(tx, process.id)
            return process_exit

        return release

    def _changed(self, id: str) -> None:
        self._background.add(self._engine.wake(table.topic(id)))
        if change := self._changes.pop(id, None):
            change.set()

    async def close(self) -> None:
        await self._background.close()


def release_host(tx: Tx, run: Run) -> None:
    if run.kind == PROCESS.kind:
        table.clear_host(tx, run.id)


def _emit_change(tx: Tx, process: Process, change: str, **data: object) -> None:
    emit_event(tx, process.run, f"process.{change}", {"kind": PROCESS.kind, "name": process.run.name, **data})
