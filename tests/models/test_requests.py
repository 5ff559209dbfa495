"""What each provider is sent: its own parameters, its own reasoning, and marks for its cache."""

import json

import pytest
from aiohttp import web

from kernova_client import Attachment, InvalidParams
from kernova_client.protocol.messages import Message, ToolCall
from kernova_client.protocol.models import ModelSettings, OfferedTool
from kernovad.models.chat_format import ChatReader, direct_body, request_body
from kernovad.models.request import ModelRequest
from tests.support.providers.base import (
    KEY,
    SIGNATURE,
    THOUGHT,
    TOKENS_CACHED,
    TOKENS_THOUGHT,
    Say,
    only,
)
from tests.support.providers.openai import OpenAI, Strict

SETTINGS = {"top_p": 0.5, "stop": ["END"], "seed": 7, "tool_choice": "add", "parallel_tool_calls": False}


@pytest.fixture
def settings(server):
    return server.settings


@only("responses", "anthropic")
async def test_litellms_translation_classes_write_what_litellm_itself_sends(daemon, server):
    from kernovad.models.litellm_requests import litellm, messages_request, responses_request

    call = ToolCall("call_1", "add", '{"a": 1}')
    request = ModelRequest(
        model=f"{server.name}/{server.model}",
        messages=[
            Message("user", "Look.", attachments=[Attachment("cat.png", b"img", "image/png")]),
            Message("assistant", "Adding.", [call]),
            Message("tool", "1", tool_call_id=call.id),
        ],
        tools=[OfferedTool("add", "Add.", {"type": "object", "properties": {"a": {"type": "integer"}}})],
        temperature=0.5,
        max_tokens=2000,
        thinking_level="low",
    )
    endpoint = daemon.core.models.directory.endpoint(server.name)
    theirs = request_body(request, stream=False) | {"model": request.model}
    if server.name == "anthropic":
        ours, _ = messages_request(endpoint, request)
        del (
            ours["stream"],
            ours["cache_control"],
            ours["tools"][0]["cache_control"],
            ours["thinking"]["block_binding"],
        )
    else:
        ours = responses_request(endpoint, request, stream=False)
        del ours["store"], ours["include"]
        ours["input"][1]["content"] = [{"type": "output_text", "text": ours["input"][1]["content"]}]
        theirs["tools"][0]["function"]["strict"] = False
        theirs["model"] = f"openai/responses/{server.model}"
    await litellm.acompletion(**theirs, api_base=server.url, api_key=KEY, drop_params=True)
    await litellm.close_litellm_async_clients()
    litellm.in_memory_llm_clients_cache.flush_cache()
    assert ours == server.heard[0].body


@only("anthropic")
async def test_anthropic_caches_a_thread_and_what_its_agents_threads_share(app, server, added):
    server.script = [Say(calls=[("add", {"a": 1})])]
    usage = (await app.ask("go", thread_id="t")).usage
    assert (usage.cache_write_tokens, usage.cached_tokens, usage.reasoning_tokens) == (
        TOKENS_CACHED,
        TOKENS_CACHED,
        2 * TOKENS_THOUGHT,
    )
    assert (server.dropped, server.heard[1].signed) == (0, True)
    assert server.heard[0].body["system"][-1]["cache_control"] == {"type": "ephemeral"}
    (spend,) = (await app.get_kernel().spend.list()).items
    assert spend.usage == usage


@only("anthropic")
async def test_anthropics_blocks_go_back_in_the_order_in_which_they_came(app, server, added):
    def interleaved(_heard):
        reply = server.whole(Say("First.", [("add", {"a": 1}), ("add", {"a": 2})]))
        thinking, text, one, two = reply["content"]
        hidden = {"type": "redacted_thinking", "data": SIGNATURE}
        blocks.extend([text, thinking, one, hidden, {"type": "text", "text": " Second."}, two])
        return web.json_response(reply | {"content": blocks})

    blocks, server.script = [], [interleaved]
    assert (await app.ask("go")).answer == "sum 1 | sum 2"
    assert server.heard[1].body["messages"][1]["content"] == blocks


