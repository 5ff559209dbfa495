"""One suite for both transports, and for each provider's wire format, streamed and not."""

import asyncio
import socket

import pytest
from aiohttp import web

from kernova_client import Attachment, KernovaError
from kernovad import clock
from kernovad.models import model_info
from tests.support.providers.base import TOKENS_IN, TOKENS_OUT, Say, only
from tests.support.waiting import pending_approval, run_in_status


@pytest.fixture
def settings(server):
    return server.settings | {"limits": {"model_calls": 4}}


async def test_three_calls_each_get_their_own_arguments_and_the_run_is_priced(kernel, server, added, answer):
    server.script = [Say(calls=[("add", {"a": n, "b": 10}) for n in range(3)])]
    assert await answer(run_id="r") == "sum 10 | sum 11 | sum 12"
    usage, known = (await kernel.runs.get("r")).usage, model_info.about(f"{server.name}/{server.model}")
    assert (usage.input_tokens, usage.output_tokens, usage.unpriced_calls) == (
        2 * TOKENS_IN,
        2 * TOKENS_OUT,
        0,
    )
    if server.name != "ollama":
        counts = {
            "input_cost_per_token": usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens,
            "cache_read_input_token_cost": usage.cached_tokens,
            "cache_creation_input_token_cost": usage.cache_write_tokens,
            "output_cost_per_token": usage.output_tokens,
        }
        assert usage.cost_usd == pytest.approx(
            sum(count * known[rate] for rate, count in counts.items() if count)
        )


@only("direct", "openai", "ollama")
async def test_an_asks_settings_beat_its_agents(app, server):
    app.agent("cool", temperature=0.25, max_tokens=100, tools=[])
    await app.ask("go")
    await app.ask("go", temperature=0, max_tokens=50)
    assert [(heard.temperature, heard.max_tokens) for heard in server.heard] == [(0.25, 100), (0, 50)]


async def test_tool_names_that_a_provider_would_reject_are_mapped(app, server, answer):
    names = ["files.read", "files/read", "files_read", "天気", "9 lives", "long" * 30]
    for n, name in enumerate(names):
        app.tool(name, execute=lambda _params, n=n: f"tool {n}")
    app.agent("all", tools=names)
    server.script = [lambda heard: Say(calls=[(name, {}) for name in heard.tools])]
    assert sorted((await answer()).split(" | ")) == [f"tool {n}" for n in range(len(names))]


async def test_an_image_reaches_the_model(app, server):
    assert (await app.ask("Look.", attachments=[Attachment("cat.png", b"\x89PNG\r\n\x1a\n")])).success
    assert server.heard[0].images == ["iVBORw0KGgo="]


@only("direct", "openai", "responses", "anthropic")
@pytest.mark.parametrize("arguments", ['{"a": 1, "b": "tw', '{"a": 1', ""])
async def test_a_call_that_was_cut_off_does_not_run(server, added, answer, arguments):
    server.script = [Say(calls=[("add", arguments)], cut_off=True)]
    assert ((await answer()).startswith("Error"), added) == (True, [])


@only("direct", "openai")
async def test_unterminated_arguments_do_not_run_and_the_model_is_told(server, added, answer):
    server.script = [Say(calls=[("add", '{"a": 1, "b": "tw')])]
    assert ("not a valid JSON" in await answer(), added) == (True, [])


async def test_a_call_written_as_text_is_taken_only_if_its_tool_was_offered(server, added, answer):
    other = '{"name": "subtract", "arguments": {"a": 1, "b": 2}}'
    server.script = [Say(other), Say(other.replace("subtract", "add"))]
    assert [await answer(), await answer(), added] == [other, "sum 3", [{"a": 1, "b": 2}]]


async def test_signed_reasoning_is_sent_back_after_a_restart(daemon, app, kernel, server, answer):
    app.tool("launch", execute=lambda: "launched", requires_approval=True)
    app.agent("pilot", tools=["launch"])
    server.script = [Say(calls=[("launch", {})], thinks=True)]
    asking = asyncio.create_task(answer())
    approval = await pending_approval(app)
    await daemon.restart()
    await kernel.approvals.decide(id=approval.id, decision="approve")
    assert (await asking, server.heard[1].signed) == ("launched", True)


