"""The prompt only grows, and any past request can be rebuilt."""

import itertools
import json
from datetime import UTC, datetime

import pytest
from aiohttp import web

from kernova_client import InvalidParams, Kernova, Middleware, NotFound
from kernova_client.mock import mock_model
from kernovad import clock
from kernovad.models.chat_format import request_body
from kernovad.models.request import ModelRequest
from tests.support.model_server import call, calls, then_report
from tests.support.waiting import run_in_status


def is_summary(request):
    return "running summary" in request["messages"][0]["content"]


def asks(model):
    return [request for request in model.sent if not is_summary(request)]


def extends(request, previous):
    messages = previous["messages"]
    return request["messages"][: len(messages)] == messages and request.get("tools") == previous.get("tools")


def thinking(reply):
    message = {"content": reply} if isinstance(reply, str) else reply
    return {**message, "reasoning_content": "Hm."}


def thoughts(request):
    return sum("reasoning_content" in message for message in request["messages"])


async def past_prompts(kernel, *run_ids):
    return [
        await kernel.runs.prompt(run_id, step.key)
        for run_id in run_ids
        for step in (await kernel.runs.get(run_id)).steps
        if step.name == "model.call"
    ]


def assert_as_sent(prompts, requests):
    """Reasoning is compared by where it is, since each transport has its own way to send it."""
    assert len(prompts) == len(requests)
    for prompt, sent in zip(prompts, requests, strict=True):
        request = ModelRequest(model=prompt.model, messages=prompt.messages, tools=prompt.tools)
        body = request_body(request, stream=False)
        assert (body["model"], body.get("tools")) == (sent["model"], sent.get("tools"))
        for ours, theirs in zip(body["messages"], sent["messages"], strict=True):
            fields = ("role", "content", "tool_calls", "tool_call_id", "reasoning_content")
            assert [ours.get(name) for name in fields] == [theirs.get(name) for name in fields]


async def test_sixty_turns_with_memories_and_tools_break_only_where_recorded(app, kernel, daemon, model):
    app.tool("look", execute=lambda: "seen").agent("helper", instructions="Be brief.", tools=["look"])
    turn = then_report(calls(("look", {}), ("look", {})))
    model.default = lambda request: "the gist" if is_summary(request) else thinking(turn(request))
    run_ids = []
    for n in range(60):
        if n % 6 == 0:
            await app.remember(f"The parcel{n // 6} goes to door {n}")
        clock.jump(60_000)
        extra = {"instructions": "In French."} if n % 7 == 0 else {}
        run_ids.append((await app.ask(f"Where does parcel{n // 6} go?", thread_id="t", **extra)).run_id)

    requests, prompts = asks(model), await past_prompts(kernel, *run_ids)
    assert_as_sent(prompts, requests)
    broken = [not extends(request, previous) for previous, request in itertools.pairwise(requests)]
    assert broken == [prompt.break_reason is not None for prompt in prompts[1:]]
    reasons = [
        event.data["reason"] for event in (await kernel.events.list(pattern="agent.prompt_break")).items
    ]
    assert reasons == ["summary"] * sum(broken) and 1 <= len(reasons) <= 3

    for request, prompt in zip(requests, prompts, strict=True):
        roles = [message["role"] for message in request["messages"]]
        assert roles[:2] == ["system", "user"] and roles.count("system") == 1
        assert not any(a == b != "tool" for a, b in itertools.pairwise(roles))
        assert not (prompt.break_reason and thoughts(request))
        assert all(json.dumps(request).count(f"to door {n}\\n") <= 1 for n in range(0, 60, 6))
    assert "to door 54" in json.dumps(requests[-1]) and thoughts(requests[20]) == 20
    assert daemon.core.store.reader.value("SELECT max(length(layout)) FROM prompts") < 400


