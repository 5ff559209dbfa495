"""What a caller may write, and what they are told when it is wrong."""

import pytest

from kernova_client import InvalidParams
from tests.support.raw import RawClient


@pytest.mark.parametrize(
    ("method", "params", "advice"),
    [
        ("memory.remember", {"content": "a", "layer": "long"}, "Choose from: episodic, longterm"),
        ("task.enqueue", {"handler": "a", "priority": "urgent"}, "Choose from: critical, high, low, medium."),
        ("run.list", {"status": "done"}, "Choose from: cancelled, completed"),
        ("intent.ask", {"goal": " "}, "`goal` must not be empty or blank."),
        ("intent.ask", {"goal": "Hi.", "thread_id": "t"}, "Did you mean `threadId`?"),
    ],
)
async def test_a_refusal_says_what_would_do(daemon, method, params, advice):
    async with RawClient(daemon.data_dir) as client:
        error = (await client.request(method, **params))["error"]

    assert (error["code"], error["data"]["field"]) == (-32602, list(params)[-1])
    assert advice in error["message"]


async def test_a_misspelt_keyword_is_refused_whatever_its_value(app, kernel):
    with pytest.raises(InvalidParams, match="Did you mean `thread_id`"):
        await app.ask("Hi.", threadId=None)
    with pytest.raises(InvalidParams, match="Did you mean `status`"):
        await kernel.runs.list(state="failed")


async def test_none_stands_for_the_default(app, kernel):
    app.trigger("deploys", "deploy.*", goal="Look.", description=None, filter=None, cooldown_ms=None)
    entry = await app.remember("Tea, not coffee.", metadata=None)
    await app.enqueue("mail", priority=None, delay_ms=None, max_retries=None)

    [task] = (await kernel.queue.list(limit=None)).items
    assert (entry.metadata, task.priority, task.input["maxRetries"]) == ({}, 0, 3)
    assert (await kernel.triggers.list()).items[0].cooldown_ms == 0


async def test_a_duration_may_be_a_float(app, kernel):
    app.schedule("later", 1.5 * 3_600_000, goal="Look.")

    assert (await kernel.schedules.list()).items[0].delay_ms == 5_400_000
    with pytest.raises(InvalidParams, match="delay_ms"):
        await app.enqueue("mail", delay_ms=float("inf"))
