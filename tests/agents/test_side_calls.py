"""Middleware sees the model calls that Kernova makes for an agent outside its loop."""

import base64
import json

import pytest

from kernova_client import Middleware
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually

SECRET = "4111-1111"
IMAGE = "data:image/png;base64," + base64.b64encode(b"\x89PNG a cat").decode()
SMALL_WINDOW = pytest.mark.parametrize("settings", [{"memory": {"thread_window": 4}}])


class Redacting(Middleware):
    def __init__(self):
        self.purposes = []

    async def on_model_call(self, call, call_next):
        self.purposes.append(call.purpose)
        for message in call.messages:
            message.content = message.content.replace(SECRET, "[card]")
            for each in message.tool_calls:
                each.arguments = each.arguments.replace(SECRET, "[card]")
        return await call_next(call)


def is_redacted(model):
    return SECRET not in json.dumps(model.sent) and "[card]" in json.dumps(model.sent[-1])


async def summary_of(app):
    return (await app.thread("t").get_context()).summary


async def test_a_grade(app, model):
    app.agent("careful", middleware=[layer := Redacting()], reflection={"enabled": True})
    model.script(
        "Paid.", '{"score": 0.1, "feedback": "More."}', "Paid in full.", '{"score": 1, "feedback": ""}'
    )
    result = await app.run(f"Pay with {SECRET}")
    assert (result.output, result.usage.model_calls) == ("Paid in full.", 4)
    assert layer.purposes == ["answer", "grade"] * 2 and is_redacted(model)


@SMALL_WINDOW
@pytest.mark.parametrize("is_the_agents", [True, False])
async def test_a_summary(app, model, is_the_agents):
    layers = [layer := Redacting()]
    app.agent("careful", middleware=layers if is_the_agents else [])
    for _ in range(3):
        await app.ask(f"Pay with {SECRET}", thread_id="t", **{} if is_the_agents else {"middleware": layers})
    assert await eventually(lambda: summary_of(app)) == "ok"
    assert layer.purposes == ["answer"] * 3 + ["summary"] and is_redacted(model)


@SMALL_WINDOW
async def test_added_messages_wait_for_the_next_turn_to_be_summarised(app, model):
    app.agent("careful", middleware=[Redacting()])
    await app.ask(f"Pay with {SECRET}", thread_id="t")
    for role in ("user", "assistant") * 2:
        await app.thread("t").add_message(role, SECRET)
    assert await summary_of(app) is None
    await app.ask("Thanks", thread_id="t")
    assert await eventually(lambda: summary_of(app)) == "ok" and is_redacted(model)


@SMALL_WINDOW
async def test_words_given_in_place_of_the_model_do_not_become_the_summary(app, daemon):
    class Canned(Middleware):
        async def on_model_call(self, call, call_next):
            return "Try again later."

    app.agent("canned", middleware=[Canned()])
    for _ in range(3):
        await app.ask("Hello", thread_id="t")
    sql = "SELECT error FROM runs WHERE kind = 'thread.summarise'"
    assert "in place of the model" in await eventually(lambda: daemon.core.store.reader.value(sql))
    assert await summary_of(app) is None


async def test_an_images_description(app, model):
    app.agent("careful", middleware=[layer := Redacting()], tools=["image-describe"])
    describe = then_report(call("image-describe", url=IMAGE, question=f"Is {SECRET} on it?"))
    model.script(describe, "A cat.", describe)
    assert (await app.ask("Look")).answer == "A cat."
    assert layer.purposes == ["answer", "image", "answer"] and is_redacted(model)
    assert model.requests[1]["messages"][-1]["content"][1]["image_url"]["url"] == IMAGE


async def test_a_plan(app, model):
    app.agent("careful", middleware=[layer := Redacting()])
    model.script('{"steps": [{"description": "Pay"}]}', "Paid.")
    await app.plan(f"Pay with {SECRET}", agent="careful")
    assert layer.purposes == ["plan", "answer"] and is_redacted(model)
