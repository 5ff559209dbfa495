"""The engine alone, on real SQLite, with small programs."""

import asyncio

import pytest

from kernova_client.errors import Conflict, ModelUnavailable
from kernovad import clock
from kernovad.config.settings import EngineSettings
from kernovad.engine import Engine, Retry, RunOptions, Step, post, runs, signal, start
from kernovad.kinds import Program
from kernovad.store import Store, load
from tests.support.waiting import eventually

MAIN, CHILD = Program("main", str, object), Program("child", str, object)
ECHO, OTHER = Step("echo", str, str), Step("other", str, str)
DAY = 86_400_000


class Rig:
    def __init__(self, store):
        self.store, self.made, self.programs = store, [], {}
        self.on_step = None

    async def boot(self, slots=8):
        self.engine = Engine(self.store, EngineSettings(max_concurrent_runs=slots))
        for program in (MAIN, CHILD):
            self.engine.bind_program(
                program, lambda ctx, input, kind=program.kind: self.programs[kind](ctx, input)
            )
        self.engine.bind(ECHO, self._echo)
        await self.engine.recover()
        self._serving = asyncio.create_task(self.engine.serve())

    async def halt(self, *, crash=False):
        self._serving.cancel()
        running = self.store.reader.all("SELECT id FROM runs WHERE status = 'running'")
        await self.engine.close()
        self.store._listeners.clear()
        for row in running if crash else ():
            await self.store.write(
                lambda tx, row=row: tx.execute("UPDATE runs SET status = 'running' WHERE id = ?", row)
            )

    async def start(self, function=None, input="", **options):
        self.programs["main"] = function or self.programs["main"]
        return await self.store.write(lambda tx: start(tx, MAIN, input, RunOptions(**options)))

    async def result(self, run_id):
        run = await self.engine.wait(run_id)
        return load(run.output) if run.status == "completed" else load(run.error)["code"]

    def run(self, run_id):
        return runs.require(self.store.reader, run_id)

    async def parked(self, run_id):
        await eventually(lambda: self.run(run_id).status == "waiting" and run_id not in self.engine._slots)

    def signal(self, run_id, key, value):
        return self.store.write(lambda tx: signal(tx, run_id, key, value))

    def change(self, how, run_id):
        return self.store.write(lambda tx: getattr(self.engine.finalizer, how)(tx, runs.require(tx, run_id)))

    async def _echo(self, call, text):
        self.made.append(text)
        if self.on_step:
            await self.on_step(call, text)
        return lambda tx: text


@pytest.fixture
async def rig(tmp_path):
    rig = Rig(Store(tmp_path / "kernova.db"))
    await rig.boot()
    yield rig
    await rig.halt()
    await rig.store.close()
    clock.jump(-clock._offset_ms)


async def echo(ctx, text):
    return await ctx.step("echo", ECHO, text)


async def echo_wait_echo(ctx, _):
    return [await ctx.step("a", ECHO, "a"), await ctx.wait("go", str), await ctx.step("b", ECHO, "b")]


async def test_a_waiting_run_leaves_memory_and_resumes_from_its_records(rig):
    run_id = await rig.start(echo_wait_echo)
    await rig.parked(run_id)
    await rig.halt()
    await rig.boot()
    assert [await rig.signal(run_id, "go", value) for value in ("first", "second")] == [True, False]
    assert await rig.result(run_id) == ["a", "first", "b"]
    assert rig.made == ["a", "b"]


async def test_a_signal_sent_before_its_wait_is_kept(rig):
    rig.on_step = lambda call, text: rig.signal(call.run.id, "go", "early")
    assert await rig.result(await rig.start(echo_wait_echo)) == ["a", "early", "b"]


async def test_no_signal_is_lost_as_a_run_parks(rig):
    async def signalled_after(turns):
        run_id = await rig.start(echo_wait_echo)
        for _ in range(turns):
            await asyncio.sleep(0)
        await rig.signal(run_id, "go", "x")
        return await rig.result(run_id)

    for turns in range(0, 400, 5):
        assert await signalled_after(turns) == ["a", "x", "b"]


