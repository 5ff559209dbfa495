from datetime import UTC, datetime

import pytest
from aiohttp import web

from kernova_client.errors import InvalidParams, NotFound
from kernovad import clock
from tests.support.waiting import eventually

HOUR = 3_600_000
DAY = 24 * HOUR
SMALL = {"memory": {"budgets": {"working": 200}, "consolidation_calls": 2}}


def rows(daemon, table):
    return daemon.core.store.reader.value(f"SELECT count(*) FROM {table}")


async def fill(app, count=12):
    """Each entry is 15 tokens, so twelve pass 85% of `SMALL`. The first is the least important."""
    return [
        await app.remember(f"note {chr(97 + n) * 4} " + "word " * 10, "working", importance=0.1 + n / 100)
        for n in range(count)
    ]


async def archived(kernel):
    return (await kernel.memory.list(archived=True)).items


async def test_an_entry_keeps_what_it_was_given(app, kernel):
    then = datetime(1969, 7, 20, 20, 17, tzinfo=UTC)
    fields = {"source": "log", "thread_id": "t", "metadata": {"a": 1}, "created_at": then}
    entry = await app.remember("Landed", "episodic", ["moon"], **fields)
    assert await kernel.memory.get(entry.id) == entry
    assert (entry.content, entry.layer, entry.tags) == ("Landed", "episodic", ["moon"])
    assert {name: getattr(entry, name) for name in fields} == fields


async def test_layers_have_their_defaults_and_other_names(app):
    stored = [
        await app.remember("x", tier=name) for name in (None, "system1", "working", "system2", "episodic")
    ]
    assert [(entry.layer, entry.importance) for entry in stored] == [
        ("longterm", 0.8),
        ("shortterm", 0.3),
        ("working", 0.6),
        ("longterm", 0.8),
        ("episodic", 0.5),
    ]


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"content": " \n"}, "content"),
        ({"content": "x", "layer": "midterm"}, "layer"),
        ({"content": "x", "layer": "working", "tier": "system1"}, "tier"),
        ({"content": "x", "importance": 2}, "importance"),
    ],
)
async def test_bad_input_is_refused_by_name(app, kernel, arguments, field):
    with pytest.raises(InvalidParams, match=field):
        await app.remember(**arguments)
    assert (await kernel.memory.stats()).entries == 0


async def test_a_repeated_key_stores_once(app, kernel):
    assert await app.remember("once", key="k") == await app.remember("once", key="k")
    assert (await kernel.memory.stats()).entries == 1


async def test_a_list_pages_and_filters(app, kernel):
    for n in range(5):
        await app.remember(str(n), tags=["even"] * (n % 2 == 0))
    first = await kernel.memory.list(limit=2, tags=["even"])
    second = await kernel.memory.list(limit=2, tags=["even"], cursor=first.next_cursor)
    assert [entry.content for entry in first.items + second.items] == ["4", "2", "0"]
    assert second.next_cursor is None


async def test_forgetting_leaves_nothing_in_any_table_or_index(app, kernel, daemon):
    entry = await app.remember("xyzzy")
    await kernel.memory.forget(entry.id)
    assert [rows(daemon, table) for table in ("entries", "memories", "vectors", "entry_words('xyzzy')")] == [
        0
    ] * 4
    assert (
        rows(daemon, "calls WHERE result LIKE '%xyzzy%'") + rows(daemon, "events WHERE data LIKE '%xyzzy%'")
        == 0
    )
    with pytest.raises(NotFound):
        await kernel.memory.get(entry.id)


async def test_an_expired_entry_is_hidden_at_once_and_deleted_by_cleanup(app, kernel, daemon):
    await kernel.schedules.pause("memory.cleanup", app="kernova")
    await app.remember("brief code", ttl_ms=60_000)
    await app.remember("lasting code")
    clock.jump(61_000)
    assert [entry.content for entry in await app.recall("code")] == ["lasting code"]
    assert (await kernel.memory.cleanup()).count == 1
    assert rows(daemon, "vectors") == rows(daemon, "entry_words('code')") == 1


async def test_upkeep_is_scheduled_and_thinking_is_not(app, kernel, daemon):
    schedules = (await kernel.schedules.list(app="kernova")).items
    names = {each.name for each in schedules if each.name.startswith("memory.")}
    assert names == {"memory.decay", "memory.cleanup", "memory.consolidate"}
    await app.remember("brief", ttl_ms=1000)
    clock.jump(2 * HOUR)
    await eventually(lambda: rows(daemon, "entries") == 0)


