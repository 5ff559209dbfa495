"""Random programs, under random signals, cancels, retries, crashes and jumps of the clock."""

import asyncio
import contextlib
import itertools
import re
from collections import Counter

import pytest

from kernova_client.errors import Conflict, ModelUnavailable
from kernovad import clock
from kernovad.config.settings import EngineSettings
from kernovad.engine import Engine, Retry, RunOptions, Step, runs, signal, start
from kernovad.kinds import Program
from kernovad.store import Store, load
from tests.support.waiting import eventually

SEEDS = 12
SLOTS, RUNS, DISTURBANCES = 2, 6, 60
HOUR = 3_600_000
# One more, and a run that they all interrupted would rightly fail with `crash_loop`.
MOST_CRASHES = 4

TREE = Program("tree", list, object)
WORK = Step("work", list, str)

MOVES = {
    "pending": {"running", "cancelled"},
    "running": {"pending", "waiting", "completed", "failed", "cancelled"},
    "waiting": {"pending", "cancelled"},
    "failed": {"pending"},
    "cancelled": {"pending"},
}

# In the database, so that a crash forgets exactly what it makes the engine forget.
WITNESS = """
CREATE TABLE effects (key TEXT, status TEXT);
CREATE TABLE moves (before TEXT, after TEXT, running INTEGER);
CREATE TRIGGER moved AFTER UPDATE OF status ON runs WHEN old.status != new.status BEGIN
    INSERT INTO moves SELECT old.status, new.status, count(*) FROM runs WHERE status = 'running' AND level = 0;
END;
"""


def tree(chance, keys, depth=3):
    """A program as data: a kind, a key that is unique in the test, and the trees below it."""
    leaves = ["step", "step", "retried step", "failing step", "wait", "sleep"]
    kind = chance.choice(["in turn", "gather", "child"] if depth and chance.random() < 0.8 else leaves)
    width = {"in turn": 3, "gather": 3, "child": 1}.get(kind, 0)
    return [
        kind,
        f"k{next(keys)}",
        [tree(chance, keys, depth - 1) for _ in range(width and chance.randint(1, width))],
    ]


async def interpret(ctx, node):
    kind, key, below = node
    match kind:
        case "in turn":
            return [await interpret(ctx, each) for each in below]
        case "gather":
            return await ctx.gather([interpret(ctx, each) for each in below])
        case "child":
            return [await ctx.child(key, TREE, below[0])]
        case "wait":
            return await ctx.wait(key, str)
        case "sleep":
            return await ctx.sleep(key, HOUR) or key
    return await ctx.step(key, WORK, node)


def value_of(node):
    return [value_of(each) for each in node[2]] or node[1]


def keys_in(node, suffix, *, of_children=True):
    if node[0].endswith(suffix):
        yield node[1]
    for each in node[2] if of_children or node[0] != "child" else ():
        yield from keys_in(each, suffix, of_children=of_children)


class World:
    def __init__(self, folder, chance):
        self.chance = chance
        self.crashes = 0
        self._folder = folder
        self._has_failed = set()

    async def boot(self):
        self.store = Store(self._folder / f"{self.crashes}.db", durable=False)
        if not self.crashes:
            await self.store.write(lambda tx: tx.execute(WITNESS))
        self.engine = Engine(self.store, EngineSettings(max_concurrent_runs=SLOTS))
        self.engine.bind_program(TREE, interpret)
        self.engine.bind(WORK, self._work)
        await self.engine.recover()
        self._serving = asyncio.create_task(self.engine.serve())

    async def halt(self):
        self._serving.cancel()
        await self.engine.close()
        await self.store.close()

    async def crash(self):
        """Go on from a copy of what has been committed, which is all that SIGKILL leaves."""
        if self.crashes < MOST_CRASHES:
            self.crashes += 1
            (self._folder / f"{self.crashes}.db").write_bytes(self.store.reader.connection.serialize("main"))
            await self.halt()
            await self.boot()

    def column(self, sql):
        return [row[0] for row in self.store.reader.all(sql)]

    async def change(self, how, run_id):
        with contextlib.suppress(Conflict):
            await self.store.write(
                lambda tx: getattr(self.engine.finalizer, how)(tx, runs.require(tx, run_id))
            )

    async def answer(self, run_id, share):
        node = load(runs.require(self.store.reader, run_id).input)
        for key in keys_in(node, "wait", of_children=False):
            if self.chance.random() < share:
                await self.store.write(lambda tx, key=key: signal(tx, run_id, key, key))

    async def _work(self, call, node):
        kind, key, _ = node
        for _ in range(self.chance.randrange(4)):
            await asyncio.sleep(self.chance.choice([0, 0, 0.001]))
        if kind == "retried step" and call.attempt == 1:
            raise Retry(ModelUnavailable("Later."), HOUR)
        if kind == "failing step" and key not in self._has_failed:
            self._has_failed.add(key)
            raise ModelUnavailable("Not this time.")
        if key not in self._has_failed and self.chance.random() < 0.1:
            # A cancel that commits just before the step's record, when it is too late to stop the body.
            self._has_failed.add(key)
            self.store.write(lambda tx: self.engine.finalizer.cancel(tx, call.run))
        sql = "INSERT INTO effects SELECT ?, status FROM runs WHERE id = ?"
        return lambda tx: tx.execute(sql, (key, call.run.id)) and key


