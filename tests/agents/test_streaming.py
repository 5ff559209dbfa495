import asyncio

import pytest
from aiohttp import web

from kernova_client import ModelError, StreamRestarted
from tests.support.model_server import Chunks, call
from tests.support.waiting import run_in_status


async def test_a_token_arrives_before_the_reply_is_finished(app, model):
    got_first = asyncio.Event()
    model.script(Chunks("Hel", got_first.wait, "lo"))
    tokens = []
    async for token in app.stream("go"):
        tokens.append(token)
        got_first.set()
    assert tokens == ["Hel", "lo"]


async def test_a_stream_runs_through_tool_calls(app, model):
    app.tool("double", execute=lambda params: params["n"] * 2)
    model.script(call("double", n=21), lambda request: f"It is {request['messages'][-1]['content']}.")
    assert "".join([token async for token in app.stream("go")]) == "It is 42."


async def test_leaving_the_loop_cancels_the_run(app, model):
    model.script(Chunks("a", asyncio.Event().wait))
    async for _ in app.stream("go", run_id="r"):
        break
    assert await run_in_status(app, "r", "cancelled")


async def test_a_failed_run_raises(app, model):
    model.script(web.json_response({"error": {"message": "no such model"}}, status=400))
    with pytest.raises(ModelError, match="no such model"):
        await anext(app.stream("go"))


async def test_a_call_made_again_goes_on_if_it_says_the_same(app, model):
    model.script(Chunks("The sky", broken=True), "The sky is blue.")
    assert "".join([token async for token in app.stream("go")]) == "The sky is blue."


@pytest.mark.parametrize("second_try", ["Another answer.", "The"])
async def test_void_text_raises_and_the_run_carries_on(app, model, kernel, second_try):
    model.script(Chunks("The sky", broken=True), second_try)
    with pytest.raises(StreamRestarted) as restarted:
        async for _ in app.stream("go"):
            pass
    assert (await kernel.runs.wait(restarted.value.run_id)).output == {"answer": second_try}


async def test_a_stream_survives_a_lost_connection(app, model):
    reconnected = asyncio.Event()
    app._client.connection.on_reconnect.append(reconnected.set)
    model.script(Chunks("one ", reconnected.wait, "two ", "three"))
    text = ""
    async for token in app.stream("go"):
        if not text:
            app._client.connection.wire.close()
        text += token
    assert (text, len(model.requests)) == ("one two three", 1)
