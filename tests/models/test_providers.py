import asyncio

import pytest

from kernova_client import InvalidParams, Kernova, ModelAuthError, ModelUnavailable
from kernova_client.mock import mock_model
from kernova_client.providers import google
from tests.support.providers.base import KEY
from tests.support.providers.gemini import Gemini
from tests.support.waiting import run_in_status


class Provider:
    id = "mine"

    def __init__(self, complete, **attributes):
        vars(self).update(attributes, complete=complete)


async def test_a_mock_as_the_default_tests_an_agent_with_no_network(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("KERNOVA_EMBEDDER", raising=False)
    steps = [
        {"tool_calls": [{"name": "add", "arguments": {"a": 2, "b": 3}}]},
        lambda request: f"It is {request.messages[-1].content}.",
    ]
    mock = mock_model(
        response={"text": "no idea", "usage": {"input_tokens": 7, "outputTokens": 1}},
        handlers={r"\d \+": steps},
    )
    async with Kernova.create(ephemeral=True, models={"default": mock}) as app:
        app.tool("add", execute=lambda params: params["a"] + params["b"])
        assert (await app.ask("2 + 3?")).answer == "It is 5."
        assert [token async for token in app.stream("2 + 3?")] == ["It", " is", " 5."]
        other = await app.ask("Why?")
        await app.remember("The sky is blue.")
        assert await app.recall("sky")
        assert (await app.get_kernel().config.get())["memory"]["embedder"] == "mock"
    assert (other.answer, other.usage.total_tokens, other.usage.unpriced_calls) == ("no idea", 8, 0)
    assert (len(mock.calls), "add" in [tool.name for tool in mock.calls[0].tools]) == (5, True)
    assert not (tmp_path / "cache").exists()


async def test_each_agent_and_each_ask_may_have_a_mock_of_its_own(app):
    app.agent("one", model=mock_model("first")).agent("two", model=mock_model("second"))
    asks = [app.ask("go", agent="one"), app.ask("go", agent="two"), app.ask("go", model=mock_model("third"))]
    assert [result.answer for result in await asyncio.gather(*asks)] == ["first", "second", "third"]


async def test_a_mistake_in_a_mock_is_named(app):
    with pytest.raises(InvalidParams, match="txt"):
        mock_model({"txt": "hello"})
    with pytest.raises(InvalidParams, match="regular expression"):
        mock_model(handlers={"(": "hello"})
    with pytest.raises(InvalidParams, match="is not a model"):
        app.agent("odd", model=object())
    assert (
        "matches 'goodbye'" in (await app.ask("goodbye", model=mock_model(handlers={"hello": "hi"}))).answer
    )


async def test_a_listed_provider_is_its_apps_default():
    provider = Provider(lambda request: f"from {request.model}", default_model="small")
    async with Kernova.create(ephemeral=True, providers=[provider], env="production") as app:
        assert [(await app.ask("go", model=name)).answer for name in (None, "mine/big")] == [
            "from small",
            "from big",
        ]


async def test_a_provider_replaces_a_namesake_for_its_own_app_alone(daemon, app):
    provider = Provider(lambda request: "replaced", id="openai")
    async with Kernova.create(url=daemon.url, name="other", providers=[provider]) as other:
        assert [(await each.ask("go")).answer for each in (other, app)] == ["replaced", "ok"]


async def test_a_provider_streams_before_it_has_finished(app):
    heard = asyncio.Event()

    async def complete(_request):
        yield "one"
        await heard.wait()
        yield " two"
        yield {"usage": {"input_tokens": 1, "output_tokens": 2, "cost_usd": 0.5}}

    tokens = []
    async for token in app.stream("go", model=Provider(complete), run_id="r"):
        tokens.append(token)
        heard.set()
    assert (tokens, (await app.get_kernel().runs.get("r")).usage.cost_usd) == (["one", " two"], 0.5)


async def test_a_plain_generator_is_a_provider_too(app):
    def complete(_request):
        yield from ("a", "b")

    result = await app.ask("go", model=Provider(complete))
    assert (result.answer, result.usage.unpriced_calls) == ("ab", 1)


@pytest.mark.parametrize(
    ("error", "code", "tries"),
    [
        (ModelUnavailable("busy", retryAfterMs=1), "model_unavailable", 4),
        (ModelAuthError("busy"), "model_auth", 1),
        (KeyError("busy"), "model_error", 1),
    ],
)
async def test_only_a_passing_fault_of_a_provider_is_retried(app, error, code, tries):
    def fail(_request):
        raise error

    mock = mock_model(fail)
    result = await app.ask("go", model=mock)
    assert (result.error.code, "busy" in result.answer, len(mock.calls)) == (code, True, tries)


async def test_a_run_waits_for_its_provider_to_come_back(daemon, app):
    async with Kernova.create(url=daemon.url, name="away") as first:
        await first.agent("mocked", model=mock_model("before")).ready()
    handle = await app.submit("go", agent="mocked")
    assert "provider handler `mock`" in (await run_in_status(app, handle.run_id, "waiting")).waiting_on[0]
    async with Kernova.create(url=daemon.url, name="away") as second:
        second.agent("mocked", model=mock_model("after"))
        assert (await handle.result()).answer == "after"


async def test_googles_key_is_used_kept_and_never_shown(daemon, app, kernel, monkeypatch):
    async with Gemini(model="gemini-3-flash-preview") as server:
        monkeypatch.setenv("GEMINI_BASE_URL", server.url)
        await app.agent("gem", model=google(server.model, api_key=KEY, retry={"max_retries": 0})).ready()
        await daemon.restart()
        result = await app.ask("go")
        server.script = [server.error(503, "Overloaded.")]
        assert (await app.ask("go")).error.code == "model_unavailable"
    assert (result.answer, result.usage.cost_usd > 0) == ("ok", True)
    shown = [await each.list() for each in (kernel.providers, kernel.agents, kernel.events, kernel.runs)]
    assert KEY not in repr(shown)


async def test_a_providers_text_is_cleaned_as_a_servers_is(app):
    class Own:
        id = "own"

        def complete(self, request):
            return "<think>Hm.</think>Half \ud83d a pair."

    assert (await app.ask("go", model=Own())).answer == "Half \ufffd a pair."