async def test_deadlines_are_wall_time_and_a_timeout_beats_a_later_signal(rig):
    async def program(ctx, _):
        await ctx.sleep("nap", DAY)
        return await ctx.wait("go", str, timeout_ms=DAY)

    run_id = await rig.start(program)
    for topic in ("nap", "go"):
        await eventually(lambda topic=topic: runs.waiting_on(rig.store.reader, run_id) == [topic])
        clock.jump(DAY)
    assert await rig.result(run_id) is None
    assert not await rig.signal(run_id, "go", "late")


async def test_one_branch_works_while_another_waits_and_results_keep_their_order(rig):
    release = asyncio.Event()
    rig.on_step = lambda call, text: release.wait()
    run_id = await rig.start(
        lambda ctx, _: ctx.gather([ctx.step("a", ECHO, "a"), ctx.wait("x", str), ctx.wait("y", str)])
    )
    await eventually(lambda: rig.made)
    await rig.signal(run_id, "y", "Y")
    assert rig.run(run_id).status == "running"
    release.set()
    await rig.parked(run_id)
    await rig.signal(run_id, "x", "X")
    assert (await rig.result(run_id), rig.made) == (["a", "X", "Y"], ["a"])


async def test_a_branch_may_return_an_exception_without_raising_it(rig):
    async def describe(_ctx):
        return ValueError("only a value")

    async def program(ctx, _):
        return [str(each) for each in await ctx.gather([describe(ctx), echo(ctx, "a")])]

    assert await rig.result(await rig.start(program)) == ["only a value", "a"]


async def test_runs_start_by_priority_then_age_and_a_waiting_one_holds_no_slot(rig):
    await rig.halt()
    started = [
        await rig.start(echo_wait_echo, name=str(n), priority=p) for n, p in enumerate([0, -10, 20, 0])
    ]
    order = []

    async def note(call, _text):
        order.append(call.run.name)

    rig.on_step = note
    await rig.boot(slots=1)
    for run_id in started:
        await rig.parked(run_id)
    assert order == ["2", "0", "3", "1"]


async def test_runs_begin_a_step_in_the_order_in_which_they_reach_it(rig):
    texts = [str(number) for number in range(16)]
    started = await asyncio.gather(
        *(rig.start(lambda ctx, text: ctx.step("q", ECHO, text), text) for text in texts)
    )
    assert [await rig.result(run_id) for run_id in started] == rig.made == texts


async def test_a_retry_waits_and_calls_the_body_with_a_higher_attempt(rig):
    async def flaky(call, _text):
        if call.attempt < 2:
            raise Retry(ModelUnavailable("down"), DAY)

    rig.on_step = flaky
    run_id = await rig.start(echo, "x")
    await rig.parked(run_id)
    assert rig.made == ["x"]
    clock.jump(DAY)
    assert (await rig.result(run_id), rig.made) == ("x", ["x", "x"])


async def test_retrying_a_run_makes_only_the_failed_step_of_the_failed_child_again(rig):
    async def failing(_call, text):
        if rig.made == ["parent", "child", "fragile"]:
            raise ModelUnavailable("down")

    async def parent(ctx, _):
        return [await echo(ctx, "parent"), await ctx.child("c", CHILD, "")]

    async def child(ctx, _):
        return [await echo(ctx, "child"), await ctx.step("f", ECHO, "fragile")]

    rig.on_step, rig.programs["child"] = failing, child
    run_id = await rig.start(parent)
    assert await rig.result(run_id) == "model_unavailable"
    await rig.change("retry", run_id)
    assert await rig.result(run_id) == ["parent", ["child", "fragile"]]
    assert rig.made == ["parent", "child", "fragile", "fragile"]
    with pytest.raises(Conflict):
        await rig.change("retry", run_id)


async def test_cancelling_passes_down_the_tree_and_a_retry_brings_back_what_was_awaited(rig):
    async def parent(ctx, _):
        await ctx.spawn("s", CHILD, "", name="spawned")
        return await ctx.child("c", CHILD, "", name="awaited")

    def children():
        return {child.name: child for child in runs.children(rig.store.reader, run_id)}

    rig.programs["child"] = lambda ctx, _: ctx.wait("go", str)
    run_id = await rig.start(parent)
    await rig.parked(run_id)
    await rig.change("cancel", run_id)
    assert [child.status for child in children().values()] == ["cancelled", "cancelled"]
    await rig.change("retry", run_id)
    await rig.signal(children()["awaited"].id, "go", "done")
    assert (await rig.result(run_id), children()["spawned"].status) == ("done", "cancelled")


