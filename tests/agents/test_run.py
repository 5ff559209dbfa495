import asyncio

import pytest

from kernova_client import (
    InvalidParams,
    KernovaError,
    ModelError,
    NotFound,
    RunCancelled,
    format_event,
    mock_model,
)
from tests.support.model_server import call, calls, then_report
from tests.support.waiting import eventually


@pytest.fixture
async def paid(app):
    payments = []

    @app.tool(requires_approval=True)
    async def pay(amount: int) -> str:
        payments.append(amount)
        return f"paid {amount}"

    return payments


async def test_a_conversation_and_the_overrides_reach_the_model(app, model):
    app.agent("clerk", tools=[], temperature=1)
    result = await app.run(
        [
            {"role": "user", "content": "Price?"},
            {
                "role": "assistant",
                "tool_calls": [{"id": "a", "name": "look", "arguments": {"sku": 1}}],
                "tool_results": [{"output": {"price": 3}}],
            },
            {"role": "user", "content": "And two?"},
        ],
        run_id="mine",
        temperature=0,
        thinking_level="high",
        max_output_tokens=7,
    )
    assert (result.status, result.output, result.run_id, result.usage.model_calls) == (
        "complete",
        "ok",
        "mine",
        1,
    )
    (request,) = model.requests
    assert [each["content"] for each in request["messages"]] == ["Price?", None, '{"price":3}', "And two?"]
    assert (request["temperature"], request["reasoning_effort"], request["max_tokens"]) == (0, "high", 7)


@pytest.mark.parametrize(
    "messages",
    [
        [],
        [{"role": "system", "content": "Hi"}],
        [{"role": "assistant", "content": "Hi"}],
        [{"role": "user", "content": " "}],
        [{"role": "user", "content": "Hi"}, {"role": "assistant", "tool_calls": [{"name": "look"}]}],
    ],
)
async def test_a_bad_conversation_is_refused_by_name(app, kernel, messages):
    with pytest.raises(InvalidParams, match="messages"):
        await app.run(messages)
    assert (await kernel.runs.list()).items == []


async def test_events_tell_each_step_once_across_an_interruption_and_a_restart(app, daemon, model, paid):
    model.script(call("pay", amount=5) | {"reasoning_content": "It is due.\n\x1b[2J"}, "Done")
    events = []
    result = await app.run("Pay", on_event=events.append)
    assert (result.status, result.approval.arguments, paid) == ("interrupted", {"amount": 5}, [])
    await daemon.restart()
    result = await result.resume("approve", arguments={"amount": 4})

    assert (result.status, result.output, paid) == ("complete", "Done", [4])
    assert " ".join(event.type for event in events) == (
        "lifecycle config transcript_init thought llm_call interrupt "
        "lifecycle tool_call tool_result llm_call lifecycle"
    )
    assert [event.seq for event in events] == sorted({event.seq for event in events})
    assert {(event.agent, event.run_id) for event in events} == {("assistant", result.run_id)}
    lines = [format_event(event) for event in events]
    assert all(line.isprintable() for line in lines)
    assert lines[7].endswith('[assistant] tool_call pay {"amount": 4}')


async def test_each_of_two_approvals_is_decided_apart(app, model, paid):
    model.default = then_report(calls(("pay", {"amount": 1}), ("pay", {"amount": 2})))
    result = await app.run("Pay")
    while result.status == "interrupted":
        result = await result.resume("approve" if result.approval.arguments["amount"] == 2 else "deny")
    assert paid == [2]
    assert result.output == "Error: The call was denied, so the tool did not run. | paid 2"


@pytest.mark.parametrize(("verdict", "status"), [("approve", "complete"), (None, "interrupted")])
async def test_an_approval_handler_has_the_first_say(app, model, paid, verdict, status):
    model.default, asked = then_report(call("pay", amount=1)), []
    app.on_approval(lambda approval: asked.append(approval) or verdict)
    assert ((await app.run("Pay")).status, len(asked)) == (status, 1)


async def test_a_dry_run_logs_the_call_and_does_not_make_it(app, model, paid):
    model.default, events = then_report(call("pay", amount=1)), []
    result = await app.run("Pay", dry_run=True, on_event=events.append)
    assert (result.status, paid) == ("complete", [])
    assert [(event.tool, event.dry_run) for event in events if event.type == "tool_call"] == [("pay", True)]


async def test_a_signal_kills_the_run(app, model):
    signal, events = asyncio.Event(), []
    model.default = lambda _: asyncio.Event().wait()
    running = asyncio.create_task(app.run("Wait", signal=signal, on_event=events.append))
    await eventually(lambda: model.requests)
    signal.set()
    with pytest.raises(RunCancelled):
        await running
    assert events[-1].type == "kill"
    with pytest.raises(RunCancelled, match="already set"):
        await app.run("Wait", signal=signal)


async def test_a_failure_raises_with_its_code_and_its_run(app, kernel):
    events = []
    with pytest.raises(ModelError) as raised:
        await app.run("Hello", model=mock_model(handlers={"^never$": "no"}), on_event=events.append)
    assert isinstance(raised.value, KernovaError)
    assert (events[-1].type, events[-1].error.code) == ("error", "model_error")
    assert (await kernel.runs.get(raised.value.data["runId"])).status == "failed"


async def test_a_plain_ask_makes_no_extra_step_or_event(app, kernel):
    result = await app.ask("Hello")
    assert [step.key for step in (await kernel.runs.get(result.run_id)).steps] == ["brief", "model:0"]
    events = (await kernel.events.list(run_id=result.run_id)).items
    assert [event.type for event in events] == ["intent.created", "intent.completed"]


async def test_a_handle_does_not_start_a_removed_run_afresh(app, kernel, model):
    handle = await app.submit("Hello", owner="ada")
    await handle.result()
    await kernel.owners.remove(owner="ada")
    with pytest.raises(NotFound):
        await handle.result()
    assert len(model.requests) == 1
