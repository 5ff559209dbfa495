import pytest

from kernova_client import Kernova


@pytest.fixture
async def team(app):
    app.agent("general", description="Answers any question.")
    app.agent("billing", description="Invoices, payments and the code on a voucher.", capabilities=["refund"])
    app.agent("reviewer", description="Finds bugs.", capabilities=["code-review", "security"])
    app.agent("travel", description="Books a café or a hotel. 航空券の予約")
    await app.ready()


@pytest.mark.parametrize(
    ("goal", "agent"),
    [
        ("I want to be REFUNDED", "billing"),
        ("Where is my invoice?", "billing"),
        ("Look at this code", "reviewer"),
        ("The code on my voucher failed, so refund the payment", "billing"),
        ("a table at a cafe", "travel"),
        ("東京への航空券", "travel"),
        ("What is on the moon?", "general"),
        ('"*) OR \0 NEAR(', "general"),
    ],
)
async def test_an_ask_goes_to_the_best_match_with_no_extra_model_call(app, model, team, goal, agent):
    assert ((await app.ask(goal)).intent.agent, len(model.requests)) == (agent, 1)


async def test_a_name_and_then_a_thread_beat_the_match(app, team):
    assert (await app.ask("refund", agent="travel", thread_id="t")).intent.agent == "travel"
    assert (await app.ask("refund", thread_id="t")).intent.agent == "travel"


async def test_only_a_caller_with_no_agents_reaches_those_of_other_apps(daemon, team):
    async with Kernova.create(url=daemon.url, name="other") as other:
        assert [(await other.ask(goal)).intent.agent for goal in ("refund", "hello")] == [
            "billing",
            "assistant",
        ]
        other.agent("own")
        assert (await other.ask("refund")).intent.agent == "own"
