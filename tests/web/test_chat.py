"""The chat, in Chromium."""

import asyncio
import json

import pytest
from aiohttp import web

from kernova_client import Context, Kernova
from tests.support.gateway import gateway_url
from tests.support.model_server import Chunks, call, calls, then_report
from tests.support.waiting import eventually
from tests.support.web_app import hold_back, let_through, say, sign_in, visit


async def test_a_turn_streams_unfolds_its_tools_and_survives_a_reload(tab, app, model):
    tool_may_end, reply_may_end = asyncio.Event(), asyncio.Event()

    @app.tool
    async def look_up(city: str, ctx: Context) -> str:
        """Look a city up."""
        await ctx.progress("Half way")
        await tool_may_end.wait()
        return "<i>Rain</i>"

    await sign_in(tab, app.agent("clerk", instructions="File.").agent("guide", instructions="Guide."))
    await tab.choose("Agent", "guide")
    model.script(
        calls(("look_up", {"city": "Bergen"}), text="Looking."),
        Chunks("It is **wet", "**", reply_may_end.wait, " today."),
    )
    await say(tab, "Weather in <b>Bergen</b>?")
    await tab.shows(".tool", "Half way")
    tool_may_end.set()
    await tab.shows(".live strong", "wet")
    await tab.fill(".composer textarea", "An unsent draft")

    await tab.reload()
    await tab.shows(".live strong", "wet")
    reply_may_end.set()
    await tab.shows(".turn-footer", "guide · $0.04 · 30 tokens")
    assert await tab.texts(".input, .markdown") == [
        "Weather in <b>Bergen</b>?",
        "Looking.",
        "It is wet today.",
    ]
    assert await tab.evaluate("document.querySelector('textarea').value") == "An unsent draft"
    assert "Guide." in model.requests[0]["messages"][0]["content"]
    await tab.click(".tool summary")
    await tab.shows(".tool pre", "<i>Rain</i>")
    assert await tab.texts(".tool pre") == ['{\n  "city": "Bergen"\n}', "<i>Rain</i>"]

    await tab.click("a", "New chat")
    await tab.shows(".empty", "What shall we work on?")
    await tab.click(".chats a", "Weather in <b>Bergen</b>?")
    await tab.click("button", "Delete this chat")
    await tab.click("dialog button", "Delete")
    await tab.shows(".chats", "Your chats will be listed here")


@pytest.mark.parametrize("first", ["thread.follow", "run.follow"])
async def test_each_call_shows_its_own_progress_whichever_of_log_and_feed_comes_first(tab, app, model, first):
    may_reply, may_end = asyncio.Event(), asyncio.Event()

    @app.tool
    async def look_up(city: str, ctx: Context) -> str:
        """Look a city up."""
        if city != "Oslo":
            await ctx.progress(f"Half way to {city}")
            await may_end.wait()
        return "Rain"

    async def reply(_):
        await may_reply.wait()
        return calls(*(("look_up", {"city": city}) for city in ("Bergen", "Oslo", "Bodø")))

    await sign_in(tab, app.agent("guide"))
    model.script(call("look_up", city="Oslo"), reply, "Wet.")
    if first == "thread.follow":
        await hold_back(tab, "run.follow")
    await say(tab, "Weather?")
    await tab.click(".log .tool summary")
    await tab.shows(".log .tool pre", "Rain")  # The log has been read to its end.
    if first == "run.follow":
        await hold_back(tab, "thread.follow")
        await say(tab, "Everywhere")  # Ends the read of the log that is under way.
        await tab.shows(".log .input", "Everywhere")
    may_reply.set()
    if first == "run.follow":
        await tab.reads(".live .tool .note", ["Half way to Bergen", "Oslo", "Half way to Bodø"])
    else:
        await tab.shows(".log .tool", "Bodø")
    await let_through(tab)

    await tab.reads(".log .tool .note", ["Oslo", "Half way to Bergen", "Oslo", "Half way to Bodø"])
    await tab.reads(".tool .state", ["done", "running", "done", "running"])
    may_end.set()
    await tab.shows(".reply", "Wet.")
    await tab.reads(".tool .state", ["done"] * 4)