async def test_each_kind_of_change_is_one_break_that_leaves_out_earlier_reasoning(app, kernel, model):
    model.default = thinking("ok")
    app.tool("look", execute=lambda: "seen").agent("helper", instructions="One.", tools=[])
    entry = await app.remember("The parcel code is 4711")

    async def ask(**options):
        result = await app.ask("What is the parcel code?", thread_id="t", **options)
        return (await kernel.runs.prompt(result.run_id)).break_reason, thoughts(model.sent[-1])

    assert [await ask(run_id="first"), await ask()] == [(None, 0), (None, 1)]
    app.agent("helper", instructions="Two.", tools=[])
    assert [await ask(), await ask()] == [("instructions", 0), (None, 1)]
    app.agent("helper", instructions="Two.", tools=["look"])
    assert [await ask(), await ask()] == [("tools", 0), (None, 1)]
    await kernel.memory.forget(entry.id)
    assert [await ask(), await ask()] == [("history", 0), (None, 1)]
    assert "4711" not in json.dumps(model.sent[-1])
    assert await ask(model="openai/other") == ("model", 0)

    system, turn = (await kernel.runs.prompt("first", "model:0")).messages
    assert system.content == "One." and "[removed]" in turn.content and "4711" not in turn.content


async def test_an_unknown_step_is_named_and_a_removed_threads_prompts_are_gone(app, kernel, model):
    await app.ask("My secret is 4711", thread_id="t")
    await app.ask("Thanks", thread_id="t", run_id="r")
    with pytest.raises(NotFound, match="model:0"):
        await kernel.runs.prompt("r", "model:1")

    await kernel.threads.remove("t")
    with pytest.raises(NotFound, match="none on record"):
        await kernel.runs.prompt("r")


async def test_requests_that_a_review_or_middleware_changed_or_that_failed_are_rebuilt(app, kernel, model):
    class Polite(Middleware):
        async def on_model_call(self, call, call_next):
            call.messages[-1].content += " Please."
            return await call_next(call)

    app.tool("look", execute=lambda: "seen")
    model.script(call("look"), "not JSON", '{"n": 1}', "ok", web.json_response({}, status=400))
    await app.ask("Count", output={"type": "object"}, run_id="reviewed")
    await app.ask("Go", middleware=[Polite()], run_id="changed")
    await app.ask("Fail", run_id="failed")
    assert_as_sent(await past_prompts(kernel, "reviewed", "changed", "failed"), model.sent)
    assert (await kernel.runs.prompt("changed", "model:0")).messages[-1].content.endswith("Go Please.")


async def test_a_parked_turn_stays_in_place_and_its_result_comes_later(app, kernel, model):
    app.tool("refund", execute=lambda: "Refunded.", requires_approval=True)
    model.script(*map(thinking, [call("refund"), "Not yet.", "Still not.", "Done.", "Bye."]))
    parked = await app.submit("Refund me", thread_id="t")
    await run_in_status(app, parked.run_id, "waiting")
    for run_id in ("second", "third"):
        await app.ask("Any news?", thread_id="t", run_id=run_id)
    await kernel.approvals.decide((await kernel.approvals.list()).items[0].id, "approve")
    await parked.result()
    await app.ask("Thanks", thread_id="t", run_id="last")

    assert all(extends(request, previous) for previous, request in itertools.pairwise(model.sent))
    late = model.sent[3]["messages"][-1]
    assert (
        late["role"] == "user" and late["content"].endswith("\nRefunded.") and "Refund me" in late["content"]
    )
    first, resumed, *others = await past_prompts(kernel, parked.run_id, "second", "third", "last")
    assert_as_sent([first, *others[:2], resumed, others[2]], model.sent)


