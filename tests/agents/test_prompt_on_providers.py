"""A thread outlasts every kind of change on the default models, which check the reasoning that comes back."""

import pytest

from tests.support.providers.anthropic import Anthropic
from tests.support.providers.base import Say
from tests.support.providers.responses import Responses


@pytest.fixture(params=[Anthropic, Responses])
async def server(request):
    async with request.param() as running:
        yield running
    assert running.violations == []


@pytest.fixture
def settings(server):
    return server.settings


async def test_a_thread_goes_on_through_memories_edits_and_summaries(app, kernel, server):
    app.tool("look", execute=lambda: "seen").agent("helper", instructions="One.", tools=["look"])
    entry = await app.remember("The parcel code is 4711")
    reasons = []
    for n in range(30):
        if n == 4:
            app.agent("helper", instructions="Two.", tools=["look"])
        if n == 8:
            app.agent("helper", instructions="Two.", tools=["look", "math-eval"])
        if n == 12:
            await kernel.memory.forget(entry.id)
        server.script = [Say(calls=[("look", {})], thinks=True)] if n % 5 == 1 and n < 25 else []
        result = await app.ask("What is the parcel code?" if n % 2 else "Hello", thread_id="t")
        assert result.success, result.error
        reasons.append((await kernel.runs.prompt(result.run_id, "model:0")).break_reason)

    assert [each for each in reasons if each] == ["instructions", "tools", "history", "summary"]
    if isinstance(server, Anthropic):
        assert server.dropped == 0 and server.heard[-1].signed
        # All but the first request, the summary's own, and the four breaks.
        assert server.cache_hits >= len(server.heard) - 6
