"""A run that is cancelled inside its handler, and then retried."""

import asyncio

import pytest

from kernova_client import Context
from tests.support.waiting import eventually


@pytest.mark.parametrize("is_slow_to_stop", [False, True])
async def test_a_task_with_no_retries_runs_again_when_asked_to(app, kernel, is_slow_to_stop):
    attempts, may_stop = [], asyncio.Event()

    @app.task(idempotent=True)
    async def job(_payload, context: Context):
        attempts.append(context.attempt)
        if len(attempts) == 1:
            try:
                await asyncio.Future()
            finally:
                await may_stop.wait()
        return "done"

    task = await app.enqueue("job", max_retries=0)
    await eventually(lambda: attempts)
    await kernel.runs.cancel(run_id=task)
    if not is_slow_to_stop:
        may_stop.set()
        await eventually(lambda: _late_result(kernel, task))
    await kernel.runs.retry(run_id=task)
    await asyncio.sleep(0.1)
    may_stop.set()

    run = await kernel.runs.wait(run_id=task)
    assert (run.error, run.output, attempts) == (None, "done", [1, 2])


@pytest.mark.parametrize("settings", [{"engine": {"task_backoff_ms": 1}}])
async def test_a_retry_is_not_spent_on_an_attempt_that_is_still_stopping(app, kernel):
    attempts = []

    @app.task(idempotent=True, timeout_ms=1000)
    async def job(_payload, context: Context):
        attempts.append(context.attempt)
        if context.attempt == 1:
            try:
                await asyncio.Future()
            finally:
                await asyncio.sleep(0.2)
        return "done"

    run = await kernel.runs.wait(run_id=await app.enqueue("job", max_retries=1))

    assert (run.error, run.output, attempts) == (None, "done", [1, 2])


async def _late_result(kernel, run_id):
    return (await kernel.runs.get(run_id)).steps[0].late_result
