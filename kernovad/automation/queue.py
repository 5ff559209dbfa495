"""The queue. A handler is a lane of the engine, which has slots only while a client serves it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import structs

from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Value
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.tasks import Enqueue, HandlerStats, QueueStats
from kernovad import definitions
from kernovad.definitions import Catalog
from kernovad.engine import Engine, RunOptions, StepCall, runs, start
from kernovad.engine.lifecycle import MAX_LEVEL
from kernovad.handlers import Handler, Peers, unserved
from kernovad.kinds.ask import ASK
from kernovad.kinds.task import TASK, TaskInput, task_lane
from kernovad.store import Reader, Row, Store, Tx

DEFAULT_CONCURRENCY = 16
_MAX_COUNTED = 100_000

# The level from which a line of tasks starts a new tree. Those below it are left for the last task's own calls.
_LAST_LEVEL = MAX_LEVEL // 2


class TaskOptions(Value, kw_only=True):
    """How a handler's tasks are run."""

    name: str
    concurrency: int
    timeout_ms: int | None
    idempotent: bool
    public: bool = False


TASKS = Catalog("task", TaskOptions)


def enqueue(tx: Tx, task: Enqueue, options: RunOptions) -> str:
    parent = options.parent
    # A handler may enqueue its own next page without end. An agent may not.
    if parent and parent.level >= _LAST_LEVEL and parent.depth == 0:
        by_agent = any(run.kind == ASK.kind for run in runs.lineage(tx, parent))
        parent = parent if by_agent else None
    options = structs.replace(
        options, name=task.handler, background=True, delay_ms=task.delay_ms, parent=parent
    )
    return start(tx, TASK, TaskInput(task.handler, task.payload, task.max_retries), options)


class Queue:
    def __init__(self, store: Store, engine: Engine, peers: Peers) -> None:
        self._store = store
        self._engine = engine
        self._peers = peers
        self._options: dict[str, TaskOptions] = {}
        for definition in TASKS.all(store.reader):
            self._update_options(definition.name)
        peers.on_offers_changed.append(self._changed)
        store.listen(definitions.CHANGED, self._changed)

    async def options(self, call: StepCall, name: str) -> TaskOptions:
        while name not in self._options:
            await call.until(_handler(name).topic)
        return self._options[name]

    async def stats(self, owner: str | None) -> QueueStats:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for name, status, count in await self._store.read(lambda db: _counts(db, owner)):
            counts[name][status] = count
        handlers = [
            HandlerStats(
                handler=name,
                clients=len(self._peers.offering(_handler(name))),
                concurrency=self._options[name].concurrency if name in self._options else None,
                **counts[name],
            )
            for name in sorted({*counts, *(self._options if owner is None else ())})
        ]
        return QueueStats(handlers=handlers, **sum(counts.values(), Counter[str]()))

    def problems(self) -> Iterator[Problem]:
        db = self._store.reader
        for (name,) in db.all(
            "SELECT DISTINCT handler FROM task_counts WHERE status = 'pending' AND tasks > 0"
        ):
            lane = task_lane(name)
            if self._engine.is_closed(lane) and (count := runs.ready_count(db, lane, _MAX_COUNTED)):
                yield unserved(lane, count)

    def _changed(self, changed: Handler | Named) -> None:
        if changed.kind == TASKS.kind:
            self._update_options(changed.name)

    def _update_options(self, name: str) -> None:
        """Several apps may define one name. The strictest options hold, among the apps that are serving it."""
        serving = {peer.app for peer in self._peers.offering(_handler(name))}
        defined = TASKS.named(self._store.reader, name)
        options = [each.value for each in defined if each.app in serving] or [each.value for each in defined]
        self._options.pop(name, None)
        if options:
            self._options[name] = TaskOptions(
                name=name,
                concurrency=min(each.concurrency for each in options),
                timeout_ms=min((each.timeout_ms for each in options if each.timeout_ms), default=None),
                idempotent=all(each.idempotent for each in options),
            )
        self._engine.set_capacity(
            task_lane(name), self._options[name].concurrency if options and serving else 0
        )


def _counts(db: Reader, owner: str | None) -> list[Row]:
    """A handler, a status and a number of tasks."""
    whose, bindings = ("", ()) if owner is None else ("AND owner = ?", (owner,))
    sql = f"SELECT handler, status, sum(tasks) FROM task_counts WHERE tasks > 0 {whose} GROUP BY 1, 2"
    return db.all(sql, bindings)


def _handler(name: str) -> Handler:
    return Handler.of("", TASKS.kind, name)