@pytest.mark.parametrize("settings", [{"memory": {"thinking_cron": "0 * * * *", "thinking_goal": "Ponder"}}])
async def test_thinking_can_be_switched_on(app, model):
    clock.jump(HOUR)
    await eventually(lambda: model.requests)
    assert model.requests[0]["messages"][-1]["content"] == "Ponder"


@pytest.mark.parametrize("passes", [1, 240])
async def test_decay_depends_on_time_and_not_on_how_often_it_runs(app, kernel, passes):
    entry = await app.remember("x", "working")
    for _ in range(passes):
        clock.jump(10 * DAY // passes)
        await kernel.memory.decay()
    assert (await kernel.memory.get(entry.id)).importance == pytest.approx(0.6 * 0.9**10, abs=1e-4)


async def test_what_has_faded_is_archived_still_recalled_and_revived_by_promotion(app, kernel):
    entry = await app.remember("the gate code", "shortterm", created_at=clock.moment(clock.now() - 10 * DAY))
    await kernel.memory.decay()
    assert (await kernel.memory.context()).entries == []
    assert [each.archived for each in await app.recall("gate")] == [True]
    promoted = await kernel.memory.promote(entry.id)
    assert (promoted.layer, promoted.importance, promoted.archived) == ("working", 0.6, False)
    assert (await kernel.memory.promote(entry.id)).layer == "longterm"
    stats = (await kernel.memory.stats()).layers
    assert [(stats[name].entries, stats[name].tokens) for name in ("shortterm", "longterm")] == [
        (0, 0),
        (1, 4),
    ]


async def test_a_context_holds_the_most_important_that_fit(app, kernel):
    entries = await fill(app, 5)
    context = await kernel.memory.context(max_tokens=40)
    assert ([entry.id for entry in context.entries], context.tokens) == ([entries[4].id, entries[3].id], 30)
    assert "note eeee" in kernel.memory.format_context_for_prompt(context)
    assert (await kernel.memory.context("aaaa", max_tokens=15)).entries[0].id == entries[0].id


@pytest.mark.parametrize("settings", [SMALL])
async def test_a_nearly_full_layer_has_its_least_important_entries_summarised(app, kernel, model):
    model.default = "the gist"
    entries = await fill(app)
    gone = await eventually(lambda: archived(kernel))
    assert {entry.id for entry in gone} == {entry.id for entry in entries[:4]}
    assert (await app.recall("aaaa"))[0].id == entries[0].id
    assert (await app.recall("gist"))[0].source == "consolidation"

    await kernel.memory.forget(entries[0].id)
    assert await archived(kernel) == []
    assert (await kernel.memory.list(tags=["summary"])).items == []


@pytest.mark.parametrize("settings", [SMALL])
async def test_a_pass_stops_at_its_cap_even_if_summaries_save_nothing(app, kernel, model):
    model.default = "long " * 200
    await fill(app, 30)
    await eventually(lambda: len(model.requests) == 2)
    (run,) = (await kernel.runs.list(kind="memory.pass")).items
    await kernel.runs.wait(run.run_id)
    assert len(model.requests) == 2


@pytest.mark.parametrize("settings", [SMALL])
@pytest.mark.parametrize(
    "replies",
    [
        [""] * 4,
        [{"content": "Cut", "finish_reason": "length"}],
        [lambda _: web.json_response({}, status=400)],
    ],
)
async def test_a_failed_summary_archives_nothing_and_can_be_made_again(app, kernel, model, replies):
    model.script(*replies)
    await fill(app)
    (run,) = (await kernel.runs.list(kind="memory.pass")).items
    assert (await kernel.runs.wait(run.run_id)).status == "failed"
    assert await archived(kernel) == []
    assert (await kernel.memory.consolidate()).count == 4


@pytest.mark.parametrize("settings", [{"memory": SMALL["memory"] | {"model": "local/nobody/nothing"}}])
async def test_consolidation_never_starts_a_download(app, kernel):
    await fill(app)
    assert (await kernel.memory.consolidate()).count == 0
    assert (await kernel.runs.list(kind="memory.pass")).items == []
