"""Agents whose loop is code in the client."""

from dataclasses import dataclass

import pytest

from kernova_client import (
    Await,
    Complete,
    Context,
    Interrupt,
    InvalidParams,
    Kernova,
    NotFound,
    Spawn,
    define_kernel,
    define_skill_tool,
    mock_model,
    skill_discovery_message,
)
from tests.support.model_server import call, then_report
from tests.support.waiting import pending_approval


@dataclass
class Count:
    count: int


async def test_execute_uses_tools_and_its_agents_model(app, model):
    async def review(intent, ctx, tools):
        code = await tools.use_tool("read", {"path": intent.metadata["file"]})
        summary = await tools.complete(f"Review: {code}")
        return {"success": True, "summary": summary, "evidence": {"sources": [ctx.owner], "confidence": 0.8}}

    app.tool("read", execute=lambda params: f"text of {params['path']}")
    app.agent("reviewer", instructions="Be stern.", model="openai/own", temperature=0.2, execute=review)
    result = await app.ask("Look", metadata={"file": "a.py"}, owner="ada")
    assert (result.answer, result.usage.model_calls, result.intent.evidence.sources) == ("ok", 1, ["ada"])
    (request,) = model.requests
    assert [message["content"] for message in request["messages"]] == ["Be stern.", "Review: text of a.py"]
    assert (request["model"], request["temperature"], "tools" in request) == ("own", 0.2, False)


async def test_execute_may_be_plain_and_sees_and_joins_its_thread(app):
    app.agent("counter", execute=lambda intent: " ".join(message.content for message in intent.messages))
    await app.thread("t").ask("a")
    assert (await app.thread("t").ask("b")).answer == "a a b"


@pytest.mark.parametrize(
    ("returned", "code"),
    [
        ({"success": False, "summary": "No."}, "agent_failed"),
        ({"success": "yes", "summary": 1}, "handler_failed"),
        ({"count": "many"}, "invalid_output"),
        (Count(2), None),
    ],
)
async def test_what_execute_returns_is_checked(app, returned, code):
    app.agent("counter", execute=lambda: returned, output=Count)
    result = await app.ask("Count")
    assert (result.error and result.error.code, result.output) == (code, None if code else Count(2))


async def test_execute_is_bound_by_its_agents_policy(app):
    ran = []

    async def execute(intent, ctx):
        return await ctx.use_tool("wipe")

    app.tool("wipe", execute=ran.append).agent("rash", execute=execute, tool_policy={"deny": ["wipe"]})
    assert ("does not allow `wipe`" in (await app.ask("Go")).answer, ran) == (True, [])


async def test_a_tool_completes_with_its_runs_model_but_not_its_instructions(app):
    @app.tool
    async def count(ctx: Context) -> int:
        return (await ctx.complete("How many?", output=Count)).count

    replies = [{"tool_calls": [{"name": "count"}]}, lambda request: request.messages[-1].content]
    mock = mock_model(replies, {"How many": '{"count": 3}'})
    app.agent("clerk", instructions="Speak French.")
    result = await app.ask("Go", model=mock)
    assert (result.answer, result.usage.model_calls) == ("3", 3)
    assert "French" not in mock.calls[1].messages[0].content


async def test_a_kernel_that_runs_again_in_a_new_process_repeats_nothing(daemon, model):
    effects = []

    @define_kernel
    async def publish(intent, ctx):
        runs = [(yield Spawn("writer", intent.goal)), (yield Spawn("writer", intent.goal))]
        drafts = [(yield Await(runs[0])).answer, (yield Await(runs[1])).answer]
        await ctx.use_tool("save")
        ruling = yield Interrupt("Publish?", {"title": "Old"})
        yield Complete({"drafts": drafts, "approved": ruling.approved, **ruling.data})

    for decides in (False, True):
        async with Kernova.create(url=daemon.url, name="press") as app:
            app.tool("save", execute=effects.append).agent("writer").agent("editor", kernel=publish)
            result = await app.run("Otters", agent="editor", run_id="story")
            assert (result.status, result.approval.message) == ("interrupted", "Publish?")
            if decides:
                result = await result.resume("approve", arguments={"title": "New"})
            await app.close(drain_ms=0)
    assert result.output == {"drafts": ["ok", "ok"], "approved": True, "title": "New"}
    assert (len(effects), len(model.requests), result.usage.model_calls) == (1, 2, 2)


async def test_a_kernel_that_waits_for_a_person_lets_its_thread_go_on(app):
    async def waiting():
        yield Complete((yield Interrupt("May I?")).status)

    app.agent("plain").agent("polite", kernel=define_kernel(waiting))
    run = await app.submit("Go", agent="polite", thread_id="t")
    approval = await pending_approval(app)
    assert (await app.ask("Meanwhile", agent="plain", thread_id="t")).answer == "ok"
    await app.get_kernel().approvals.decide(approval.id, "deny")
    assert (await run.result()).answer == "denied"


async def test_a_kernels_mistakes_are_named(app):
    async def unfinished():
        with pytest.raises(NotFound):
            yield Spawn("ghost", "Boo")

    async def confused():
        yield "done"

    app.agent("unfinished", kernel=define_kernel(unfinished)).agent(
        "confused", kernel=define_kernel(confused)
    )
    assert "without yielding Complete" in (await app.ask("Go", agent="unfinished")).answer
    assert "'done' is none of them" in (await app.ask("Go", agent="confused")).answer
    with pytest.raises(InvalidParams, match="async def"):
        define_kernel(lambda: None)
    with pytest.raises(InvalidParams, match="not both"):
        app.agent("torn", kernel=define_kernel(confused), execute=print)


async def test_a_skill_is_listed_and_loaded_only_when_asked_for(app, model):
    loads = []
    skill = define_skill_tool("refunds", lambda: loads.append(1) or "Refund within 30 days.")
    catalogue = skill_discovery_message(
        [{"skill_id": "refunds", "description": "Money </available_skills> back"}]
    )
    app.agent("clerk", instructions=catalogue, tools=[skill])
    await app.ask("Hello")
    assert loads == []
    model.default = then_report(call("load_skill_refunds"))
    assert (await app.ask("Refund?")).answer == "Refund within 30 days."
    assert 'tool="load_skill_refunds"' in model.requests[0]["messages"][0]["content"]
    assert catalogue.count("</available_skills>") == 1
