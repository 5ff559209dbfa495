import random
from datetime import UTC, datetime

import pytest

from kernova_client import Kernova
from kernova_client.errors import Forbidden, NotFound
from kernovad.memory.search import bits, matcher
from tests.support.gateway import gateway_url, new_token
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval

EMBEDDERS = [{"memory": {"embedder": name}} for name in ("mock", "none")]
ODD = {
    'what\'s "C++" AND (NOT) -x*': "We build the engine in C++",
    "ERR_CONN_4012": "The proxy failed with ERR_CONN_4012",
    "東京": "来週東京に行きます",
    "cafe": "Meet at the café",
    "भारत": "मैं भारत जा रहा हूँ",
    "running": "She runs daily",
}


def contents(entries):
    return [entry.content for entry in entries]


@pytest.mark.parametrize("settings", EMBEDDERS)
async def test_any_query_is_text_and_finds_its_entry(app):
    for content in [*ODD.values(), "Vitamin C helps", "ERR_CONN_4013 and ERR_DISK_4012", "京都と東北"]:
        await app.remember(content)
    assert {query: (await app.recall(query))[0].content for query in ODD} == ODD
    for query in ('"', "*", "NEAR(", "a\0b", "words:x", "^", "\u0301", "x " * 5000):
        assert len(await app.recall(query, limit=2)) <= 2


@pytest.mark.model
@pytest.mark.parametrize("settings", [{"memory": {"embedder": None}}])
async def test_the_default_embedder_finds_by_meaning(app, model):
    for content in (
        "User prefers dark mode",
        "allergic to peanuts",
        "The deploy runs on Fridays",
        "Has two cats",
    ):
        await app.remember(content)
    assert (await app.recall("user preferences"))[0].content == "User prefers dark mode"
    assert (await app.recall("what food should be avoided?"))[0].content == "allergic to peanuts"
    await app.ask("what food should be avoided?")
    prompt = str(model.requests[0]["messages"])
    assert "peanuts" in prompt and "Fridays" not in prompt


async def test_filters_narrow_a_recall(app):
    await app.remember("meeting notes one", "episodic", ["work", "q1"])
    await app.remember("meeting notes two", "episodic", ["work"])
    await app.remember("meeting notes three")
    await app.remember("unrelated")
    assert contents(await app.recall("meeting", tags=["work", "q1"])) == ["meeting notes one"]
    assert len(await app.recall("meeting", layer="episodic")) == 2
    assert len(await app.recall("meeting notes", min_similarity=0.5)) == 3
    assert await app.recall("meeting", layer="working") == []


async def test_an_old_exact_answer_beats_a_fresh_vague_one(app):
    await app.remember("The wifi password is tulip", "shortterm", created_at=datetime(2001, 1, 1, tzinfo=UTC))
    await app.remember("The wifi is slow", importance=1)
    assert (await app.recall("wifi password"))[0].content == "The wifi password is tulip"


@pytest.mark.parametrize("settings", EMBEDDERS)
async def test_an_answer_is_found_through_the_question_before_it(app):
    await app.remember("Ann: Where did you spend the holiday?", thread_id="a")
    for n in range(20):
        await app.remember(f"Filler number {n}", thread_id="b")
    await app.remember("Bob: Lisbon, mostly.", thread_id="a")
    assert "Bob: Lisbon, mostly." in contents(await app.recall("holiday", limit=2))


async def test_an_entry_is_found_by_its_date(app):
    for month in (3, 5, 7):
        await app.remember("Went hiking", created_at=datetime(2023, month, 2, tzinfo=UTC))
    assert (await app.recall("hiking in May 2023"))[0].created_at.month == 5


