"""How a small model is prompted. A scripted server stands in for llama.cpp."""

import pytest

from kernova_client import Message
from kernova_client.protocol.messages import ToolCall
from kernova_client.protocol.models import OfferedTool
from kernovad.config.models import ModelSettings
from kernovad.models import ModelRequest
from kernovad.models.direct import DirectTransport
from kernovad.models.endpoint import Endpoint
from kernovad.models.local.llama import Llama
from kernovad.models.local.tool_emulation import complete_locally

CLOCK = OfferedTool("clock", "Tell the time. It has a long manual.", {"properties": {"zone": {}, "date": {}}})


@pytest.fixture
async def complete(model):
    direct = DirectTransport(ModelSettings())

    async def complete(*messages, **fields):
        llama = Llama(direct, Endpoint("local", model.url, None, ""), "local/small")
        request = ModelRequest(model="local/small", messages=list(messages), **fields)
        return await complete_locally(llama, request, None)

    yield complete
    await direct.close()


def called(result):
    return Message("assistant", "", [ToolCall("1", "clock", "{}")]), Message("tool", result, tool_call_id="1")


async def test_the_choice_sees_the_instructions_and_invented_options_are_dropped(complete, model):
    model.script("Function: clock", '{"zone": "Asia/Tokyo", "date": "2023-03-27"}')
    completion = await complete(
        Message("user", "The time in Tokyo?"), tools=[CLOCK], instructions="Be a clock."
    )
    assert [(call.name, call.arguments) for call in completion.message.tool_calls] == [
        ("clock", '{"zone":"Asia/Tokyo"}')
    ]
    menu = model.requests[0]["messages"][0]["content"]
    assert ("Be a clock." in menu, "manual" in menu, completion.tokens.input) == (True, False, 20)


async def test_a_tool_that_worked_is_not_called_again_and_one_that_failed_is(complete, model):
    model.script("Function: clock", "Noon.", "Function: clock", '{"zone": "UTC"}')
    goal = Message("user", "The time in UTC?")
    assert (await complete(goal, *called("12:00"), tools=[CLOCK])).message.content == "Noon."
    assert (await complete(goal, *called("Error: no zone"), tools=[CLOCK])).message.tool_calls


async def test_the_answers_prompt_has_one_system_message_and_turns_that_alternate(complete, model):
    roles = ("system", "system", "user", "assistant", "system", "user")
    await complete(*(Message(role, f"text {n}") for n, role in enumerate(roles)), *called("12:00"))
    sent = model.requests[0]["messages"]
    assert [message["role"] for message in sent] == ["system", "user", "assistant", "user"]
    assert all(text in sent[-1]["content"] for text in ("text 4", "text 5", "12:00"))
