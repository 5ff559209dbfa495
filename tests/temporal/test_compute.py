"""Embedding and reading on a worker, and at home when that fails."""

import asyncio
import itertools

import pytest

from kernova_client.protocol.rag import UnreadableDocument
from kernovad.readers.pool import Readers
from tests.support.embeddings import Embeddings
from tests.support.samples import pdf
from tests.support.temporal import dispatcher_of, needs_temporal
from tests.support.waiting import eventually

pytestmark = needs_temporal


@pytest.fixture
async def ollamas(isolated, monkeypatch):
    """The home daemon's, and the worker's."""
    async with Embeddings() as near, Embeddings() as far:
        monkeypatch.setenv("OLLAMA_HOST", near.host)
        yield near, far


@pytest.fixture
def settings(settings, ollamas):
    return settings | {"memory": {"embedder": "ollama"}}


@pytest.fixture
async def worker(workers, app, ollamas):
    return await (await workers(app)).start(OLLAMA_HOST=ollamas[1].host)


async def test_a_worker_reads_and_the_home_daemon_has_the_last_word_on_a_refusal(
    daemon, kernel, worker, monkeypatch
):
    async def read_at_home(readers, job, on_progress):
        at_home.append(job.file.name)
        return await run(readers, job, on_progress)

    at_home, run = [], Readers.run
    monkeypatch.setattr(Readers, "run", read_at_home)
    await kernel.rag.ingest(data=pdf("A cat", "A dog"), source="pets.pdf")
    found = (await kernel.rag.query("canine"))[0]
    assert (found.page, found.content, at_home) == (2, "A dog", [])

    with pytest.raises(UnreadableDocument, match=r"torn\.pdf"):
        await kernel.rag.ingest(data=b"%PDF-1.4 torn", source="torn.pdf")
    await worker.kill()
    await eventually(lambda: not dispatcher_of(daemon).compute.worker_slots)
    await kernel.rag.ingest(data=pdf("A bird"), source="late.pdf")
    assert at_home == ["torn.pdf", "late.pdf"]


async def test_a_worker_embeds_and_the_home_daemon_does_what_it_cannot(app, ollamas, worker, caplog):
    near, far = ollamas

    async def embedded_by(owner, text):
        """Store a memory, check that it is found by its meaning, and say which servers were sent it."""
        await app.remember("a dog", owner=owner)
        await app.remember(text, owner=owner)

        async def is_found():
            return [each.content for each in await app.recall("feline", owner=owner, limit=1)] == [text]

        await eventually(is_found)
        return [each for each in ollamas if any(text in request["input"] for request in each.requests)]

    def long(word):
        return f"a cat{f' {word}' * 500}"

    async def has_loaded():
        """Until it has loaded its embedder, a worker declines."""
        name = f"try{next(tries)}"
        return far in await embedded_by(name, long(name))

    tries = itertools.count()
    await eventually(has_loaded)
    assert await embedded_by("ann", "a cat") == [near]
    assert await embedded_by("bob", long("moved")) == [far]
    assert not any("feline" in request["input"] for request in far.requests)

    far.shift = 1
    assert await embedded_by("cy", long("mixed")) == [near, far]
    assert "A worker has another model as ollama/nomic-embed-text" in caplog.text

    far.shift, far.status = 0, 404
    assert await embedded_by("di", long("absent")) == [near, far]

    far.status, far.held = 200, long("killed")
    embedding = asyncio.create_task(embedded_by("ed", far.held))
    await eventually(lambda: far.held in far.requests[-1]["input"])
    await worker.kill()
    assert await embedding == [near, far]