@pytest.fixture
async def world(tmp_path, chance, caplog):
    world = World(tmp_path, chance)
    await world.boot()
    yield world
    await world.halt()
    clock.jump(-clock._offset_ms)
    assert [record.getMessage() for record in caplog.get_records("call") if record.exc_info] == []


async def disturb(world, roots):
    chance = world.chance
    weights = {"answer": 4, "cancel": 2, "retry": 4, "restart": 3, "jump": 1, "crash": 1, "pause": 4}
    (action,) = chance.choices(list(weights), list(weights.values()))
    if action == "answer":
        await world.answer(chance.choice(world.column("SELECT id FROM runs")), 0.5)
    elif action == "cancel":
        await world.change(action, chance.choice(world.column("SELECT id FROM runs")))
    elif action == "retry":
        await world.change(action, chance.choice(roots))
    elif action == "restart":
        root = chance.choice(roots)
        await asyncio.gather(world.change("cancel", root), world.change("retry", root))
    elif action == "jump":
        clock.jump(HOUR)
    elif action == "crash":
        await world.crash()
    else:
        await asyncio.sleep(0.001)


async def test_runs_move_only_as_they_may_and_end_as_if_undisturbed(world, chance):
    keys = itertools.count()
    trees = {f"run{number}": tree(chance, keys) for number in range(RUNS)}
    for run_id, node in trees.items():
        await world.store.write(lambda tx, id=run_id, node=node: start(tx, TREE, node, RunOptions(run_id=id)))
    for _ in range(DISTURBANCES):
        await disturb(world, list(trees))

    async def help_along():
        for run_id in world.column("SELECT id FROM runs WHERE ended_at IS NULL"):
            await world.answer(run_id, 1)
        for run_id in trees:
            await world.change("retry", run_id)
        clock.jump(HOUR)
        return not world.column("SELECT id FROM runs WHERE status != 'completed'")

    await eventually(help_along)

    db = world.store.reader
    outputs = {id: load(runs.require(db, id).output) for id in trees}
    assert outputs == {id: value_of(node) for id, node in trees.items()}
    steps = [key for node in trees.values() for key in keys_in(node, "step")]
    assert Counter(world.column("SELECT key FROM effects")) == Counter(steps)
    assert set(world.column("SELECT status FROM effects")) <= {"running"}
    children = [key for node in trees.values() for key in keys_in(node, "child")]
    assert Counter(world.column("SELECT parent_key FROM runs WHERE level > 0")) == Counter(children)
    assert [move for move in db.all("SELECT before, after FROM moves") if move[1] not in MOVES[move[0]]] == []
    assert max(world.column("SELECT running FROM moves")) <= SLOTS
    assert world.column("SELECT topic FROM waits") == []
    for story in world.column(
        "SELECT group_concat(substr(type, 5), ' ' ORDER BY seq) FROM events GROUP BY run_id"
    ):
        assert re.fullmatch("created( (failed|cancelled) retried)* completed", story)
