from kernova_client.protocol import threads as rpc
from kernova_client.protocol.base import Done
from kernova_client.protocol.messages import Message
from kernovad.api.caller import Caller, serves
from kernovad.memory import threads
from kernovad.store import Reader, Store, Tx


class ThreadApi:
    def __init__(self, store: Store) -> None:
        self._store = store

    @serves(rpc.ADD_MESSAGE)
    async def add_message(self, caller: Caller, params: rpc.AddMessage) -> Done:
        def add(tx: Tx) -> Done:
            thread = threads.ensure(tx, caller.owner, params.thread_id)
            threads.append(tx, thread, [Message(params.role, params.content)])
            return Done()

        return await caller.write(add)

    @serves(rpc.GET_CONTEXT)
    async def get_context(self, caller: Caller, params: rpc.GetContext) -> rpc.ThreadContext:
        def read(db: Reader) -> rpc.ThreadContext:
            thread = threads.find(db, caller.owner, params.thread_id)
            messages = [] if thread is None else threads.history(db, thread, threads.last_message(db, thread))
            return rpc.ThreadContext(None, messages)

        return await self._store.read(read)