@only("anthropic")
async def test_a_map_can_come_back_from_anthropic(app, server):
    app.agent("counter", tools=[])
    server.script = [
        lambda heard: Say("{}" if "format" in heard.body.get("output_config", ()) else '{"a": 1}')
    ]
    assert (await app.ask("Count.", output=dict[str, int])).output == {"a": 1}


@only("responses", "anthropic", "gemini")
async def test_reasoning_that_a_server_no_longer_takes_is_left_out(app, server, added):
    refusal = server.error(400, "The encrypted content or signature could not be verified.")
    server.script = [Say(calls=[("add", {"a": 1})], thinks=True), refusal]
    server.demands_signatures = False
    assert (await app.ask("go")).answer == "sum 1"
    assert [heard.signed for heard in server.heard] == [False, True, False]


@only("responses")
async def test_responses_stores_nothing_and_is_sent_its_reasoning_and_phases(app, server, added):
    server.script = [Say("Adding.", [("add", {"a": 1})])]
    usage = (await app.ask("go")).usage
    body = server.heard[1].body
    assert (body["store"], body["include"], body["tools"][0]["strict"]) == (
        False,
        ["reasoning.encrypted_content"],
        False,
    )
    assert [item.get("phase") or item["type"] for item in body["input"][-4:]] == [
        "reasoning",
        "commentary",
        "function_call",
        "function_call_output",
    ]
    assert body["input"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}
    assert (usage.cache_write_tokens, usage.reasoning_tokens) == (2 * TOKENS_CACHED, 2 * TOKENS_THOUGHT)


@only("responses")
async def test_a_gateway_with_no_responses_is_sent_chat_completions_with_the_models_parameters(app, server):
    app.agent("plain", tools=[], temperature=0.5, max_tokens=100)
    server.script = [server.error(404, "Not Found")]
    assert [(await app.ask("go")).answer for _ in range(2)] == ["ok", "ok"]
    assert [heard.body.get("max_completion_tokens") for heard in server.heard] == [None, 100, 100]


@only("direct", "responses", "anthropic", "gemini", "ollama")
async def test_a_fallback_is_sent_no_private_fields_of_another(daemon, app, server, added):
    async with Strict() as spare:
        daemon.settings["providers"] |= spare.settings["providers"]
        await daemon.restart()
        server.script = [Say(calls=[("add", {"a": 1})], thinks=True), server.error(503, "Overloaded.")]
        assert (await app.ask("go", model={"fallbacks": ["strict/qwen3"]})).answer == "sum 1"
    sent = json.dumps(spare.heard[0].body)
    assert (spare.violations, THOUGHT in sent, SIGNATURE in sent) == ([], False, False)


@only("direct", "openai")
async def test_model_settings_of_a_request_beat_its_agents_one_by_one(app, server):
    app.tool("files.read", execute=lambda: "read")
    app.agent("tuned", model_settings=SETTINGS | {"tool_choice": "files.read"}, tools=["files.read"])
    server.script = [lambda heard: Say(calls=[(heard.tools[0], {})])]
    assert (await app.ask("go", model_settings={"top_p": 0.25, "extra_body": {"top_k": 3}})).answer == "read"
    first, second = (heard.body for heard in server.heard)
    assert [first[name] for name in ("top_p", "stop", "seed", "parallel_tool_calls", "top_k")] == [
        0.25,
        ["END"],
        7,
        False,
        3,
    ]
    assert (first["tool_choice"]["function"]["name"], "tool_choice" in second) == (
        server.heard[0].tools[0],
        False,
    )


@only("direct")
async def test_a_mistake_in_the_model_settings_is_named(app, added):
    with pytest.raises(InvalidParams, match="topK"):
        await app.ask("go", model_settings={"top_k": 3})
    assert (
        "`subtract`"
        in (await app.ask("go", model_settings=ModelSettings(tool_choice="subtract"))).error.message
    )