async def test_a_retry_after_later_turns_goes_on_from_the_end_of_the_thread(app, kernel, model):
    app.tool("look", execute=lambda: "seen")
    model.script(call("look"), web.json_response({}, status=400), "Two.", "One.")
    await app.ask("First", thread_id="t", run_id="first")
    await app.ask("Second", thread_id="t", run_id="second")
    await kernel.runs.retry("first")
    await kernel.runs.wait("first")
    assert extends(model.sent[3], model.sent[2])
    said = [each.content for each in await app.thread("t").messages()]
    assert said == [
        "First",
        "",
        "seen",
        "Second",
        "Two.",
        '[Go on with the earlier request "First".]',
        "One.",
    ]
    assert_as_sent(await past_prompts(kernel, "second"), model.sent[2:3])


async def test_added_system_messages_and_odd_histories_suit_a_strict_server(app, model):
    thread = app.thread("t")
    for role, text in [("assistant", "Hi!"), ("system", "Be kind."), ("assistant", " "), ("user", "Hello")]:
        await thread.add_message(role, text)
    await thread.ask("Well?")
    messages = model.sent[0]["messages"]
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "user"]
    assert "Be kind." in messages[-1]["content"] and messages[-1]["content"].endswith("Well?")


async def test_a_provider_in_a_client_gets_the_goal_as_it_was_typed(app):
    mock = mock_model(handlers={"^hello$": "hi"})
    assert (await app.ask("hello", model=mock, instructions="In French.")).answer == "hi"
    assert "In French." in mock.calls[0].messages[-2].content


@pytest.mark.parametrize("settings", [{"timezone": "Asia/Tokyo"}])
async def test_dates_are_in_the_owners_zone(app, kernel, daemon, model):
    app.agent("helper", tools=[])
    await app.remember("The parcel came", created_at=datetime(2030, 3, 3, 2, tzinfo=UTC))
    clock.jump(int(datetime(2030, 3, 4, 2, tzinfo=UTC).timestamp() * 1000) - clock.now())
    assert (await kernel.owners.update(timezone="America/Los_Angeles")).timezone == "America/Los_Angeles"
    await daemon.restart()
    async with Kernova.create(url=daemon.url, name="test") as app:
        kernel = app.get_kernel()
        await app.ask("When did the parcel come?")
        await app.ask("Summarise yesterday", owner="other", metadata={"channel": "slack", "sender": "U1"})
        own, others = (request["messages"][-1]["content"] for request in model.sent)
        assert "Now: Sunday 2030-03-03 18:00-08:00 (America/Los_Angeles)" in own
        assert "2030-03-02 18:00] The parcel came" in own
        assert 'Monday 2030-03-04 11:00+09:00 (Asia/Tokyo)\nFrom: "U1", on the channel "slack"' in others

        app.schedule("mine", "0 9 * * *", goal="Go").schedule("theirs", "0 9 * * *", goal="Go", owner="other")
        await app.ready()
        due = {each.name: each.next_at for each in (await kernel.schedules.list(app="test")).items}
        assert (due["mine"].hour, due["theirs"].hour) == (17, 0)
        with pytest.raises(InvalidParams, match="no time zone `Oslo`"):
            await kernel.owners.update(timezone="Oslo")
        assert (await kernel.owners.update(timezone="")).timezone == "Asia/Tokyo"


class SmallServer:
    """Takes 8,192 tokens of three characters, and refuses more, with or without saying how many it takes."""

    def __init__(self, reply, names_limit):
        self.reply, self.refusals = reply, 0
        self.message = "the request exceeds the available context size"
        if names_limit:
            self.message = "This model's maximum context length is 8192 tokens."

    def __call__(self, request):
        if len(json.dumps(request["messages"])) // 3 > 8192:
            self.refusals += 1
            return web.json_response({"error": {"message": self.message}}, status=400)
        return "the gist" if is_summary(request) else self.reply(request)


