import asyncio
from datetime import timedelta

import pytest

from kernova_client import Context, Forbidden, tool
from kernova_client.protocol import daemon as daemon_rpc
from kernova_client.testing import TestContext, kernova, kernova_config, kernova_sync  # noqa: F401


async def test_the_mock_answers_for_every_model_without_limit(kernova):  # noqa: F811
    kernova.agent("support", model="anthropic/claude-sonnet-4-5").script("Mocked.")
    results = await asyncio.gather(
        *(kernova.ask("Hi") for _ in range(101)), kernova.ask("Hi", model="openai/gpt-5")
    )
    assert ({each.answer for each in results}, len(kernova.model.calls)) == ({"Mocked."}, 102)


def test_an_assert_in_a_tool_fails_the_test(kernova_sync):  # noqa: F811
    @kernova_sync.tool
    def refund(cents: int):
        assert cents < 500, "too much"

    kernova_sync.script([{"tool_calls": [{"name": "refund", "arguments": {"cents": 9000}}]}, "Done."])
    with pytest.raises(AssertionError, match="too much"):
        kernova_sync.ask("Refund.")
    with pytest.raises(AssertionError, match="too much"):
        kernova_sync.run("Refund.")
    with pytest.raises(AssertionError, match="too much"):
        kernova_sync.submit("Refund.").result()


async def test_the_clock_stops_at_each_thing_that_falls_due(kernova):  # noqa: F811
    done = []

    @kernova.workflow
    async def reminders(input, ctx):
        for day in range(3):
            await ctx.sleep("a day", timedelta(days=1))
            await ctx.step("remind", done.append, day)

    await kernova.start_workflow("reminders")
    kernova.schedule("once", 3_600_000, lambda: done.append("scheduled"))
    await kernova.advance(timedelta(days=2, hours=1))
    # The clock does not stop for a schedule, so that one falls due together with the first sleep.
    assert done in (["scheduled", 0, 1], [0, "scheduled", 1])
    await kernova.advance(timedelta(days=1))
    assert done[3:] == [2]


async def test_a_real_daemons_clock_cannot_be_moved(app):
    with pytest.raises(Forbidden, match="ephemeral"):
        await app._client.call(daemon_rpc.ADVANCE_CLOCK, daemon_rpc.AdvanceClock(ms=1))


async def test_a_context_serves_one_handler_with_no_daemon():
    @tool
    def lookup(order: str, ctx: Context):
        return ctx.deps[order]

    async def follow_up(input, ctx):
        await ctx.progress("Waiting.")
        await ctx.sleep("cool-off", 10**9)
        cents = await ctx.use_tool("lookup", input)
        paid = await ctx.step("pay", lambda: (ctx.owner, cents))
        return [
            paid,
            await ctx.receive("rating"),
            await ctx.receive("rating", timeout_ms=1),
            await ctx.complete("Hi"),
        ]

    ctx = TestContext(
        owner="acme", deps={"A": 5}, tools={"lookup": lookup}, signals={"rating": [4]}, completions=["Bye"]
    )
    assert lookup("A", ctx) == 5
    assert await follow_up({"order": "A"}, ctx) == [["acme", 5], 4, None, "Bye"]
    assert (ctx.reported, ctx.slept) == (["Waiting."], ["cool-off"])
