import pytest

from kernova_client.errors import InvalidParams, LimitExceeded, NotFound
from kernovad import clock
from tests.support.daemons import cli
from tests.support.waiting import eventually

DAY = 86_400_000
TOOLS = {"built_in_tools": {"enabled": ["remember", "recall", "forget", "search_threads"]}}


@pytest.fixture
def prompt(app, model):
    async def prompt(goal, **options):
        await app.ask(goal, **options)
        return "\n".join(message["content"] for message in model.requests[-1]["messages"])

    return prompt


@pytest.fixture
def use(kernel):
    async def use(name, /, owner="ann", **arguments):
        result = await kernel.tools.invoke(name=name, arguments=arguments, owner=owner)
        return result.output if result.success else result.error.code

    return use


async def recalled(app, query, **options):
    return [entry.content for entry in await app.recall(query, **options)]


async def test_a_repeat_refreshes_its_entry(app, kernel):
    first = await app.remember("likes thai food", tags=["Food"], ttl_ms=100 * DAY)
    clock.jump(50 * DAY)
    again = await app.remember("Likes  Thai food.", tags=["food", "taste"])
    assert (again.id, again.tags, again.importance, again.expires_at) == (
        first.id,
        ["Food", "taste"],
        0.8,
        None,
    )
    assert again.repeated_at > again.created_at
    assert await recalled(app, "taste", tags=["FOOD"]) == ["Likes  Thai food."]
    assert (await kernel.memory.stats()).entries == 1


@pytest.mark.parametrize(
    "other",
    [
        {"content": "not paid"},
        {"metadata": {"order": 2}},
        {"thread_id": "t"},
        {"created_at": "2020-01-01T00:00:00"},
        {"owner": "bob"},
        {"shared": True},
    ],
)
async def test_what_only_resembles_an_entry_is_not_merged(app, other):
    assert (await app.remember("paid")).id != (await app.remember(**{"content": "paid"} | other)).id


async def test_copies_do_not_crowd_a_prompt(app, prompt):
    for n in range(12):
        await app.remember("likes Thai food", metadata={"n": n})
        await app.remember(f"really likes spicy Thai food {n}")
    await app.remember("must avoid food that holds peanuts, or any trace of other nuts")
    shown = await prompt("order Thai food")
    assert (shown.count("] likes Thai food"), "peanuts" in shown) == (1, True)


async def test_the_later_fact_is_shown_as_later(app, prompt):
    for city in ("Oslo", "Lima"):
        await app.remember(f"I live in {city}")
    shown = await prompt("Where do I live?")
    assert shown.index("the later one holds") < shown.index("Oslo") < shown.index("Lima")
    clock.jump(1000)
    await app.remember("I live in Oslo")
    shown = await prompt("Where do I live?")
    assert shown.index("Lima") < shown.index("Oslo")


async def test_a_replaced_entry_is_kept_out_of_recall_and_can_be_put_back(app, kernel, daemon):
    old = await app.remember("I live in Oslo")
    new = await app.remember("I live in Lima", replaces=old.id)
    assert await recalled(app, "live in Oslo") == ["I live in Lima"]
    assert [entry.id for entry in (await kernel.memory.context()).entries] == [new.id]
    (kept,) = (await kernel.memory.list(replaced=True)).items
    assert (kept.content, kept.replaced_by) == ("I live in Oslo", new.id)
    await kernel.memory.forget(new.id)
    assert await recalled(app, "live") == []
    assert (await cli("memory", "restore", old.id, "--url", daemon.url))[0] == 0
    assert await recalled(app, "live") == ["I live in Oslo"]


@pytest.mark.parametrize("settings", [{"memory": {"budgets": {"working": 60}}}])
async def test_replacing_an_entry_deletes_the_summary_that_repeats_it(app, kernel, model):
    model.default = "in Oslo"
    old = await app.remember("I live in Oslo", "working", importance=0.1)
    await app.remember("word " * 40, "working")

    async def summaries():
        return (await kernel.memory.list(tags=["summary"])).items

    await eventually(summaries)
    model.default = "nothing"
    await app.remember("I live in Lima", replaces=old.id)
    assert "Oslo" not in str(await recalled(app, "Oslo"))


async def test_only_an_entry_of_ones_own_can_be_replaced(app, kernel):
    with pytest.raises(NotFound):
        await app.remember("x", replaces=(await app.remember("theirs", owner="bob")).id)
    with pytest.raises(InvalidParams, match="is shared"):
        await app.remember("x", replaces=(await app.remember("ours", shared=True, owner="bob")).id)
    assert (await kernel.memory.stats()).entries == 0


async def test_a_pinned_entry_is_always_shown_and_never_fades(app, kernel, prompt):
    french = await app.remember("Answer in French.", "shortterm", pinned=True)
    clock.jump(30 * DAY)
    assert (await kernel.memory.decay()).count == 0
    assert "French" in await prompt("hi")
    german = await app.remember("Answer in German.", replaces=french.id)
    shown = await prompt("hi")
    assert ("French" in shown, "German" in shown) == (False, True)
    await kernel.memory.pin(german.id, False)
    assert "German" not in await prompt("hi")
    with pytest.raises(LimitExceeded, match="Unpin some"):
        await app.remember("word " * 3000, pinned=True)


async def test_an_export_keeps_what_is_pinned_and_replaced(app, kernel, daemon, tmp_path):
    old = await app.remember("I live in Oslo")
    await app.remember("I live in Lima", replaces=old.id, pinned=True)
    _, out, _ = await cli("memory", "export", "--url", daemon.url)
    (tmp_path / "all.jsonl").write_text(out)
    await cli("memory", "import", "all.jsonl", "--owner", "bob", "--url", daemon.url)
    assert [(each.content, each.pinned) for each in await app.recall("live", owner="bob")] == [
        ("I live in Lima", True)
    ]


@pytest.mark.parametrize("settings", [TOOLS])
async def test_an_agent_replaces_and_forgets_only_its_owners_entries(app, use):
    shared = await app.remember("The office is in Rome", shared=True)
    old = await use("remember", content="I live in Oslo")
    new = await use("remember", content="I live in Lima", replaces=old["id"])
    assert (await use("recall", query="live"))[0]["id"] == new["id"]
    assert await use("forget", owner="bob", id=new["id"]) == "not_found"
    assert await use("forget", id=shared.id) == "tool_failed"
    assert await use("remember", content="It moved", replaces=shared.id) == "invalid_params"
    await use("forget", id=new["id"])
    assert await recalled(app, "live", owner="ann") == [shared.content]


@pytest.mark.parametrize("settings", [TOOLS])
async def test_an_agent_searches_its_owners_past_threads(app, kernel, model, use):
    model.script("We decided on Postgres.", "Noted.")
    await app.ask("Which database?", thread_id="design", owner="ann")
    then = f"{clock.moment(clock.now()):%Y-%m-%d}"
    clock.jump(30 * DAY)
    await app.ask("Buy milk", thread_id="shopping", owner="ann")
    said = ["user: Which database?", "assistant: We decided on Postgres."]
    for wanted in ({"query": 'what did we "decide"?'}, {"query": "agreement", "until": then}):
        (found,) = (await use("search_threads", **wanted))["exchanges"]
        assert (found["thread"], found["messages"]) == ("design", said)
    assert await use("search_threads", owner="bob", query="decide") == {"exchanges": []}
    await kernel.threads.remove("design", owner="ann")
    assert await use("search_threads", query="decide") == {"exchanges": []}