@pytest.mark.parametrize("names_limit", [True, False])
@pytest.mark.parametrize("long", ["goal", "arguments", "result"])
async def test_a_request_that_is_too_long_is_shrunk_and_the_size_remembered(
    app, kernel, daemon, model, names_limit, long
):
    sizes = {"goal": 1, "arguments": 1, "result": 1, long: 800 if long == "goal" else 7000}
    app.tool("save", parameters={"type": "object"}, execute=lambda _: "done " * sizes["result"])
    app.agent("helper", tools=["save"])

    def reply(request):
        return (
            "Saved."
            if request["messages"][-1]["role"] == "tool"
            else call("save", text="text " * sizes["arguments"])
        )

    model.default = server = SmallServer(reply, names_limit)
    for n in range(14):
        result = await app.ask(f"{n} " + "word " * sizes["goal"], thread_id="t")
        assert result.answer == "Saved."
    assert 1 <= server.refusals <= 4
    assert_as_sent(await past_prompts(kernel, result.run_id), asks(model)[-2:])
    learned = daemon.core.models.context_size("openai/scripted")
    await daemon.restart()
    assert 4000 < daemon.core.models.context_size("openai/scripted") == learned < 12_000


async def test_a_goal_that_cannot_fit_fails_and_teaches_nothing(app, daemon, model):
    model.default = SmallServer(lambda _: "ok", names_limit=False)
    await app.ask("Hello", thread_id="t")
    assert (await app.ask("word " * 9000, thread_id="t")).error.code == "context_too_long"
    assert (await app.ask("Again", thread_id="t")).success and "Hello" in json.dumps(model.sent[-1])
    assert daemon.core.models.context_size("openai/scripted") == 32_768


@pytest.mark.parametrize("settings", [{"models": {"context_sizes": {"openai/scripted": 4000}}}])
async def test_clipping_frees_half_the_room_at_once(app, kernel, model):
    app.agent("helper", tools=[])
    model.default = lambda request: web.json_response({}, status=400) if is_summary(request) else "ok"
    run_ids = [(await app.ask(f"{n} " + "word " * 100, thread_id="t")).run_id for n in range(24)]
    reasons = [prompt.break_reason for prompt in await past_prompts(kernel, *run_ids)]
    assert set(reasons) == {None, "clipping"} and reasons.count("clipping") <= 2
    assert [not extends(b, a) for a, b in itertools.pairwise(asks(model))] == [
        bool(each) for each in reasons[1:]
    ]


@pytest.mark.parametrize("settings", [{"models": {"context_sizes": {"openai/scripted": 4000}}}])
async def test_each_long_field_of_a_result_keeps_its_start_and_its_end(app, model):
    result = {name: f"{name} began. " + "word " * 1500 + f"{name} ended." for name in ("stderr", "stdout")}
    app.tool("build", execute=lambda: result | {"exitCode": 2})
    app.agent("helper", tools=["build"])
    model.script(call("build"), "It failed.")
    await app.ask("Build it")
    shown = model.sent[-1]["messages"][-1]["content"]
    assert shown.count("Cut to fit") == 2
    for part in ("stderr began", "stderr ended", "stdout began", "stdout ended", '"exitCode":2'):
        assert part in shown


@pytest.mark.parametrize("settings", [{"tool_policy": {"allow": ["tool_*"]}}])
async def test_tools_past_the_limit_are_found_and_then_stay(app, kernel, model):
    for n in range(150):
        app.tool(
            f"tool_{n}", description="Feeds the cat." if n == 140 else "Does a thing.", execute=lambda: "done"
        )
    model.script(call("discover_tools", query="cat"), call("tool_140"), "Fed.", "Yes.")
    await app.ask("Feed the cat", thread_id="t", run_id="r")
    await app.ask("Sure?", thread_id="t")

    first, *later = ([tool["function"]["name"] for tool in request["tools"]] for request in model.sent)
    assert (
        len(first) == 20
        and "discover_tools" in first
        and "tool_140" in model.sent[0]["messages"][0]["content"]
    )
    assert later == [[*first, "tool_140"]] * 3
    assert model.sent[2]["messages"][-1]["content"] == "done"
    assert_as_sent(await past_prompts(kernel, "r"), model.sent[:3])
