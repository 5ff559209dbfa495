"""Keys and owners of the calls that handlers make."""

import pytest

from kernova_client import Conflict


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