async def test_headers_and_extra_body_reach_every_provider(daemon, app, server):
    daemon.settings["providers"][server.name]["headers"] = {"X-Gateway-Key": "gateway-secret-1"}
    await daemon.restart()
    server.script = [Say("ok"), server.error(400, "Who is gateway-secret-1?")]
    assert (
        await app.ask("go", model_settings=ModelSettings(extra_body={"labels": {"team_name": "a"}}))
    ).success
    heard = server.heard[0]
    assert (heard.headers["X-Gateway-Key"], heard.body["labels"]) == ("gateway-secret-1", {"team_name": "a"})
    assert "Who is <secret>?" in (await app.ask("go")).error.message


@only("direct")
@pytest.mark.parametrize("provider", ["vllm", "groq", "OpenAI"])
async def test_a_plain_chat_provider_goes_direct_to_its_variables_address(daemon, app, monkeypatch, provider):
    async with OpenAI() as own:
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", own.url)
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
        daemon.settings["providers"] = {}
        await daemon.restart()
        usage = (await app.ask("go", model=f"{provider}/gpt-4o")).usage
    assert ("aiohttp" in own.heard[0].headers["User-Agent"], usage.cost_usd > 0) == (
        True,
        provider == "OpenAI",
    )


@only("direct")
async def test_a_model_call_goes_through_the_proxy(daemon, app, server, monkeypatch):
    """A plain HTTP proxy is sent the request itself, so the stand-in can play one."""
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
    daemon.settings["providers"]["far"] = {"base_url": "http://models.invalid/v1", "api_key": KEY}
    await daemon.restart()
    assert (await app.ask("go", model="far/gpt-4o")).success
    assert server.heard[0].headers["Host"] == "models.invalid"


def read(model, *deltas):
    reader = ChatReader(ModelRequest(model=model, messages=[]), None)
    for delta in deltas:
        reader.add({"choices": [{"delta": delta}]})
    return reader.completion().message


def sent_back(model, message, **options):
    return direct_body(ModelRequest(model=model, messages=[message], **options), stream=True)


def test_mistral_gets_its_own_parameters_and_its_thoughts_as_they_came():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    message = read("mistral/m", {"content": [thinking]}, {"content": "Paris."})
    body = sent_back("mistral/m", message, model_settings=ModelSettings(seed=7))
    assert (message.content, body["random_seed"], "stream_options" in body) == ("Paris.", 7, False)
    assert body["messages"] == [
        {"role": "assistant", "content": [thinking, {"type": "text", "text": "Paris."}]}
    ]


def test_openrouter_gets_whole_blocks_of_reasoning_and_is_asked_to_cache_claude():
    block, model = {"type": "reasoning.text", "index": 0}, "openrouter/anthropic/claude"
    pieces = [{"text": "H", "signature": ""}, {"text": "m."}, {"signature": SIGNATURE}]
    body = sent_back(
        model, read(model, *({"reasoning_details": [block | piece]} for piece in pieces), {"content": "x"})
    )
    assert body["messages"][0]["reasoning_details"] == [block | {"text": "Hm.", "signature": SIGNATURE}]
    assert body["cache_control"] == {"type": "ephemeral"}


def test_groq_is_not_sent_the_fields_that_it_only_writes():
    message = read("groq/m", {"reasoning": "Hm.", "channel": "analysis"}, {"content": "Paris."})
    assert sent_back("groq/m", message)["messages"] == [
        {"role": "assistant", "content": "Paris.", "reasoning": "Hm."}
    ]


def test_deepseek_is_sent_reasoning_with_every_call():
    body = sent_back("deepseek/m", Message("assistant", "", [ToolCall("c", "add", "{}")]))
    assert body["messages"][0]["reasoning_content"] == " "
