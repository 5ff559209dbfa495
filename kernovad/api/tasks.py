from kernova_client.protocol import tasks as rpc
from kernova_client.protocol.base import Defined, Done, Owned, Page, Remove
from kernova_client.protocol.runs import ListRuns, Run, Started
from kernovad.api.caller import Caller, serves
from kernovad.automation.queue import DEFAULT_CONCURRENCY, TASKS, Queue, TaskOptions, enqueue
from kernovad.engine import Engine
from kernovad.engine.views import run_page
from kernovad.handlers import Handler, Peers
from kernovad.kinds.task import TASK
from kernovad.store import Store


class TaskApi:
    def __init__(self, store: Store, engine: Engine, peers: Peers, queue: Queue) -> None:
        self._store = store
        self._engine = engine
        self._peers = peers
        self._queue = queue

    @serves(rpc.ENQUEUE)
    async def enqueue(self, caller: Caller, params: rpc.Enqueue) -> Started:
        return Started(await caller.start(TASK.kind, lambda tx, options: enqueue(tx, params, options)))

    @serves(rpc.DEFINE)
    async def define(self, caller: Caller, params: rpc.DefineTask) -> Defined:
        terms = TaskOptions(
            name=params.name,
            concurrency=params.concurrency or DEFAULT_CONCURRENCY,
            timeout_ms=params.timeout_ms,
            idempotent=params.idempotent,
        )
        defined = await caller.write(lambda tx: TASKS.define(tx, caller.app, terms.name, terms))
        self._peers.offer(caller.peer, Handler(caller.app, TASKS.kind, terms.name))
        return defined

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
        return await self._store.read(lambda db: run_page(db, query, caller.scope, self._engine.is_closed))

    @serves(rpc.STATS)
    async def stats(self, caller: Caller, params: Owned) -> rpc.QueueStats:
        return await self._queue.stats(caller.scope)
