import asyncio
import itertools
import time
from pathlib import Path

import pytest
from aiohttp import web

from kernova_client import Kernova, KernovaError
from kernova_client.protocol.models import ModelChoice
from kernovad import clock
from kernovad.models import model_info, ollama
from kernovad.models.endpoints import HOSTED_DEFAULTS
from kernovad.models.local.hub import DEFAULT_CHAT_MODEL
from tests.support.daemons import InProcessDaemon
from tests.support.model_server import Chunks
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.base import KEY
from tests.support.providers.ollama import Ollama
from tests.support.waiting import run_in_status

ANTHROPIC, OPENAI, GEMINI = (f"{provider}/{model}" for provider, model in HOSTED_DEFAULTS.items())


@pytest.fixture
def chosen(tmp_path, monkeypatch):
    """What a daemon with these variables chooses. It calls no model."""

    async def choose(variables, wish=None, **settings):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        async with InProcessDaemon(tmp_path / "data", settings) as daemon:
            return daemon.core.models.choose(wish)

    return choose


@pytest.mark.parametrize(
    ("variables", "wish", "expected"),
    [
        ({}, None, f"local/{DEFAULT_CHAT_MODEL}"),
        ({"OPENAI_API_KEY": " "}, None, f"local/{DEFAULT_CHAT_MODEL}"),
        ({"OPENAI_API_KEY": "k"}, None, OPENAI),
        ({"GOOGLE_API_KEY": "k"}, None, GEMINI),
        ({"OPENAI_API_KEY": "k", "ANTHROPIC_API_KEY": "k"}, None, ANTHROPIC),
        ({"OPENAI_API_KEY": "k", "ANTHROPIC_API_KEY": "k", "LLM_PROVIDER": "openai"}, None, OPENAI),
        ({"LLM_PROVIDER": "ollama", "OLLAMA_MODEL": "qwen3"}, None, "ollama/qwen3"),
        ({"LLM_PROVIDER": "openai", "KERNOVA_MODEL": "ollama/phi"}, None, "ollama/phi"),
        ({"KERNOVA_MODEL": "anthropic", "ANTHROPIC_API_KEY": "k"}, None, ANTHROPIC),
        ({"GEMINI_API_KEY": "k"}, "google/gemini-x", "gemini/gemini-x"),
        ({"OPENAI_API_KEY": "k"}, ModelChoice(model="gpt-4o"), "openai/gpt-4o"),
        ({"OPENAI_API_KEY": "k"}, ModelChoice(provider="ollama"), "ollama/llama3.2"),
        ({}, "groq/openai/gpt-oss-20b", "groq/openai/gpt-oss-20b"),
    ],
)
async def test_the_choice_of_model(chosen, variables, wish, expected):
    assert await chosen(variables, wish) == expected


@pytest.mark.parametrize(
    ("variables", "wish", "code", "named"),
    [
        ({}, "anthropic/claude-haiku-4-5", "model_auth", "ANTHROPIC_API_KEY"),
        ({}, "google/gemini-x", "model_auth", "GEMINI_API_KEY"),
        ({}, "gpt-4o", "model_not_configured", "provider/model"),
        ({}, "opnai/gpt-4o", "model_not_configured", "providers.opnai.base_url"),
        ({"OPENAI_BASE_URL": "my-server:8000"}, "openai/x", "model_not_configured", "OPENAI_BASE_URL"),
    ],
)
async def test_a_model_that_cannot_work_names_what_to_change(chosen, variables, wish, code, named):
    with pytest.raises(KernovaError, match=named) as caught:
        await chosen(variables, wish)
    assert caught.value.code == code


async def test_a_running_ollama_comes_after_keys_and_before_the_embedded_model(chosen):
    async with Ollama() as server:
        variables = {
            "OLLAMA_HOST": server.url.removeprefix("http://"),
            "KERNOVA_MODELS__DETECT_OLLAMA": "true",
        }
        assert await chosen(variables) == f"ollama/{server.model}"
        assert await chosen({"OPENAI_API_KEY": "k"}) == OPENAI


@pytest.mark.parametrize(
    ("host", "url"),
    [
        (None, "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        (":99", "http://127.0.0.1:99"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box/ollama", "https://box/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url):
    assert ollama.address(host) == url


@pytest.mark.parametrize(
    "settings", [{"models": {"context_sizes": {"openai/mine": 5000, "google/mine": 6000}}}]
)
async def test_context_sizes_come_from_the_settings_and_the_table(daemon):
    size = daemon.core.models.context_size
    assert [size(f"openai/{name}") for name in ("mine", "gpt-4o", "unheard-of")] == [5000, 128_000, 32_768]
    assert size("gemini/mine") == 6000
    assert all(model_info.about(model)["input_cost_per_token"] > 0 for model in (ANTHROPIC, OPENAI, GEMINI))


def models_asked(model):
    return [request["model"] for request in model.requests]


@pytest.mark.parametrize("settings", [{"models": {"fallbacks": ["openai/spare"]}}])
async def test_a_fallback_takes_over_at_once_and_the_first_model_is_given_its_rest(app, kernel, model):
    model.script(web.json_response({}, status=429, headers={"Retry-After": "120"}), web.Response(status=503))
    handle = await app.submit("go")
    await run_in_status(app, handle.run_id, "waiting")
    clock.jump(60_000)
    assert (await kernel.runs.wait(handle.run_id, timeout_ms=50)).status == "waiting"
    clock.jump(60_000)
    assert ((await handle.result()).success, models_asked(model)) == (True, ["scripted", "spare", "scripted"])


async def test_an_agents_own_fallback_finishes_a_stream_and_is_the_one_charged(app, kernel, model):
    app.agent("careful", model={"fallbacks": ["openai/gpt-4o"], "max_retries": 0})
    model.script(Chunks("Hel", broken=True), "Hello")
    assert "".join([token async for token in app.stream("go", run_id="r")]) == "Hello"
    assert (await kernel.runs.get("r")).usage.cost_usd > 0
    model.default = lambda _: web.Response(status=503)
    assert ((await app.ask("go")).error.code, len(model.requests)) == ("model_unavailable", 4)


async def test_litellm_is_loaded_only_when_needed_and_ping_answers_meanwhile(process):
    def has_litellm():
        return "tiktoken" in Path(f"/proc/{process.process.pid}/maps").read_text()

    async with Anthropic() as server:
        await process.start(providers__anthropic__base_url=server.url, providers__anthropic__api_key=KEY)
        async with Kernova.create(url=process.url) as app:
            assert (await app.ask("go", model="openai/gpt-4o")).usage.cost_usd > 0
            assert not has_litellm()

            asking = asyncio.create_task(app.ask("go", model=f"anthropic/{server.model}"))
            answered = [time.monotonic()]
            while not asking.done():
                await app.get_kernel().daemon.ping()
                answered.append(time.monotonic())
                await asyncio.sleep(0.01)
            assert (asking.result().answer, has_litellm()) == ("ok", True)
    # An import on the loop would be one silence that took nearly all of the time.
    longest = max(later - earlier for earlier, later in itertools.pairwise(answered))
    assert longest < (answered[-1] - answered[0]) / 2


@pytest.mark.parametrize("settings", [{"models": {"fallbacks": ["anthropic"]}}])
async def test_a_fallback_with_no_key_shows_in_the_status(kernel):
    assert "ANTHROPIC_API_KEY" in (await kernel.daemon.status()).problems[0]