async def test_a_turn_can_be_steered_stopped_and_tried_again(tab, app, model):
    go_on = asyncio.Event()

    async def work(_):
        await go_on.wait()

    await sign_in(tab, app.tool("work", execute=work).agent("clerk"))
    model.script(call("work"), "Done, in French.")
    await say(tab, "Write it")
    await tab.shows(".tool", "running")
    await say(tab, "In French")
    await tab.shows(".log .input", "In French")
    go_on.set()
    await tab.shows(".reply", "Done, in French.")
    await tab.lacks("button", "Stop")
    assert len(model.requests) == 2 and "In French" in model.requests[1]["messages"][-1]["content"]

    model.script(Chunks("Once upon", asyncio.Event().wait))
    await say(tab, "A story")
    await tab.shows(".live", "Once upon")
    await tab.click("button", "Stop")
    await tab.shows(".failure", "Stopped.")

    model.script(web.json_response({"error": {"message": "<b>No</b>"}}, status=400), "The end.")
    await say(tab, "Another")
    await tab.shows(".failure", "<b>No</b>")
    await tab.click("button", "Try again")
    await tab.shows(".reply", "The end.")


async def test_a_stopped_turn_shows_which_of_its_calls_were_made(tab, app, model):
    has_begun = asyncio.Event()

    async def work(_):
        has_begun.set()
        await asyncio.Event().wait()

    await sign_in(tab, app.tool("work", execute=work).tool("pay", execute=lambda _: "Paid.").agent("clerk"))
    model.script(calls(("work", {}), ("pay", {})))
    await say(tab, "Do both")
    await tab.reads(".log .tool .state", ["running", "done"])
    await has_begun.wait()
    await tab.click("button", "Stop")
    await tab.shows(".failure", "Stopped.")
    await tab.reads(".tool .state", ["stopped", "done"])
    await tab.reload()
    await tab.reads(".tool .state", ["stopped", "done"])

    await tab.click("button", "Resume")
    await tab.shows(".approval", "The handler was stopped before it finished.")
    await tab.reload()
    await tab.shows(".approval")
    await tab.lacks("button", "Resume")
    await tab.click("button", "Deny")
    await tab.shows(".reply", "ok")
    await tab.reload()
    await tab.shows(".turn-footer", "tokens")
    await tab.lacks("button", "Resume")


async def test_files_are_attached_by_drop_and_by_paste(tab, app, model, tmp_path):
    await sign_in(tab, app)
    (tmp_path / "<b>lunch.csv").write_text("soup,7\n")
    with (tmp_path / "huge.bin").open("wb") as huge:
        huge.truncate(21 * 2**20)
    await tab.drop(".transcript", tmp_path / "<b>lunch.csv", tmp_path / "huge.bin")
    await tab.shows(".composer .problem", "huge.bin is larger than 20 MiB")
    await tab.evaluate("""(async () => {
        const canvas = new OffscreenCanvas(40, 30), clipboardData = new DataTransfer();
        canvas.getContext("2d");
        clipboardData.items.add(new File([await canvas.convertToBlob()], "shot.png", {type: "image/png"}));
        document.querySelector("textarea").dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
    })()""")
    await tab.shows(".composer .file", "shot.png")
    await tab.reload()
    await tab.shows(".composer .file", "<b>lunch.csv")

    await say(tab, "Add these up")
    await tab.shows(".reply", "ok")
    assert "soup" in json.dumps(model.requests) and "data:image/png" in json.dumps(model.requests)
    await tab.until("document.querySelector('.log .file img').naturalWidth === 40")


