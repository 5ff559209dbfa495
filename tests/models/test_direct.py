import socket

import pytest
from aiohttp import web

from tests.support.model_server import Chunks, call, then_report


def whole_call(id, arguments):
    return {"tool_calls": [{"index": 0, "id": id, "function": {"name": "echo", "arguments": arguments}}]}


async def test_streamed_calls_that_share_an_index_are_told_apart_by_id(app, model):
    app.tool("echo", execute=lambda params: params["n"])
    model.default = then_report(Chunks(*(whole_call(f"c{n}", f'{{"n": {n}}}') for n in range(3))))
    assert "".join([token async for token in app.stream("go")]) == "0 | 1 | 2"


async def test_a_providers_own_fields_are_sent_back(app, model):
    app.tool("noop", execute=lambda: None)
    reply = call("noop") | {"reasoning_content": "thinking"}
    reply["tool_calls"][0]["extra_content"] = {"signature": "abc"}
    model.script(reply)
    await app.ask("go")
    sent = model.requests[1]["messages"][-2]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]) == (
        "thinking",
        {"signature": "abc"},
    )


@pytest.mark.parametrize(
    "fault",
    [
        lambda _: web.Response(status=502, text="<html>Bad Gateway</html>", content_type="text/html"),
        lambda _: web.Response(text="<html>A login page</html>", content_type="text/html"),
        lambda _: web.json_response({"choices": [None]}),
        Chunks("half", broken=True),
    ],
)
async def test_a_passing_fault_is_retried(app, model, fault):
    model.script(fault, "recovered")
    assert (await app.ask("go")).answer == "recovered"


@pytest.mark.parametrize("settings", [{"providers": {"openai": {"api_key": "sk-wrong"}}}])
async def test_a_wrong_key_fails_at_once_names_the_variable_and_is_not_shown(app, model):
    model.script(web.json_response({"error": {"message": "Incorrect key sk-wrong"}}, status=401))
    result = await app.ask("go")
    assert (result.error.code, [each["Authorization"] for each in model.headers]) == (
        "model_auth",
        ["Bearer sk-wrong"],
    )
    assert "OPENAI_API_KEY" in result.answer
    assert "sk-wrong" not in result.answer


async def test_a_dead_server_is_named_and_the_daemon_keeps_serving(daemon, app):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        daemon.settings |= {"providers": {"dead": {"base_url": url}}, "models": {"max_retries": 1}}
        await daemon.restart()
        result = await app.ask("go", model="dead/model")
    assert (result.error.code, url in result.answer) == ("model_unavailable", True)
    assert (await app.ask("go")).success
