"""Hosting processes in this client: starting, restoring, saving and stopping them."""

import asyncio
import contextlib
import contextvars
import inspect
from typing import Any

import msgspec

from kernova_client._functions import as_handler
from kernova_client._json import to_json
from kernova_client._runtime.client import Client, log
from kernova_client._runtime.connection import Connection
from kernova_client._runtime.handlers import Handlers
from kernova_client._runtime.scope import CURRENT_SCOPE
from kernova_client.context import Context
from kernova_client.definitions import ToolDefinition
from kernova_client.errors import DaemonUnavailable, HandlerFailed, InvalidParams, KernovaError, NotFound
from kernova_client.process import Process
from kernova_client.protocol import processes as rpc
from kernova_client.protocol.base import Parent
from kernova_client.protocol.handlers import Invoke

_LAST_SAVE_S = 2.0


class ProcessHost:
    def __init__(self, client: Client, handlers: Handlers) -> None:
        self._client = client
        self._connection = client.connection
        self._new: dict[str, Process] = {}
        """The processes that the daemon has not yet activated, by the id of the call that returned each."""
        self._activations: dict[str, ProcessActivation] = {}
        handlers.convert_result = self._start
        handlers.by_kind |= {rpc.HOLD: self._hold, rpc.USE: self._use}
        handlers.endless_kinds.add(rpc.HOLD)
        client.connection.on_reconnect.append(self._report_all)

    async def _start(self, invoke: Invoke, result: Any) -> Any:
        """If a handler returned a `Process`, start it, and return what the model is told in its place."""
        if not isinstance(result, Process):
            return result
        if invoke.kind != "tool":
            raise HandlerFailed(
                f"Only an app's tool can return a process, and this is a {invoke.kind} handler.",
                returned=True,
            )
        if result._activation or any(result is each for each in self._new.values()):
            raise HandlerFailed(f"This {type(result).__name__} has been started already. Return a new one.")
        params = rpc.StartProcess(
            type=type(result).__qualname__,
            tool=invoke.name,
            arguments=invoke.input,
            snapshot=_snapshot(result, 0),
            parent=Parent(invoke.run_id, invoke.call_id),
        )
        self._new[invoke.call_id] = result
        try:
            started = await self._connection.send(rpc.START, params)
        except BaseException:
            self._new.pop(invoke.call_id, None)
            raise
        return {
            "processId": started.process_id,
            "status": "running",
            "description": params.snapshot.description,
            "note": "It carries on in the background. Its result comes later: do not wait or call again.",
        }

    async def _hold(self, _input: object, context: Context) -> rpc.ProcessExit:
        parent = Parent(context.run_id, context.call_id)
        try:
            info = await self._connection.send(rpc.GET, rpc.GetProcess(context.run_id, parent=parent))
        except DaemonUnavailable:
            return rpc.ProcessExit(done=False)
        if self._client.is_closing or info.status == "suspended":
            return rpc.ProcessExit(done=False)
        process = self._new.pop(info.call_id, None)
        is_restored = process is None or info.saved_at != info.created_at
        if process is None or is_restored:
            process = _class_named(info.type).restore(info.state)

        activation = self._activations[info.id] = ProcessActivation(self._connection, process, info, context)
        try:
            return await activation.run()
        except AttributeError as error:
            if not (is_restored and error.obj is process):
                raise
            raise HandlerFailed(
                f"{error}. A restored process has only its `state`: keep it there."
            ) from error
        finally:
            if self._activations.get(info.id) is activation:
                del self._activations[info.id]

    async def _use(self, input: object, context: Context) -> Any:
        use = msgspec.convert(input, rpc.Use)
        activation = self._activations.get(use.process_id)
        if activation is None or activation.is_stopping:
            raise HandlerFailed(f"The process {use.process_id} is not running, so the tool did not run.")
        return await activation.use(use, context)

    def _report_all(self) -> None:
        """After a reconnection, report each process, and learn whether it was suspended or ended meanwhile."""
        for activation in self._activations.values():
            activation.report()


