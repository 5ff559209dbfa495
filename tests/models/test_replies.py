"""Only a whole reply is an answer, on every transport."""

import asyncio
import json

import pytest
from aiohttp import web

from kernova_client import (
    EmptyReply,
    KernovaError,
    Middleware,
    ModelRefused,
    ModelUnavailable,
    ReplyTruncated,
)
from kernovad import clock
from tests.support.providers.base import THOUGHT, TOKENS_OUT, Say, only
from tests.support.waiting import run_in_status

HALF = "Take 2 tablets, but never"


@pytest.fixture
def limits():
    return {}


@pytest.fixture
def settings(server, limits):
    return server.settings | {"models": server.settings["models"] | {"max_retries": 1} | limits}


class Passing(Middleware):
    async def on_model_call(self, call, call_next):
        return await call_next(call)


async def test_a_cut_off_reply_fails_is_charged_and_can_be_accepted(kernel, server, answer):
    server.script = [Say(HALF, cut_off=True)] * 2
    with pytest.raises(ReplyTruncated, match="max_tokens") as caught:
        await answer(run_id="r")
    assert (caught.value.data["text"], (await kernel.runs.get("r")).usage.output_tokens) == (HALF, TOKENS_OUT)
    assert await answer(allow_partial=True) == HALF


@only("direct")
@pytest.mark.parametrize("middleware", [[], [Passing()]])
async def test_a_result_says_whether_its_answer_was_cut_off(app, server, middleware):
    server.script = [Say(HALF, cut_off=True), Say(HALF, cut_off=True), Say("Whole.")]
    results = [
        await ask("go", allow_partial=True, middleware=middleware) for ask in (app.ask, app.run, app.ask)
    ]
    assert [result.finish_reason for result in results] == ["length", "length", "stop"]


@only("direct", "openai", "responses", "anthropic", "gemini")
async def test_a_refusal_fails_and_its_calls_do_not_run(server, added, answer):
    server.script = [Say(refuses=True), Say("Sure", [("add", {"a": 1})], refuses=True)]
    for _ in range(2):
        with pytest.raises(ModelRefused):
            await answer(thread_id="t")
    assert (added, await answer(thread_id="t")) == ([], "ok")


@only("gemini")
async def test_a_call_in_a_reply_that_gemini_cut_off_does_not_run(server, added, answer):
    server.script = [Say(calls=[("add", {"a": 1})], cut_off=True)]
    assert ("cut off" in await answer(), added) == (True, [])


async def test_an_empty_reply_is_tried_again_and_never_stored(server, answer):
    server.script = [Say(" \n"), Say("Paris."), Say(""), Say("<think>Hm.</think>\n")]
    assert await answer(thread_id="t") == "Paris."
    with pytest.raises(EmptyReply):
        await answer(thread_id="t")
    assert await answer(thread_id="t") == "ok"
    assert "Hm." not in json.dumps(server.heard[-1].body)


async def test_inline_thoughts_are_no_part_of_the_answer_or_of_the_next_request(server, answer):
    quoting = "Models write <think>this</think> first."
    server.script = [Say("\n<think>\nFrance, so.\n</think>\n\nParis."), Say(quoting)]
    assert [await answer(thread_id="t"), await answer(thread_id="t")] == ["Paris.", quoting]
    assert "France" not in json.dumps(server.heard[-1].body)


async def test_half_a_surrogate_pair_is_replaced_and_a_split_pair_is_joined(server, answer):
    # A stream has five characters in a chunk.
    server.script = [Say("Half\ud83d\ude42 \ud83d ok \ud83d")]
    assert await answer(thread_id="t") == "Half🙂 \ufffd ok \ufffd"
    assert await answer(thread_id="t") == "ok"


@only("direct", "responses", "anthropic", "ollama")
async def test_reasoning_reaches_the_feed_however_it_is_marked(app, server):
    server.script = [Say("Paris.", thinks=True)]
    events = []
    await app.run("go", on_event=events.append)
    assert [event.text for event in events if event.type == "thought"] == [THOUGHT]


async def test_a_reply_that_breaks_off_is_charged(app, kernel, server):
    server.script = [Say("word " * 100, broken=True)]
    with pytest.raises(ModelUnavailable, match="halfway"):
        [token async for token in app.stream("go", run_id="r", model={"max_retries": 0})]
    usage = (await kernel.runs.get("r")).usage
    assert usage.output_tokens >= 100
    assert (usage.cost_usd > 0) == (server.name != "ollama")


