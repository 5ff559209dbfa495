from kernova_client.protocol import tasks as rpc
from kernova_client.protocol.base import Done, Owned, Page, Remove
from kernova_client.protocol.runs import ListRuns, Run, Started
from kernovad.api.caller import Caller, serves
from kernovad.api.trust import not_public
from kernovad.automation.queue import TASKS, Queue, enqueue
from kernovad.engine import Engine, RunOptions
from kernovad.engine.views import run_page
from kernovad.kinds.task import TASK
from kernovad.store import Store, Tx


class TaskApi:
    def __init__(self, store: Store, engine: Engine, queue: Queue) -> None:
        self._store = store
        self._engine = engine
        self._queue = queue

    @serves(rpc.ENQUEUE)
    async def enqueue(self, caller: Caller, params: rpc.Enqueue) -> Started:
        def begin(tx: Tx, options: RunOptions) -> str:
            if caller.is_user:
                # Any app that defines the name may come to serve the task, so all of them must agree.
                defined = TASKS.named(tx, params.handler)
                if not (defined and all(each.value.public for each in defined)):
                    raise not_public("task", params.handler)
            return enqueue(tx, params, options)

        return Started(await caller.start(TASK.kind, begin))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(lambda tx: TASKS.remove(tx, caller.app, params.name, only_there=caller.chose_app))
        return Done()

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: rpc.ListTasks) -> Page[Run]:
        query = ListRuns(
            kind=TASK.kind,
            name=params.handler,
            status=params.status,
            app=params.app,
            limit=params.limit,
            cursor=params.cursor,
        )
        return await self._store.read(
            lambda db: run_page(db, query, caller.scope, self._engine.is_closed, caller.user_app)
        )

    @serves(rpc.STATS)
    async def stats(self, caller: Caller, params: Owned) -> rpc.QueueStats:
        return await self._queue.stats(caller.scope)