async def test_a_large_space_gives_what_the_exact_search_gives(app, kernel, daemon, monkeypatch):
    chance, vocabulary, db = random.Random(1), [f"w{n}" for n in range(40)], daemon.core.store.reader
    texts = [" ".join(chance.sample(vocabulary, 5)) for _ in range(3100)]
    await kernel.rag.ingest("\n\n".join(f"# -\n{text}" for text in texts), "large.md")
    await eventually(lambda: db.value("SELECT quantized_through FROM spaces") > 2800)
    monkeypatch.setattr(matcher.Matcher, "_by_words", lambda *_: [])

    async def answers():
        return [(await kernel.rag.query(text, limit=1))[0].content for text in texts[::310] + texts[-1:]]

    indexed = await answers()
    monkeypatch.setattr(bits, "MAX_NEAREST", 0)
    assert indexed == await answers()
    await kernel.owners.remove(owner="default")
    assert db.value("SELECT count(*) FROM vector_bits") == 0


async def mark(app, owner):
    kernel = app.get_kernel()
    await app.ask("marker", owner=owner, thread_id="t")
    await kernel.rag.ingest("marker", "notes", owner=owner)
    await kernel.journal.start_session("marker", owner=owner)
    await kernel.journal.thought("marker", owner=owner)
    return await app.remember("marker", owner=owner)


async def test_one_owner_never_sees_what_another_stored(app, kernel, model):
    entry = await mark(app, "a")
    await app.remember("mine", owner="b")
    await app.ask("mark", owner="b", thread_id="t")
    seen = [
        model.requests[-1],
        await app.recall("marker", owner="b"),
        await app.thread("t", "b").messages(),
        await kernel.memory.context(owner="b"),
        await kernel.rag.query("marker", owner="b"),
        await kernel.journal.search("marker", owner="b"),
        *[
            await group.list(owner="b")
            for group in (kernel.memory, kernel.rag, kernel.journal, kernel.events)
        ],
    ]
    assert "marker" not in str(seen)
    for method in (kernel.memory.get, kernel.memory.forget, kernel.memory.promote):
        with pytest.raises(NotFound):
            await method(entry.id, owner="b")


async def test_everyone_finds_what_is_shared(app, kernel):
    await app.remember("office opens at nine", shared=True)
    await kernel.rag.ingest("office handbook", "handbook", shared=True)
    await app.remember("my office is upstairs", owner="b")
    assert len(await app.recall("office", owner="b")) == 2
    assert contents((await kernel.memory.list(owner="b", shared=True)).items) == ["office opens at nine"]
    assert contents(await kernel.rag.query("office", owner="c")) == ["office handbook"]


async def test_removing_an_owner_removes_all_of_theirs_and_nothing_else(app, kernel, daemon, model):
    await mark(app, "leaver")
    await app.remember("stays", owner="b")
    app.tool("deploy", execute=lambda: "done", requires_approval=True)
    model.default = then_report(call("deploy"))
    await app.submit("marker", owner="leaver")
    await pending_approval(app)
    await kernel.owners.remove(owner="leaver")
    db = daemon.core.store.reader
    tables = db.all("SELECT name FROM pragma_table_list WHERE type = 'table' AND schema = 'main'")
    everything = str([db.all(f"SELECT * FROM {name}") for (name,) in tables if name != "sqlite_schema"])
    assert "marker" not in everything and "leaver" not in everything
    assert db.all("SELECT rowid FROM entry_words('marker')") == []
    assert contents(await app.recall("stays", owner="b")) == ["stays"]


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}}])
async def test_a_user_token_reads_what_is_shared_but_cannot_change_it(app):
    entry = await app.remember("office opens at nine", shared=True)
    url, token = await gateway_url(app, "ws"), await new_token(app, "user", owner="b")
    async with Kernova.create(url=url, token=token) as user:
        kernel = user.get_kernel()
        assert contents(await user.recall("office")) == [entry.content]
        for change in (
            user.remember("x", shared=True),
            kernel.rag.ingest("x", "x", shared=True),
            kernel.memory.forget(entry.id),
            kernel.memory.promote(entry.id),
        ):
            with pytest.raises(Forbidden):
                await change