async def test_drain_takes_what_was_posted_once(rig):
    async def program(ctx, _):
        await ctx.wait("1", int)
        first = await ctx.drain("d1", "mail", str)
        await ctx.wait("2", int)
        return [first, await ctx.drain("d2", "mail", str), await ctx.drain("d3", "mail", str)]

    run_id = await rig.start(program)
    for key, letters in (("1", "ab"), ("2", "c")):
        await eventually(lambda key=key: runs.waiting_on(rig.store.reader, run_id) == [key])
        await rig.store.write(
            lambda tx, letters=letters: [post(tx, run_id, "mail", each) for each in letters]
        )
        await rig.signal(run_id, key, 0)
    assert await rig.result(run_id) == [["a", "b"], ["c"], []]


async def test_a_program_that_changed_its_steps_fails_loudly(rig):
    run_id = await rig.start(echo_wait_echo)
    await rig.parked(run_id)
    rig.programs["main"] = lambda ctx, _: ctx.step("a", OTHER, "a")
    await rig.signal(run_id, "go", "x")
    assert await rig.result(run_id) == "replay_mismatch"


async def test_a_run_that_starts_itself_without_end_is_stopped(rig):
    rig.programs["child"] = lambda ctx, _: ctx.child("again", CHILD, "")
    assert await rig.result(await rig.start(rig.programs["child"])) == "chain_limit"


async def test_a_time_limit_ends_a_waiting_run(rig):
    run_id = await rig.start(echo_wait_echo, timeout_ms=DAY)
    await rig.parked(run_id)
    clock.jump(DAY)
    assert await rig.result(run_id) == "timeout"


async def test_a_result_that_the_disk_refuses_is_written_later_and_not_made_again(rig):
    async def fill_disk(_call, _text):
        await rig.store.write(lambda tx: tx.value(f"PRAGMA max_page_count = {tx.value('PRAGMA page_count')}"))

    rig.on_step = fill_disk
    run_id = await rig.start(echo, "x" * 100_000)
    await eventually(lambda: rig.store.problem)
    await rig.store.write(lambda tx: tx.value("PRAGMA max_page_count = 1000000"))
    assert (await rig.result(run_id), len(rig.made)) == ("x" * 100_000, 1)


async def test_a_run_that_is_claimed_as_the_engine_closes_is_stopped_too(rig):
    rig.on_step = lambda _call, _text: asyncio.Event().wait()
    for turns in range(6):
        run_id = await rig.start(echo)
        for _ in range(turns):
            await asyncio.sleep(0)
        await rig.halt()
        assert (rig.run(run_id).status, rig.engine._slots) == ("pending", {})
        await rig.boot()


async def test_a_burst_of_kills_fails_no_run(rig):
    rig.on_step = lambda _call, _text: asyncio.Event().wait()
    run_id = await rig.start(echo, "innocent")
    for attempts, life_ms in ((1, 0), (2, 0), (3, 0), (4, 3000), *[(4, 10_000)] * 6):
        clock.jump(life_ms)
        await eventually(lambda n=attempts: len(rig.made) == n)
        await rig.halt(crash=True)
        await rig.boot()
    rig.on_step = None
    clock.jump(30_000)
    assert (await rig.result(run_id), len(rig.made)) == ("innocent", 5)


async def test_only_the_run_that_keeps_crashing_the_daemon_is_failed(rig):
    poison_runs, hold_bystander = asyncio.Event(), True

    async def step(_call, text):
        if text == "poison":
            poison_runs.set()
        if text == "poison" or hold_bystander:
            await asyncio.Event().wait()

    rig.on_step = step
    poison, bystander = await rig.start(echo, "poison"), await rig.start(echo, "bystander")
    await eventually(lambda: len(rig.made) == 2)
    for _ in range(10):
        if rig.run(poison).status == "failed":
            break
        await poison_runs.wait()
        poison_runs.clear()
        await rig.halt(crash=True)
        hold_bystander = rig.run(bystander).interruptions < 1
        await rig.boot()
        clock.jump(30_000)
    assert [await rig.result(poison), await rig.result(bystander)] == ["crash_loop", "bystander"]