class ProcessActivation:
    """One process in this client's memory, from when it is started or restored until it ends or is released."""

    def __init__(
        self, connection: Connection, process: Process, info: rpc.ProcessInfo, context: Context
    ) -> None:
        self._connection = connection
        self._process = process
        self._arguments = info.arguments
        self._context = context
        self._loop = asyncio.get_running_loop()
        self._stopping: asyncio.Future[None] = self._loop.create_future()
        self._uses: set[asyncio.Future[None]] = set()
        self._exit: rpc.ProcessExit | None = None
        self._reporting: asyncio.Task[None] | None = None
        self._begin_revision(info.revision)
        # A suspension saves the state in the middle of a round, and a step that follows it is then a new one.
        context._scope.position = lambda: msgspec.json.encode(to_json(process.state), order="sorted")
        process.id, process._activation = info.id, self

    @property
    def is_stopping(self) -> bool:
        return self._stopping.done()

    async def run(self) -> rpc.ProcessExit:
        work = None
        try:
            await self._store()
            if not self.is_stopping:
                work = asyncio.create_task(self._work())
                ends: list[asyncio.Future[Any]] = [work, self._stopping]
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        except (asyncio.CancelledError, DaemonUnavailable):
            self._stop()
        was_stopped = self.is_stopping
        self._stop()
        if work:
            work.cancel()
            await _wait_despite_cancel({work, *self._uses})
        await self._store_last()

        process_exit = self._exit or rpc.ProcessExit(done=False)
        if work and work.cancelled() and not was_stopped:
            raise HandlerFailed("Its `call` raised CancelledError, though nobody had stopped it.")
        returned = work.result() if work and not work.cancelled() else None
        # A `call` that swallows its cancellation and returns nothing has stopped, and has not finished.
        return process_exit if returned is None or (was_stopped and returned.output is None) else returned

    async def use(self, use: rpc.Use, context: Context) -> Any:
        tool = _tools(self._process).get(use.tool)
        if tool is None:
            raise HandlerFailed(f"The process has no tool named `{use.tool}`.")
        ended = self._loop.create_future()
        self._uses.add(ended)
        try:
            return await tool._handler(use.arguments, context)
        finally:
            try:
                with contextlib.suppress(DaemonUnavailable):
                    await self._store()
            finally:
                self._uses.discard(ended)
                ended.set_result(None)

    async def save(self) -> None:
        # A save from a tool, or from `call` as it is cancelled, may come partway through `call`'s work.
        ends_round = CURRENT_SCOPE.get() is self._context._scope and not self.is_stopping
        if ends_round:
            self._begin_revision(self._revision + 1)
        await self._store()
        # The work after this save belongs to whichever client restores it, so it must not start here.
        if ends_round and self.is_stopping and self._exit is None:
            raise asyncio.CancelledError

    def exit(self, result: Any) -> None:
        self._exit = self._exit or rpc.ProcessExit(done=True, output=result)
        self._loop.call_soon_threadsafe(self._stop)

    def report(self) -> None:
        async def report() -> None:
            with contextlib.suppress(KernovaError):
                await self._store()

        self._reporting = asyncio.create_task(report(), context=contextvars.Context())

    async def _work(self) -> rpc.ProcessExit | None:
        try:
            return rpc.ProcessExit(True, await as_handler(self._process.call)(self._arguments, self._context))
        except SystemExit as error:
            raise RuntimeError(f"The process called sys.exit({error.code!r}). Use self.exit().") from None
        except DaemonUnavailable:
            if self._connection.wire:
                raise
            return None

    def _begin_revision(self, revision: int) -> None:
        """Restart the idempotency keys at each `save`, so that a restored process gets the results of its later
        calls.
        """
        self._revision = revision
        self._context._scope.restart_keys(f"{self._context.run_id}@{revision}")

    def _stop(self) -> None:
        if not self.is_stopping:
            self._stopping.set_result(None)

    async def _store(self) -> None:
        parent = Parent(self._context.run_id, self._context.call_id)
        params = rpc.SaveProcess(snapshot=_snapshot(self._process, self._revision), parent=parent)
        if not (await self._connection.send(rpc.SAVE, params)).proceed:
            self._stop()

    async def _store_last(self) -> None:
        """Store the final snapshot. If that fails, the previous one remains."""
        try:
            async with asyncio.timeout(_LAST_SAVE_S):
                await self._store()
        except (DaemonUnavailable, NotFound, TimeoutError, asyncio.CancelledError):
            pass
        except Exception as error:
            log.warning("The process %s keeps its earlier snapshot: %s", self._process.id, error)


async def _wait_despite_cancel(futures: set[asyncio.Future[Any]]) -> None:
    """Wait for all of them, even if this task is cancelled again."""
    while not all(future.done() for future in futures):
        try:
            await asyncio.wait(futures)
        except asyncio.CancelledError:
            for future in futures:
                if isinstance(future, asyncio.Task):
                    future.cancel()


def _snapshot(process: Process, revision: int) -> rpc.Snapshot:
    try:
        state = to_json(process.state)
    except InvalidParams as error:
        raise InvalidParams(f"The state of {type(process).__name__} cannot be saved. {error}") from None
    fields = rpc.ProcessTool.__struct_fields__
    tools = [
        rpc.ProcessTool(**{field: getattr(tool._params, field) for field in fields})
        for tool in _tools(process).values()
    ]
    # A subclass may have an attribute or a tool of that name, which is then no window.
    window = (
        process.window() if inspect.isfunction(type(process).window) and callable(process.window) else None
    )
    return rpc.Snapshot(
        state=state, description=str(process.describe()), tools=tools, revision=revision, window=window
    )


def _tools(process: Process) -> dict[str, ToolDefinition]:
    members = {name: value for cls in reversed(type(process).__mro__) for name, value in vars(cls).items()}
    tools = (getattr(process, name) for name, value in members.items() if isinstance(value, ToolDefinition))
    return {tool.name: tool for tool in tools}


def _class_named(name: str) -> type[Process]:
    """Find a class by its name without its module, which depends on how the program is started."""
    if name == Process.__qualname__:
        return Process
    classes = {key: cls for key, cls in Process._classes.items() if cls.__qualname__ == name}
    if len(classes) > 1:
        raise HandlerFailed(
            f"The process cannot be restored: {' and '.join(classes)} have one name. Rename one."
        )
    if not classes:
        raise HandlerFailed(
            f"The process cannot be restored: this program has no class `{name}`. "
            "Define it at the top level, before the tool, and then retry the run."
        )
    return next(iter(classes.values()))
