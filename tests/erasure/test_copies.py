"""Forgetting a memory, or removing a thread, takes Kernova's copies along."""

import asyncio
import json
import zipfile

import pytest
from aiohttp import web

from kernova_client import Attachment, ChannelAdapter, Conflict, Kernova
from kernovad.erasure import scrubber
from tests.support.daemons import InProcessDaemon
from tests.support.gateway import runs_of, settled
from tests.support.model_server import call, calls
from tests.support.waiting import eventually

FACT, END = 'The "safe" opens with\nqqzebrafinch7, på norsk. ' + "More. " * 100, "zebrafinch7"


@pytest.mark.parametrize("by_agent", [False, True])
async def test_a_forgotten_memory_leaves_no_copy(app, kernel, model, holders, by_agent):
    async def look_up(_arguments):
        return "Found: " + " ".join(each.content for each in await kernel.memory.recall("safe"))

    app.tool("look_up", execute=look_up)
    model.script(
        call("remember", content=FACT), "Noted.", calls(("recall", {"query": "safe"}), ("look_up", {}))
    )
    told = await app.ask("Note what I told you.", thread_id="t")
    asked = await app.ask("How does the safe open?", thread_id="t")
    elsewhere = await app.ask("What opens the safe?")
    await app.ask("Hello", owner="bob")
    (entry,) = (await kernel.memory.list()).items
    assert END in json.dumps(model.requests[-2]) and await kernel.journal.search(query="qqzebrafinch7")

    if by_agent:
        model.script(call("forget", id=entry.id))
        await app.ask("Drop it.")
        await eventually(lambda: not holders(END))
    else:
        forgotten = await kernel.memory.forget(entry.id, key="once")
        shown_for = {(each.run_id, each.thread_id) for each in forgotten.shown_for}
        assert shown_for == {(told.run_id, "t"), (asked.run_id, "t"), (elsewhere.run_id, None)}
        assert await kernel.memory.forget(entry.id, key="once") == forgotten
    assert holders(END) == [] and await kernel.journal.search(query="qqzebrafinch7") == []
    await app.ask("And the safe?", thread_id="t")
    sent = json.dumps(model.requests[-1])
    assert END not in sent and sent.count("[removed]") >= 3 and "How does the safe open?" in sent


@pytest.mark.parametrize(
    "settings", [{"built_in_tools": {"enabled": ["remember"]}, "memory": {"thread_window": 4}}]
)
async def test_a_summary_over_a_forgotten_memory_is_written_afresh(app, kernel, model, holders):
    def reply(request):
        material = request["messages"][-1]["content"]
        return f"The code is {END}" if "Summary so far" in material and END in material else "ok"

    model.script(call("remember", content=FACT))
    model.default = reply
    for _ in range(4):
        await app.ask("Go on.", thread_id="t")
        await settled(app)
    assert END in (await kernel.threads.get_context("t")).summary
    await kernel.memory.forget((await kernel.memory.list()).items[0].id)
    await app.ask("Go on.", thread_id="t")
    await settled(app)
    assert holders(END) == [] and (await kernel.threads.get_context("t")).summary == "ok"


async def test_forgetting_a_short_memory_harms_nothing_else(app, kernel, model):
    model.script(call("remember", content="tool"), call("recall", query="tool"), "A tool is a tool.")
    await app.ask("tool", thread_id="t")
    await kernel.memory.forget((await kernel.memory.list()).items[0].id)
    messages = (await kernel.threads.messages(thread_id="t")).items
    assert [each.role for each in messages] == ["user", "assistant", "tool", "assistant", "tool", "assistant"]
    assert (messages[0].content, messages[-1].content) == ("tool", "A tool is a tool.")
    assert json.loads(messages[4].content)[0]["content"] == "[removed]"


async def test_a_removed_thread_leaves_no_copy_and_nothing_is_handled_twice(app, kernel, model, holders):
    class Chat(ChannelAdapter):
        async def send(self, _message):
            pass

    chat, text, owner = Chat(), f"My code is qq{END}", "chat:ada"
    await app.tool("echo", execute=lambda each: each).channel("chat", chat, agent="assistant").ready()
    model.script(call("echo", text=text), text, web.Response(status=400, text=text))
    file = Attachment("a.txt", text.encode())
    await chat.receive(text, sender="ada", id="1", metadata={"note": text}, attachments=[file])
    await settled(app)
    failed = await app.ask(text, owner=owner, thread_id="chat:ada", key="k")
    await app.ask("Another subject", owner=owner, thread_id="other")

    await kernel.threads.remove("chat:ada", owner=owner)
    assert holders(END) == [] and await kernel.journal.search(query=f"qq{END}", owner=owner) == []
    assert [run.input["goal"] for run in await runs_of(app, "ask")] == [
        "[removed]",
        "[removed]",
        "Another subject",
    ]
    assert (await chat.receive(text, sender="ada", id="1")).status == "duplicate"
    assert (await app.ask(text, owner=owner, thread_id="chat:ada", key="k")).answer == "[removed]"
    with pytest.raises(Conflict, match="erased"):
        await kernel.runs.retry(failed.run_id)
    for run in (await kernel.runs.list()).items:
        assert [event async for event in app.get_run(run.run_id).events()]
    assert len(model.requests) == 4


async def test_a_scrub_that_was_put_off_is_made_at_the_stop(model, tmp_path, monkeypatch):
    monkeypatch.setattr(scrubber.Scrubber, "_pause_s", lambda _self: 3600)
    monkeypatch.setattr(scrubber, "_ALWAYS_REBUILD_BYTES", 0)
    async with InProcessDaemon(tmp_path / "data", {}) as daemon, Kernova.create(url=daemon.url) as app:
        await app.get_kernel().memory.forget((await app.remember(FACT * 50)).id)
        with zipfile.ZipFile((await app.get_kernel().daemon.backup()).path) as backup:
            assert END.encode() not in backup.read("kernova.db")
    assert END.encode() not in b"".join(path.read_bytes() for path in tmp_path.glob("data/kernova.db*"))


async def test_a_busy_writer_does_not_put_off_a_scrub(daemon, app, kernel, monkeypatch):
    monkeypatch.setattr(scrubber.Scrubber, "_pause_s", lambda _self: 0)
    store, is_writing = daemon.core.store, True
    entries = [await app.remember(text) for text in ("Ada likes tea.", "The bus is late.", "Rent is due.")]
    await store.write(lambda tx: tx.execute("CREATE TABLE filler AS SELECT randomblob(5000000) AS data"))

    async def write():
        while is_writing:
            await store.write(lambda tx: tx.execute("UPDATE filler SET data = randomblob(5000000)"))

    writer = asyncio.create_task(write())
    try:
        for entry in entries:
            await kernel.memory.forget(entry.id)
            assert daemon.features.problems() == []
    finally:
        is_writing = False
        await writer