async def test_an_approval_is_edited_or_denied_in_line(tab, app, model):
    paid = []
    await sign_in(tab, app.tool("pay", execute=paid.append, requires_approval=True).agent("clerk"))
    model.default = then_report(call("pay", account=2**60 + 1, amount=900, note="a\u202eb"))
    await say(tab, "Pay")
    await tab.shows(".approval")
    assert await tab.texts(".approval dd") == [str(2**60 + 1), "900", "a\\u202eb"]
    await tab.shows(".tool", "900, a\\u202ebwaiting")
    await tab.click("button", "Edit")
    asked = await tab.evaluate("document.activeElement.value")
    await tab.fill(".approval textarea", "{amount: 90}")
    await tab.click("button", "Approve")
    await tab.shows(".approval .problem", "not JSON")
    await tab.fill(".approval textarea", asked.replace("900", "90"))
    await tab.click("button", "Approve")
    await tab.shows(".turn-footer", "tokens")
    assert paid == [{"account": 2**60 + 1, "amount": 90, "note": "a\u202eb"}]

    await say(tab, "Again")
    await tab.fill(".approval input", "Paid already")
    await tab.click("button", "Deny")
    await tab.shows(".reply", "Paid already")
    assert len(paid) == 1 and await tab.texts(".tool .state") == ["done", "failed"]


async def test_a_call_that_the_log_shows_after_its_approval_is_waiting(tab, app, model):
    may_reply = asyncio.Event()

    async def reply(_):
        await may_reply.wait()
        return call("pay")

    await sign_in(tab, app.tool("pay", execute=print, requires_approval=True).agent("clerk"))
    model.script(reply)
    await hold_back(tab, "thread.follow")
    await say(tab, "Pay")
    await tab.shows(".log .input", "Pay")
    may_reply.set()
    await tab.shows(".approval")
    await let_through(tab)
    await tab.reads(".tool .state", ["waiting"])


async def test_a_reply_that_streams_as_the_daemon_is_killed_ends_whole(tab, process, model):
    await process.start("--port", "0")
    async with Kernova.create(url=process.url) as app:
        await sign_in(tab, app)
        port = (await gateway_url(app)).rpartition(":")[2]
    go_on = asyncio.Event()
    model.script(
        Chunks("The first ", "try", asyncio.Event().wait), Chunks("The second ", go_on.wait, "try, whole.")
    )
    await say(tab, "Tell me")
    await tab.shows(".live", "The first try")
    await tab.evaluate("window.isSamePage = true")

    await process.kill()
    await tab.shows(".offline", "The connection is lost")
    await say(tab, "Sent while it was away")
    await tab.shows(".unsent", "Sent while it was away")
    await process.start("--port", port)
    await tab.until("document.querySelector('.live .markdown').textContent === 'The second'")
    go_on.set()

    await tab.shows(".reply", "ok")
    await tab.lacks(".working", "Working")
    assert await tab.texts(".markdown") == ["The second try, whole.", "ok"]
    assert await tab.texts(".input") == ["Tell me", "Sent while it was away"]
    assert await tab.texts(".offline") == [""] and await tab.evaluate("window.isSamePage")


async def test_a_message_that_never_left_is_sent_once_by_the_next_page(tab, app, model):
    await sign_in(tab, app)
    await tab.evaluate("WebSocket.prototype.send = () => {}")
    await say(tab, "Do not lose me")
    await tab.shows(".unsent", "Do not lose me")
    for _ in range(2):
        await tab.reload()
        await tab.shows(".reply", "ok")
    assert await tab.texts(".input") == ["Do not lose me"] and len(model.requests) == 1


async def test_what_is_typed_just_before_a_reload_is_kept(tab, app):
    await sign_in(tab, app)
    for number in range(5):
        await tab.evaluate(f"""{{
            window.isStale = true;
            const text = Object.assign(document.querySelector("textarea"), {{value: "Draft {number}"}});
            text.dispatchEvent(new Event("input"));
            location.reload();
        }}""")
        assert await tab.until("!window.isStale && [document.querySelector('textarea').value]") == [
            f"Draft {number}"
        ]


async def test_agents_of_one_name_are_told_apart_by_app(tab, app, daemon, model):
    async with Kernova.create(url=daemon.url, name="/srv/shop.py") as shop:
        await shop.agent("clerk", instructions="Sell.").ready()
        await sign_in(tab, app.agent("clerk"))
        await visit(tab, "chat/a%2Fb%20c")
        await tab.choose("Agent", "/srv/shop.py/clerk")
        await say(tab, "Hello")
        await eventually(lambda: model.requests)
    assert "Sell." in model.requests[0]["messages"][0]["content"]
    assert [each.thread_id for each in (await app.get_kernel().threads.list()).items] == ["a/b c"]
