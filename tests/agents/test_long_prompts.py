"""A goal or instructions that leave the model no room."""

import re

import pytest

from tests.support.model_server import call, then_report


@pytest.mark.parametrize("settings", [{"models": {"context_sizes": {"openai/scripted": 2000}}}])
@pytest.mark.parametrize(
    ("instructions", "goal", "blamed"),
    [(1, 5000, r"followed it, \d,\d{3}\."), (5000, 1, r"have about \d,\d{3},")],
)
async def test_what_is_far_beyond_a_given_size_fails_unsent(app, model, instructions, goal, blamed):
    app.agent("reader", instructions="word " * instructions, tools=[])
    error = (await app.ask("word " * goal)).error
    assert (error.code, model.requests) == ("context_too_long", [])
    assert re.search(blamed, error.message)


async def test_a_goal_beyond_a_guessed_size_does_not_blind_the_model_to_its_tools(app, model):
    app.tool("stock", execute=lambda: "417 in stock")
    model.default = then_report(call("stock"))
    assert (await app.ask("word " * 50_000)).answer == "417 in stock"