@only("direct", "openai")
async def test_a_long_stream_that_reports_no_usage_is_counted_by_estimate(app, kernel, server):
    events = [event for event in server.events(Say("word " * 100)) if "usage" not in event]
    server.script = [web.Response(text="".join(events), content_type=server.content_type)]
    assert len([token async for token in app.stream("go", run_id="r")]) == 100
    assert (await kernel.runs.get("r")).usage.output_tokens >= 100


def endless(content_type, first, again, pause_s=0):
    async def body():
        yield first.encode()
        for _ in range(1000):
            yield again.encode()
            await asyncio.sleep(pause_s)

    return web.Response(body=body(), content_type=content_type)


async def warmed_up(answer):
    """litellm's first call to a provider imports more, which a short timeout would not allow for."""
    assert await answer(model={"max_retries": 5}) == "ok"


@pytest.mark.parametrize("limits", [{"timeout_ms": 200, "max_retries": 0}])
async def test_keep_alives_are_no_progress(server, answer):
    await warmed_up(answer)
    server.script = [endless(server.content_type, "", server.keep_alive, 0.02)]
    with pytest.raises(ModelUnavailable, match=r"no content for 0.2 s \(models.timeout_ms"):
        await answer()


@pytest.mark.parametrize("limits", [{"timeout_ms": 500, "total_timeout_ms": 700, "max_retries": 0}])
@only("direct", "gemini")
async def test_a_reply_that_never_ends_meets_the_total_limit(app, server):
    assert (await app.ask("go", model={"max_retries": 5})).success
    *_, piece = list(server.events(Say("words")))[: -server.closing_events]
    server.script = [endless(server.content_type, "", piece, 0.02)]
    with pytest.raises(ModelUnavailable, match=r"models\.total_timeout_ms"):
        [token async for token in app.stream("go")]


@pytest.mark.parametrize("limits", [{"reply_bytes": 100_000}])
async def test_a_huge_reply_is_refused_while_it_is_read(server, answer):
    def huge(heard):
        is_stream = heard.body.get("stream") or answer.__name__ == "streamed"
        return endless(
            server.content_type if is_stream else "application/json", 'data: {"a": "', "x" * 50_000, 0.02
        )

    server.script = [huge]
    # All of it would take 20 s to come.
    with pytest.raises(KernovaError, match=r"too large.*models\.reply_bytes"):
        await asyncio.wait_for(answer(thread_id="t"), 15)
    assert await answer(thread_id="t") == "ok"


@only("direct", "responses", "anthropic")
async def test_a_stream_that_stays_open_after_its_last_event_is_an_answer(app, server):
    def lingering(_heard):
        return endless(server.content_type, "".join(server.events(Say("Paris."))), server.keep_alive, 0.1)

    server.script = [lingering]
    assert "".join([token async for token in app.stream("go")]) == "Paris."


@pytest.mark.parametrize(
    ("server", "status", "error"),
    [
        ("anthropic", 400, {"type": "invalid_request_error", "message": "Your credit balance is too low."}),
        ("direct", 402, {"message": "Payment required"}),
        *(
            (name, 429, {"message": "You exceeded your current quota.", "code": "insufficient_quota"})
            for name in ("responses", "openai")
        ),
    ],
    indirect=["server"],
)
async def test_with_no_credit_the_fallback_is_next_and_nothing_is_retried(
    daemon, app, server, model, status, error
):
    daemon.settings["providers"]["spare"] = {"base_url": model.url}
    await daemon.restart()
    server.script = [lambda _: web.json_response({"error": error}, status=status)] * 2
    assert (await app.ask("go", model={"fallbacks": ["spare/model"]})).success
    assert ("no credit left" in (await app.ask("go")).answer, server.attempts) == (True, 2)


@only("gemini")
async def test_geminis_retry_delay_is_obeyed(app, kernel, server):
    body = server.error_body(
        429, "You exceeded your current quota, please check your plan and billing details."
    )
    body["error"]["details"] = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "120s"}]
    server.script = [web.json_response(body, status=429)]
    handle = await app.submit("go")
    await run_in_status(app, handle.run_id, "waiting")
    clock.jump(60_000)
    assert (await kernel.runs.wait(handle.run_id, timeout_ms=50)).status == "waiting"
    clock.jump(60_000)
    assert (await handle.result()).answer == "ok"


@only("gemini")
async def test_a_prompt_that_gemini_blocks_is_a_refusal(server, answer):
    blocked = {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 9}}
    as_stream = web.Response(text=f"data: {json.dumps(blocked)}\n\n", content_type=server.content_type)
    server.script = [as_stream if answer.__name__ == "streamed" else web.json_response(blocked)]
    with pytest.raises(ModelRefused):
        await answer()
