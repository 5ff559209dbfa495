"""Keys and owners of the calls that handlers make."""

import pytest

from kernova_client import Conflict, Context
from tests.support.model_server import call, then_report
from tests.support.waiting import run_in_status


async def test_a_key_holds_across_the_handlers_that_use_it(app, kernel):
    async def sweep(_payload):
        entry = await app.remember("Order 1 is late", key="note-1")
        return [await app.enqueue("mail", {"order": 1}, key="order-1"), entry.id]

    app.task("sweep", sweep)
    first = await kernel.runs.wait(run_id=await app.enqueue("sweep"))
    second = await kernel.runs.wait(run_id=await app.enqueue("sweep"))

    assert (second.error, second.output) == (None, first.output)
    assert await sweep(None) == first.output
    with pytest.raises(Conflict):
        await app.enqueue("mail", {"order": 2}, key="order-1")


async def test_a_key_does_not_revive_a_task_that_another_call_started(app, kernel):
    async def sweep(_payload):
        return await app.enqueue("mail", key="order-1")

    app.task("sweep", sweep)
    mail = await sweep(None)
    await kernel.runs.cancel(run_id=mail)

    assert (await kernel.runs.wait(run_id=await app.enqueue("sweep"))).output == mail
    assert (await kernel.runs.get(mail)).status == "cancelled"


async def test_a_priority_is_the_same_by_name_and_by_number(app):
    assert await app.enqueue("mail", key="a", priority="high") == await app.enqueue(
        "mail", key="a", priority=10
    )
    assert await app.enqueue("mail", key="b") == await app.enqueue("mail", key="b", priority=0)


@pytest.mark.parametrize("settings", [{"engine": {"task_backoff_ms": 1}}])
async def test_a_job_of_nobody_in_particular_works_for_each_owner_once(app, kernel, model):
    model.script("For Ann.", "For Bob.")

    @app.task
    async def digest(_payload, context: Context):
        answers = []
        for owner in ("ann", "bob"):
            answers.append((await app.ask("Write my digest.", owner=owner)).answer)
            await app.remember(answers[-1], owner=owner)
        if context.attempt == 1:
            raise ConnectionError
        return answers

    run = await kernel.runs.wait(run_id=await app.enqueue("digest"))

    assert (run.error, run.output) == (None, ["For Ann.", "For Bob."])
    assert len(model.requests) == 2
    assert [entry.content for entry in (await kernel.memory.list(owner="bob")).items] == ["For Bob."]
    assert [each.kind for each in (await kernel.runs.list(owner="ann")).items] == ["ask"]


async def test_one_owners_job_cannot_act_as_another(app, kernel):
    app.task("peek", lambda _payload: app.recall("secrets", owner="bob"))

    run = await run_in_status(app, await app.enqueue("peek", owner="ann", max_retries=0), "failed")

    assert "acts as its owner, `ann`" in run.error.message


async def test_what_an_agent_calls_cannot_act_as_another_owner(app, model):
    app.tool("peek", description="Peek.", execute=lambda _params: app.recall("secrets", owner="bob"))
    model.default = then_report(call("peek"))

    assert "acts as its owner, `default`" in (await app.ask("Peek.")).answer
