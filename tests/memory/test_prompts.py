import json

import pytest
from aiohttp import web

from tests.support.model_server import call, calls, then_report
from tests.support.waiting import eventually

NARROW = {"memory": {"thread_window": 6}}


def is_summary(request):
    return "running summary" in request["messages"][0]["content"]


def texts(request):
    return [message["content"] for message in request["messages"]]


def asks(model):
    return [request for request in model.requests if not is_summary(request)]


async def test_a_prompt_opens_with_what_is_stable_and_ends_with_memories_and_the_goal(
    app, kernel, daemon, model
):
    (daemon.data_dir / "constitution.md").write_bytes("\ufeffBe kind.\r\nBe {true}.\r\n".encode())
    app.agent("helper", instructions="Be brief.", tools=[])
    await app.remember("The parcel code is 4711")
    await app.remember("Cats purr")
    await app.ask("What is the parcel code?", instructions="In French.")
    await app.ask("Good morning", instructions="In French.")
    stable, turn = texts(model.requests[0])
    assert stable == "Be kind.\nBe {true}.\n\nBe brief."
    assert turn.endswith("In French.\n</context>\n\nWhat is the parcel code?")
    assert "4711" in turn and "purr" not in turn
    assert texts(model.requests[1])[0] == stable and "Memories" not in texts(model.requests[1])[1]
    assert (await kernel.memory.stats()).entries == 2


async def test_the_constitution_is_read_again_and_a_bad_one_is_named(app, daemon, model):
    path = daemon.data_dir / "constitution.md"
    for text in ("First.", "The second."):
        path.write_text(text)
        await app.ask("hello")
        assert texts(model.requests[-1])[0].startswith(text)
    path.write_bytes("Café".encode("cp1252"))
    assert "constitution.md is not UTF-8" in (await app.ask("hello")).error.message


@pytest.mark.parametrize("settings", [{"memory": {"prompt_tokens": 200}}])
async def test_memories_stay_within_their_budget(app, model):
    for _ in range(10):
        await app.remember("parcel " * 40)
    await app.ask("parcel")
    assert 200 < len(texts(model.requests[0])[-1]) <= 800


async def test_a_thread_slides_at_fifty_messages_and_keeps_its_whole_history(app, kernel, model):
    thread = app.thread("t")
    for n in range(50):
        await thread.add_message("user", f"m{n}")
    assert ((await thread.get_context()).summary, model.requests) == (None, [])
    model.script("the gist")
    await thread.add_message("user", "m50")

    async def summarised():
        context = await thread.get_context()
        return context.summary and context

    context = await eventually(summarised)
    assert (context.summary, context.messages[0].content) == ("the gist", "m26")
    assert "m0\n" in texts(model.requests[0])[1] and texts(model.requests[0])[1].endswith("m25")
    await thread.ask("next")
    assert "the gist\n</context>\n\nm26\n" in texts(model.requests[1])[1]
    assert len(await thread.messages()) == (await kernel.threads.list()).items[0].messages == 53
    await kernel.threads.remove("t")
    assert await thread.messages() == []


@pytest.mark.parametrize("settings", [{"memory": {"thread_window": size}} for size in (3, 4, 7, 8)])
@pytest.mark.parametrize("summary", [lambda: "gist", lambda: web.json_response({}, status=400)])
async def test_the_edge_never_parts_a_call_from_its_result_even_if_summaries_fail(
    app, model, settings, summary
):
    app.tool("look", execute=lambda: "seen")
    turn = then_report(calls(("look", {}), ("look", {}), ("look", {})))
    model.default = lambda request: summary() if is_summary(request) else turn(request)
    for n in range(4):
        assert (await app.ask(str(n), thread_id="t")).success
    assert model.violations == []
    assert len(await app.thread("t").messages()) == 24
    window = (await app.thread("t").get_context()).messages
    assert (
        sum(each.role != "tool" and not each.tool_calls for each in window)
        <= settings["memory"]["thread_window"]
    )


@pytest.mark.parametrize("settings", [NARROW])
async def test_what_a_failed_summary_missed_is_in_the_next(app, model):
    model.default = lambda request: web.json_response({}, status=400) if is_summary(request) else "ok"
    for n in range(6):
        await app.ask(f"goal {n}", thread_id="t")
    model.default = lambda request: texts(request)[1] if is_summary(request) else "ok"

    async def summary():
        await app.ask("more", thread_id="t")
        return (await app.thread("t").get_context()).summary

    assert "goal 0" in await eventually(summary)


async def test_no_request_outgrows_the_context(app, daemon, model, monkeypatch):
    monkeypatch.setattr(daemon.core.models, "context_size", lambda model: 2000)
    app.tool("dump", execute=lambda: "row of data " * 4000).agent("helper", tools=["dump"])
    await app.remember("report " * 5000)
    await app.thread("t").add_message("user", "pasted text " * 9000)
    model.default = lambda request: (
        "answer " * 300 if is_summary(request) or request["messages"][-1]["role"] == "tool" else call("dump")
    )
    for n in range(5):
        assert (await app.ask(f"report {n}", thread_id="t")).success
    assert max(len(json.dumps(request["messages"])) for request in model.requests) < 2000 * 4
    assert any(text.endswith("report 4") for text in texts(asks(model)[-1]) if text)
    assert (await app.thread("t").get_context()).summary


@pytest.mark.parametrize("settings", [NARROW])
async def test_a_summary_has_room_for_thinking_and_one_that_is_cut_off_is_not_kept(app, model):
    thinking_tokens, cut = 800, []

    def summarise(request):
        limit = request.get("max_tokens") or request.get("max_completion_tokens")
        assert limit is None or limit > 2 * thinking_tokens
        if cut:
            return texts(request)[1]
        cut.append(request)
        choice = {"message": {"role": "assistant", "content": "Half a summ"}, "finish_reason": "length"}
        return web.json_response({"choices": [choice]})

    model.default = lambda request: summarise(request) if is_summary(request) else "ok"
    for n in range(6):
        await app.ask(f"goal {n}", thread_id="t")

    async def summary():
        await app.ask("more", thread_id="t")
        return (await app.thread("t").get_context()).summary

    kept = await eventually(summary)
    assert cut and "goal 0" in kept and "Half a summ" not in kept
