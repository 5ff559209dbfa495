from kernova_client.errors import Conflict, NotFound
from kernova_client.protocol import threads as rpc
from kernova_client.protocol.base import Done, Page
from kernova_client.protocol.messages import Message
from kernovad.api.caller import Caller, serves
from kernovad.api.memory import reach
from kernovad.memory import threads, turns
from kernovad.memory.window import Windows
from kernovad.store import Store, Tx


class ThreadApi:
    def __init__(self, store: Store, windows: Windows) -> None:
        self._store = store
        self._windows = windows

    @serves(rpc.ADD_MESSAGE)
    async def add_message(self, caller: Caller, params: rpc.AddMessage) -> Done:
        def add(tx: Tx) -> Done:
            thread = threads.ensure(tx, caller.owner, params.thread_id)
            threads.append(tx, thread, [Message(params.role, params.content)])
            self._windows.slide(tx, thread, caller.app)
            return Done()

        return await caller.write(add)

    @serves(rpc.GET_CONTEXT)
    async def get_context(self, caller: Caller, params: rpc.GetContext) -> rpc.ThreadContext:
        thread = threads.find(self._store.reader, caller.owner, params.thread_id)
        if thread is None:
            return rpc.ThreadContext(None, [])
        await self._windows.settle(thread)
        return await self._store.read(lambda db: self._windows.context(db, thread))

    @serves(rpc.MESSAGES)
    async def messages(self, caller: Caller, params: rpc.ListMessages) -> Page[Message]:
        thread = threads.find(self._store.reader, caller.owner, params.thread_id)
        return await self._store.read(lambda db: threads.messages(db, thread, params))

    @serves(rpc.LIST)
    async def list_threads(self, caller: Caller, params: rpc.ListThreads) -> Page[rpc.ThreadInfo]:
        return await self._store.read(lambda db: threads.listed(db, reach(caller), params))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: rpc.RemoveThread) -> Done:
        def remove(tx: Tx) -> Done:
            thread = threads.find(tx, caller.owner, params.thread_id)
            if thread is None:
                raise NotFound(f"There is no thread `{params.thread_id}`. See thread.list.")
            if turns.is_busy(tx, thread):
                raise Conflict(f"An ask on `{params.thread_id}` has not ended. Wait for it, or cancel it.")
            threads.remove(tx, caller.owner, params.thread_id)
            return Done()

        return await caller.write(remove)