async def test_retry_after_is_obeyed(app, kernel, server):
    server.script = [server.error(429, "Slow down.", **{"Retry-After": "120"})]
    handle = await app.submit("go")
    await run_in_status(app, handle.run_id, "waiting")
    clock.jump(60_000)
    assert (await kernel.runs.wait(handle.run_id, timeout_ms=50)).status == "waiting"
    clock.jump(60_000)
    assert ((await handle.result()).answer, server.attempts) == ("ok", 2)


async def test_an_html_502_is_retried(server, answer):
    server.script = [web.Response(status=502, text="<html>Bad Gateway</html>", content_type="text/html")]
    assert (await answer(), server.attempts) == ("ok", 2)


async def test_a_stream_that_stops_halfway_is_retried_and_its_calls_do_not_run(app, server, added):
    server.script = [Say("Half", [("add", {"a": 1})], broken=True), Say("Half and whole")]
    assert ("".join([token async for token in app.stream("go")]), added) == ("Half and whole", [])


@only("direct", "openai", "responses", "anthropic", "gemini")
async def test_a_wrong_key_fails_at_once_names_the_variable_and_is_not_shown(daemon, server, answer):
    daemon.settings["providers"][server.name]["api_key"] = "wrong-key-987"
    await daemon.restart()
    with pytest.raises(KernovaError, match=f"{server.name.upper()}_API_KEY") as caught:
        await answer()
    assert ("wrong-key-987" in str(caught.value), server.attempts) == (False, 1)


async def test_an_unknown_model_names_the_setting(app, server):
    result = await app.ask("go", model=f"{server.name}/no-such-model")
    assert (result.error.code, "models.default" in result.answer) == ("model_not_found", True)


async def test_an_overlong_prompt_names_the_cause_and_is_not_retried(app, server):
    server.script = [server.error(400, server.too_long)]
    result = await app.ask("go")
    assert (result.error.code, server.attempts) == ("context_too_long", 1)
    assert "limits.tool_result_chars" in result.answer


@only("direct", "openai")
async def test_a_model_that_repeats_itself_ends_at_the_limit(app, server, added):
    server.script = [Say(calls=[("add", {"a": 1})])] * 10
    assert ((await app.ask("go")).error.code, len(server.heard)) == ("model_call_limit", 4)


@only("direct", "openai")
async def test_a_huge_result_is_cut(app, server):
    app.tool("odd", execute=lambda: "x" * 20_000_000)
    server.script = [Say(calls=[("odd", {})])]
    assert 10_000 < len((await app.ask("go")).answer) < 51_000


@only("direct", "openai")
@pytest.mark.parametrize(("result", "text"), [(b"\xff", "<1 bytes of binary data>"), (float("nan"), "NaN")])
async def test_a_result_that_is_not_json_reaches_the_model_as_text(app, server, result, text):
    app.tool("odd", execute=lambda: result)
    server.script = [Say(calls=[("odd", {})])]
    assert (await app.ask("go")).answer == text


@only("ollama")
async def test_ollama_gets_a_context_that_fits_and_never_a_smaller_one(app, server):
    app.agent("plain", tools=[])
    results = [await app.ask(goal) for goal in ("hi", "word " * 6000, "hi", "word " * 60_000)]
    assert [heard.body["options"]["num_ctx"] for heard in server.heard] == [4096, 16384, 16384]
    assert (results[-1].error.code, server.shown) == ("context_too_long", 1)


async def test_a_server_that_is_down_is_named(daemon, app, server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        daemon.settings["providers"][server.name]["base_url"] = url
        await daemon.restart()
        result = await app.ask("go", model={"max_retries": 0})
    assert (result.error.code, f"No reply from the model server at {url}" in result.answer) == (
        "model_unavailable",
        True,
    )
