import asyncio
import json

import pytest
from aiohttp import web

from kernova_client import ChannelAdapter, Context
from kernova_client.protocol.intents import Ask
from kernova_client.protocol.spend import RateLimited
from kernovad import clock
from kernovad.agents.requests import ask_result, start_ask
from kernovad.budgets.ledger import DAY_MS
from kernovad.engine import RunOptions, runs
from kernovad.models import model_info
from kernovad.models.request import Tokens
from tests.support.daemons import cli
from tests.support.model_server import Chunks, call, then_report
from tests.support.waiting import FAR_OFF, eventually, run_in_status

# The scripted model takes 10 tokens and gives 5, so each call costs a dollar.
PRICED = {"prices": {"openai/scripted": {"input": 50_000, "output": 100_000}}}


def configured(**settings):
    return pytest.mark.parametrize("settings", [{"models": PRICED} | settings])


@pytest.fixture(autouse=True)
async def at_noon(daemon):
    clock.jump((DAY_MS // 2 - clock.now()) % DAY_MS)


async def start_unattended(daemon, follows=None, **options):
    def begin(tx):
        before = runs.get(tx, follows) if follows else None
        return start_ask(tx, Ask(goal="go"), RunOptions(background=True, follows=before, **options))

    return await daemon.core.store.write(begin)


async def unattended(daemon, follows=None, **options):
    return ask_result(await daemon.core.engine.wait(await start_unattended(daemon, follows, **options)))


def bar(result):
    """The setting that stopped a run, if any did."""
    assert result.success or result.error.code == "budget_exceeded"
    return result.error and result.error.data["setting"]


@configured(budgets={"run": {"usd": 2}})
async def test_a_run_ends_at_its_budget_and_goes_on_once_that_is_raised(daemon, app, kernel, model):
    app.tool("noop", execute=lambda: "done")
    model.script(call("noop"), call("noop"), "finished")
    result = await app.ask("go")
    assert (bar(result), result.usage.cost_usd, len(model.requests)) == ("budgets.run.usd", 2, 2)
    assert (await kernel.events.list(pattern="budget.exceeded")).items[0].run_id == result.run_id

    daemon.settings["budgets"] = {"run": {"usd": 3}}
    await daemon.restart()
    await kernel.runs.retry(result.run_id)
    assert (await kernel.runs.wait(result.run_id)).output == {"answer": "finished"}


@configured(budgets={"run": {"tokens": 30}}, rate_limits={"requests_per_minute": 1})
async def test_children_spend_from_their_parents_budget_and_are_not_rate_limited(app, model):
    async def delegate(_params, context: Context):
        return [bar(await app.ask(goal)) for goal in ("first", "second")]

    app.tool("delegate", execute=delegate)
    model.script(call("delegate"))
    result = await app.ask("go")
    assert (bar(result), result.usage.total_tokens, result.usage.cost_usd) == ("budgets.run.tokens", 30, 2)


@configured(budgets={"owner_day": {"usd": 1}, "owners": {"vip": {"usd": 2}}})
async def test_an_owners_day_is_kept_across_restarts_and_ends_at_midnight(daemon, app):
    assert [bar(await app.ask("go", owner=owner)) for owner in ("ann", "bob", "vip", "vip")] == [None] * 4
    await daemon.core.store.write(lambda tx: tx.execute("DELETE FROM runs"))
    await daemon.restart()
    assert bar(await app.ask("go", owner="ann")) == "budgets.owner_day.usd"
    assert bar(await app.ask("go", owner="vip")) == "budgets.owners.vip.usd"
    clock.jump(DAY_MS // 2)
    assert bar(await app.ask("go", owner="ann")) is None


@configured()
async def test_the_daemons_day_knows_of_earlier_spend_and_of_removed_owners(daemon, app):
    await app.ask("go", owner="ann")
    await daemon.core.store.write(lambda tx: tx.execute("DELETE FROM owners WHERE id = 'ann'"))
    daemon.settings["budgets"] = {"daemon_day": {"usd": 2}}
    await daemon.restart()
    assert [bar(await app.ask("go", owner=owner)) for owner in ("bob", "cy")] == [
        None,
        "budgets.daemon_day.usd",
    ]


@configured(budgets={"chain": {"usd": 2}})
async def test_a_chain_of_causes_spends_from_one_budget(daemon, app):
    second = await unattended(daemon, (await app.ask("go")).run_id)
    assert [bar(second), bar(await unattended(daemon, second.run_id))] == [None, "budgets.chain.usd"]
    assert bar(await unattended(daemon)) is None


@configured()
async def test_unattended_work_is_capped_by_default_and_callers_are_not(daemon, app):
    second = await unattended(daemon, (await unattended(daemon)).run_id)
    assert bar(await unattended(daemon, second.run_id)) == "budgets.unattended_chain.usd"
    assert [bar(await unattended(daemon)) for _ in range(8)] == [None] * 8
    await run_in_status(app, await start_unattended(daemon), "waiting")
    assert bar(await app.ask("go")) is None


@configured(budgets={"unattended_day": {"usd": 1}})
@pytest.mark.parametrize("relief", ["midnight", "a higher budget"])
async def test_unattended_runs_are_held_while_the_days_budget_is_used_up(daemon, app, kernel, relief):
    await unattended(daemon)
    app.schedule("report", FAR_OFF, goal="Report.", overlap="allow")
    held = (await kernel.schedules.fire("report")).run_id
    await run_in_status(app, held, "waiting")
    assert (await kernel.schedules.fire("report")).outcome == "overlap"
    (problem,) = (await kernel.daemon.status()).problem_details
    assert (problem.code, "budgets.unattended_day.usd" in problem.remedy) == ("budget_exceeded", True)

    if relief == "midnight":
        clock.jump(DAY_MS // 2)
    else:
        daemon.settings["budgets"] = {"unattended_day": {"usd": 2}}
        await daemon.restart()
    await run_in_status(app, held, "completed")
    assert (await kernel.daemon.status()).healthy


@configured(budgets={"unattended_day": {"usd": 1}})
async def test_a_chat_is_told_at_once_that_there_is_no_answer(daemon, app):
    sent = asyncio.Queue()

    class Chat(ChannelAdapter):
        async def send(self, message):
            sent.put_nowait(message.content)

    await unattended(daemon)
    chat = Chat()
    await app.channel("chat", chat, agent="assistant", allow_from=["*"]).ready()
    await chat.receive(sender="ann", content="Hello?")
    assert "a spending limit has been reached" in await sent.get()


@pytest.mark.parametrize("settings", [{"budgets": {"owner_day": {"usd": 0.00005}}}])
async def test_an_unknown_price_is_not_free_and_says_so(daemon, app):
    first, second = await app.ask("go"), await app.ask("go")
    assert (first.usage.unpriced_calls, bar(second)) == (1, "budgets.owner_day.usd")
    assert "15 tokens of unknown price" in second.answer
    assert "unknown" in (await cli("spend", "--url", daemon.url))[1]


@configured(budgets={"owner_day": {"tokens": 100}})
async def test_a_server_that_counts_nothing_still_uses_up_a_budget(app, model):
    model.script(web.json_response({"choices": [{"message": {"content": "word " * 100}}]}))
    assert (await app.ask("go")).usage.unpriced_calls == 1
    assert bar(await app.ask("go")) == "budgets.owner_day.tokens"


@configured()
async def test_spend_is_listed_by_day_owner_and_model(daemon, app, model):
    app.tool("noop", execute=lambda: "done")
    model.default = then_report(call("noop"))
    await app.ask("go", owner="ann")
    await app.ask("go", owner="bob")
    (entry,) = (await app.get_kernel().spend.list(owner="ann")).items
    assert (entry.day, entry.model, entry.usage.cost_usd) == (
        clock.moment(clock.now()).date(),
        "openai/scripted",
        2,
    )
    listed = json.loads((await cli("spend", "--json", "--url", daemon.url))[1])
    assert [each["owner"] for each in listed] == ["bob", "ann"]


def test_cached_tokens_and_long_prompts_have_their_own_prices():
    known = model_info.about("openai/gpt-6-sol")
    assert model_info.cost_usd("openai/gpt-6-sol", Tokens(1000, 0, cache_read=900)) == pytest.approx(
        100 * known["input_cost_per_token"] + 900 * known["cache_read_input_token_cost"]
    )
    assert model_info.cost_usd("openai/gpt-6-sol", Tokens(300_000, 0)) == pytest.approx(
        300_000 * known["input_cost_per_token_above_272k_tokens"]
    )
    assert model_info.cost_usd("reseller/gpt-6-sol", Tokens(1, 1)) is None


@configured(rate_limits={"requests_per_minute": 2})
async def test_a_caller_over_the_rate_is_refused_with_a_time_to_retry(app, kernel):
    await asyncio.gather(app.ask("go", key="a"), app.ask("go", key="a"), app.ask("go"))
    with pytest.raises(RateLimited, match="requests_per_minute") as caught:
        await app.ask("go")
    assert len((await kernel.runs.list()).items) == 2
    assert (await app.ask("go", key="a")).success
    assert (await app.ask("go", owner="other")).success
    clock.jump(caught.value.retry_after_ms)
    assert (await app.ask("go")).success


@configured(rate_limits={"requests_per_minute": 1})
async def test_unattended_runs_have_their_own_allowance_and_wait_for_it(daemon, app, model):
    assert (await unattended(daemon)).success
    held = await start_unattended(daemon)
    assert "rate limit" in (await run_in_status(app, held, "waiting")).waiting_on[0]
    assert ((await app.ask("go")).success, len(model.requests)) == (True, 2)
    clock.jump(60_000)
    await run_in_status(app, held, "completed")


@configured(rate_limits={"requests_per_minute": 1})
async def test_the_rate_limit_lets_priority_go_first_and_forgets_what_is_cancelled(daemon, app, kernel):
    await unattended(daemon)
    *cancelled, last = [await start_unattended(daemon, priority=-10) for _ in range(10)]
    await run_in_status(app, last, "waiting")
    await run_in_status(app, critical := await start_unattended(daemon, priority=20), "waiting")
    clock.jump(60_000)
    await run_in_status(app, critical, "completed")

    await asyncio.gather(*map(kernel.runs.cancel, cancelled))
    assert (await kernel.runs.get(last)).status == "waiting"
    clock.jump(60_000)
    await run_in_status(app, last, "completed")


@configured(rate_limits={"requests_per_minute": 1})
async def test_a_run_that_waits_on_the_rate_limit_goes_on_after_a_restart(daemon, app):
    await unattended(daemon)
    await run_in_status(app, held := await start_unattended(daemon), "waiting")
    await daemon.restart()
    await run_in_status(app, held, "completed")


@configured(rate_limits={"requests_per_minute": 1})
async def test_a_clock_that_goes_back_makes_nobody_wait_longer(app):
    await app.ask("go")
    clock.jump(-3_600_000)
    with pytest.raises(RateLimited) as caught:
        await app.ask("go")
    assert caught.value.retry_after_ms <= 60_000


@configured()
async def test_a_summary_is_charged_like_any_other_call(app, kernel, model):
    await kernel.journal.thought("Something happened.")
    await kernel.journal.reflect()
    assert (
        [entry.usage.cost_usd for entry in (await kernel.spend.list()).items] == [len(model.requests)] == [1]
    )


@configured()
@pytest.mark.parametrize("is_in_client", [False, True])
async def test_a_call_that_is_cancelled_in_mid_stream_is_charged(app, kernel, model, is_in_client):
    class Stalling:
        id, default_model = "own", "m"

        async def complete(self, _request):
            yield "word " * 8000
            await asyncio.Event().wait()

    model.script(Chunks("word " * 8000, asyncio.Event().wait))
    handle = await app.submit("go", model=Stalling() if is_in_client else None)
    async for event in handle.events():
        if event.type == "text":
            break
    await handle.cancel()

    async def spend():
        return (await kernel.spend.list()).items

    (entry,) = await eventually(spend)
    assert (entry.usage.model_calls, entry.usage.output_tokens) == (1, 10_000)
    assert entry.usage.input_tokens > 0