async def test_runs_that_start_in_one_commit_claim_no_more_than_the_free_slots(rig):
    release = asyncio.Event()
    rig.on_step = lambda call, text: release.wait()
    await rig.store.write(lambda tx: None)

    def start_claimed(tx):
        return runs.require(tx, start(tx, MAIN, "x", RunOptions(claim=rig.engine.claim_at_start)))

    rig.programs["main"] = echo
    stored = await asyncio.gather(*(rig.store.write(start_claimed) for _ in range(11)))
    assert [run.status for run in stored] == ["running"] * 8 + ["pending"] * 3
    await eventually(lambda: len(rig.made) == 8)

    release.set()
    assert [await rig.result(run.id) for run in stored] == ["x"] * 11
    assert len(rig.made) == 11


async def test_a_new_run_does_not_overtake_one_that_waits_for_a_slot(rig):
    await rig.halt()
    await rig.boot(slots=1)
    earlier = await rig.start(echo, "earlier")
    later = await rig.start(echo, "later", claim=rig.engine.claim_at_start)

    await asyncio.gather(rig.result(earlier), rig.result(later))
    assert rig.made == ["earlier", "later"]


async def test_a_run_that_is_cancelled_in_the_commit_that_claims_it_makes_no_step(rig):
    await rig.store.write(lambda tx: None)
    rig.programs["main"] = echo
    options = RunOptions(run_id="run_1", claim=rig.engine.claim_at_start)
    await asyncio.gather(
        rig.store.write(lambda tx: start(tx, MAIN, "", options)), rig.change("cancel", "run_1")
    )

    assert await rig.result("run_1") == "cancelled"
    assert rig.made == []


async def restart_in_one_commit(rig, run_id, *, meanwhile):
    """Cancel, retry and claim a running run. What `meanwhile` wakes writes just after that commit."""
    async with rig.store.paused():
        changes = [rig.change("cancel", run_id), rig.change("retry", run_id)]
        rig.engine._lane_ready(rig.run(run_id).lane)
        await eventually(lambda: len(rig.store._queue) == 3)
        changes.append(rig.store.write(lambda _tx: (meanwhile(), slow_commit(rig.store))))
    await asyncio.gather(*changes)


def slow_commit(store):
    """The commit in progress lasts until another write has been queued."""
    run = store._commit_thread.run

    async def later(commit):
        store._commit_thread.run = run
        await eventually(lambda: store._queue)
        await run(commit)

    store._commit_thread.run = later


@pytest.mark.parametrize("last_write", ["record", "note", "failure", "parking"])
async def test_a_cancelled_execution_writes_nothing_once_its_run_has_been_retried(rig, last_write):
    gate, written, executions = asyncio.Event(), [], []

    async def body(call, text):
        await gate.wait()
        if last_write == "note":
            call.on_begin(lambda _tx: written.append(f"note of {text}"))
            await call.begin(text)
        return lambda _tx: written.append(text) or text

    async def program(ctx, _):
        executions.append(ctx)
        if len(executions) > 1:
            return await ctx.step("work", OTHER, "second")
        if last_write in ("record", "note"):
            return await ctx.step("work", OTHER, "first")
        await gate.wait()
        if last_write == "failure":
            raise ModelUnavailable("Too late.")
        return await ctx.wait("never", str)

    rig.engine.bind(OTHER, body)
    run_id = await rig.start(program)
    await eventually(lambda: executions)
    await restart_in_one_commit(rig, run_id, meanwhile=gate.set)
    await eventually(lambda: rig.run(run_id).status != "running")
    assert (rig.run(run_id).status, load(rig.run(run_id).output)) == ("completed", "second")
    assert written == (["note of second", "second"] if last_write == "note" else ["second"])
    assert len(executions) == 2
