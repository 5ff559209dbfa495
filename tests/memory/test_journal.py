import json

import pytest

from kernova_client.errors import Conflict, InvalidParams, NotFound
from tests.support.daemons import cli, script
from tests.support.model_server import call, then_report


def told(entries):
    return [(entry.type, entry.content) for entry in entries]


async def test_runs_and_tool_calls_appear_among_the_entries_without_being_stored(app, kernel, daemon, model):
    app.tool("weigh", execute=lambda params: "3 kg").agent("clerk")
    model.default = then_report(call("weigh", item="parcel"))
    await kernel.journal.thought("before")
    await app.ask("Weigh it")
    await kernel.journal.decision("after", 0.85)
    expected = [
        ("thought", "before"),
        ("action", "ask clerk created: Weigh it"),
        ("action", 'tool weigh called: {"item":"parcel"}'),
        ("observation", "tool weigh completed: 3 kg"),
        ("observation", "ask clerk completed: 3 kg"),
        ("decision", "after"),
    ]
    assert told((await kernel.journal.list(after=0)).items) == expected
    first = await kernel.journal.list(limit=4)
    second = await kernel.journal.list(limit=4, cursor=first.next_cursor)
    assert told(first.items + second.items) == expected[::-1]
    assert told((await kernel.journal.list(type="action")).items) == [expected[2], expected[1]]
    assert told(await kernel.journal.search("parcel", limit=1)) == [expected[2]]
    assert daemon.core.store.reader.value("SELECT count(*) FROM entries") == 2


async def test_a_session_holds_what_happened_while_it_was_open(app, kernel):
    await app.ask("outside")
    session = await kernel.journal.start_session(goal="Build an API")
    await kernel.journal.milestone("inside")
    await app.ask("also inside")
    await app.ask("another's", owner="b")
    assert (await kernel.journal.end_session("completed")).status == "completed"
    await kernel.journal.thought("outside")
    entries = (await kernel.journal.list(session_id=session.id)).items
    assert [entry.type for entry in entries] == ["observation", "action", "milestone"]
    with pytest.raises(Conflict):
        await kernel.journal.end_session(session_id=session.id)
    with pytest.raises(NotFound):
        await kernel.journal.list(session_id=session.id, owner="b")


async def test_search_ranks_and_filters(kernel):
    await kernel.journal.decision("Choosing Fastify for the API design")
    await kernel.journal.action("Sketched the API", "editor", duration_ms=5)
    assert (await kernel.journal.search("API design decisions"))[0].type == "decision"
    (action,) = await kernel.journal.search("API design", type="action")
    assert action.metadata == {"toolId": "editor", "durationMs": 5}
    with pytest.raises(InvalidParams, match="type"):
        await kernel.journal.add("x", "musing")


async def test_a_reflection_is_written_by_the_model_and_kept(kernel, model):
    with pytest.raises(NotFound):
        await kernel.journal.reflect()
    await kernel.journal.error("The deploy failed")
    model.script("Test first.")
    reflection = await kernel.journal.reflect()
    assert "The deploy failed" in model.requests[0]["messages"][-1]["content"]
    assert (
        told([reflection])
        == told((await kernel.journal.list(limit=1)).items)
        == [("reflection", "Test first.")]
    )


async def test_logs_follows_the_journal(kernel, daemon):
    await kernel.journal.thought("earlier")
    async with script("from kernovad.cli import main; main()", "logs", "-f", "--url", daemon.url) as logs:
        assert (await logs.stdout.readline()).endswith(b"earlier\n")
        await kernel.journal.thought("later\n\x1b[2J")
        assert (await logs.stdout.readline()).endswith(b"later\\n\\x1b[2J\n")


async def test_the_commands_read_and_write(app, daemon):
    async def run(*args):
        code, out, err = await cli(*args, "--url", daemon.url)
        assert code == 0, err
        return out

    (daemon.data_dir / "constitution.md").write_text("Be kind.")
    await app.ask("hello", thread_id="t")
    entry = json.loads(
        await run("memory", "add", "A [b]fact", "--tier", "system2", "--importance", "0.9", "--json")
    )
    assert (entry["layer"], entry["importance"]) == ("longterm", 0.9)
    assert "A [b]fact" in await run("memory", "list", "--tier", "longterm", "--limit", "10")
    assert "of 30,000" in await run("memory", "stats")
    assert "hello" in await run("journal", "list", "--type", "action")
    assert await run("threads", "show", "t") == "user: hello\nassistant: ok\n"
    assert await run("constitution") == "Be kind.\n"
