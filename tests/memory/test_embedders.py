import asyncio

import pytest

from kernova_client import Kernova
from kernova_client.errors import ConfigError
from kernovad.config import load_settings
from kernovad.memory.embedders.choice import choose_embedders
from kernovad.memory.search import index
from kernovad.models.endpoints import Endpoints
from tests.support.daemons import InProcessDaemon
from tests.support.embeddings import Embeddings
from tests.support.waiting import eventually


@pytest.fixture
async def server(isolated, monkeypatch):
    async with Embeddings() as embeddings:
        monkeypatch.setenv("VOYAGE_BASE_URL", f"http://{embeddings.host}/v1")
        monkeypatch.setenv("VOYAGE_API_KEY", "secret")
        monkeypatch.setenv("OLLAMA_HOST", embeddings.host)
        yield embeddings


@pytest.fixture
def settings(server):
    return {"memory": {"embedder": "voyage"}}


async def in_state(app, state):
    async def reached():
        return (await app.get_kernel().memory.stats()).embedder.state == state

    await eventually(reached)


async def best(app, query):
    return [entry.content for entry in await app.recall(query, limit=1)]


@pytest.mark.parametrize(
    ("embedder", "name", "key", "input_type"),
    [
        ("openai", "text-embedding-3-small", "Bearer own", None),
        ("voyage/voyage-2", "voyage-2", "Bearer secret", "query"),
        ("ollama", "nomic-embed-text", None, None),
    ],
)
async def test_each_provider_is_called_in_its_own_way(
    server, model, tmp_path, embedder, name, key, input_type
):
    openai = {"base_url": f"http://{server.host}/v1", "api_key": "own"}
    settings = {"memory": {"embedder": embedder}, "providers": {"openai": openai}}
    async with InProcessDaemon(tmp_path / "data", settings) as daemon, Kernova.create(url=daemon.url) as app:
        await asyncio.gather(app.remember("a cat"), app.remember("a dog"))
        assert await best(app, "feline") == ["a cat"]
    last = server.requests[-1]
    assert (last["model"], server.keys[-1], last.get("input_type")) == (name, key, input_type)


async def test_a_hosted_embedder_is_charged_to_the_owner_and_stops_at_the_days_budget(app, daemon, kernel):
    await app.remember("a cat " * 100, owner="ann")
    (spend,) = (await kernel.spend.list(owner="ann")).items
    assert (spend.model, spend.usage.input_tokens) == ("voyage/voyage-3.5-lite", 150)
    assert spend.usage.cost_usd == pytest.approx(150 * 0.02 / 1e6)
    daemon.settings["budgets"] = {"daemon_day": {"tokens": 150}}
    await daemon.restart()
    await app.remember("a dog")
    assert await best(app, "dog") == ["a dog"]
    assert "budgets.daemon_day.tokens" in (await kernel.daemon.status()).problems[0]


async def test_while_the_embedder_is_down_text_serves_and_nothing_is_lost(app, kernel, server):
    server.status = 401
    await app.remember("a cat")
    assert await best(app, "cat") == ["a cat"]
    status = await kernel.daemon.status()
    assert "VOYAGE_API_KEY" in status.problems[0]
    assert (status.components["embedder"]["state"], status.components["embedder"]["pending"]) == ("down", 1)
    server.status = 200
    await in_state(app, "ready")
    assert await best(app, "feline") == ["a cat"]
    assert (await kernel.daemon.status()).healthy


@pytest.mark.parametrize("change", [{"size": 16}, {"shift": 1}])
@pytest.mark.parametrize("embedder", ["voyage", "voyage/other"])
async def test_another_embedder_is_noticed_and_text_serves_meanwhile(app, daemon, server, change, embedder):
    await app.remember("a cat")
    await app.remember("a dog")
    await daemon.stop()
    vars(server).update(change, held="a cat")
    daemon.settings = {"memory": {"embedder": embedder}}
    await daemon.start()
    assert [(entry.content, entry.similarity) for entry in await app.recall("cat")] == [("a cat", None)]
    server.release.set()
    await in_state(app, "ready")
    assert await best(app, "feline") == ["a cat"]


async def test_an_embedder_that_hangs_is_waited_for_only_once(app, kernel, server, monkeypatch):
    await app.remember("a dog")
    server.held = "a cat"
    monkeypatch.setattr(index, "_WRITER_TIMEOUT_S", 0.01)
    await app.remember("a cat")
    monkeypatch.setattr(index, "_WRITER_TIMEOUT_S", 3600)
    await app.remember("a bird")
    assert await best(app, "bird") == ["a bird"]
    assert (await kernel.memory.stats()).embedder.state == "down"
    server.release.set()
    await in_state(app, "ready")


async def test_a_change_of_size_under_a_running_daemon_is_noticed(app, server):
    await app.remember("a cat")
    server.size = 16
    assert await best(app, "cat") == ["a cat"]
    await in_state(app, "ready")
    assert await best(app, "feline") == ["a cat"]


async def test_a_text_that_the_embedder_refuses_is_set_aside_with_the_cause(app, kernel):
    refused, _ = await asyncio.gather(app.remember("poison ivy", owner="bob"), app.remember("a cat"))
    await app.remember("a dog")
    assert await best(app, "cat poison") == await best(app, "feline") == ["a cat"]
    assert [entry.id for entry in await app.recall("ivy", owner="bob")] == [refused.id]
    (problem,) = (await kernel.daemon.status()).problems
    assert refused.id in problem and "answered 400" in problem
    assert (await kernel.memory.stats()).embedder.detail is None
    await kernel.memory.forget(refused.id)
    assert (await kernel.daemon.status()).healthy


async def test_an_embedder_that_refuses_everything_is_down_and_sets_nothing_aside(app, server):
    await app.remember("a dog")
    server.status = 400
    await app.remember("a cat")
    await in_state(app, "down")
    server.status = 200
    await in_state(app, "ready")
    assert await best(app, "feline") == ["a cat"]


async def test_a_restart_embeds_nothing_again(app, daemon, server):
    await app.remember("a cat")
    await daemon.restart()
    assert await best(app, "feline") == ["a cat"]
    assert sum("a cat" in request["input"] for request in server.requests) == 1


async def test_an_owner_with_no_memories_never_wakes_the_embedder(app, server):
    assert (await app.ask("hello")).success
    assert await app.recall("anything") == []
    assert server.requests == []


async def test_in_production_the_embedder_is_not_downloaded_unasked(model, tmp_path):
    cache = tmp_path / "cache"
    settings = {
        "env": "production",
        "memory": {"embedder": None},
        "models": {"local": {"cache_dir": str(cache)}},
    }
    async with InProcessDaemon(tmp_path / "data", settings) as daemon, Kernova.create(url=daemon.url) as app:
        await app.remember("a cat")
        assert await best(app, "cat") == ["a cat"]
        assert "allows the download" in (await app.get_kernel().memory.stats()).embedder.detail
    assert not cache.exists()


async def test_an_unknown_embedder_stops_the_start(model, tmp_path):
    with pytest.raises(ConfigError, match="`nope` is not an embedder"):
        await InProcessDaemon(tmp_path / "data", {"memory": {"embedder": "nope"}}).start()


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
def test_embeddings_go_to_the_address_that_model_calls_go_to(variable):
    environ = {variable: "http://127.0.0.1/gateway/v1", "OPENAI_API_KEY": "the gateway's key"}
    settings = load_settings([], {}, {"memory": {"embedder": "openai"}})
    (embedder,) = choose_embedders(settings, environ, print, None)
    assert embedder._url == f"{Endpoints(settings, environ).endpoint('openai').base_url}/embeddings"
