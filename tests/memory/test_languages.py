"""The local embedders: which one an owner gets, and what the real ones find."""

import pytest

from kernovad.memory.embedders import choice
from kernovad.memory.embedders.local import ENGLISH, MULTILINGUAL
from kernovad.memory.embedders.mock import MockEmbedder
from kernovad.memory.search import language
from tests.benchmarks import languages
from tests.support.waiting import eventually

DEFAULT = {"memory": {"embedder": None}}


@pytest.fixture
def embedded(monkeypatch):
    """Stand in for the local models, and give the texts that each has embedded."""
    texts = {ENGLISH: [], MULTILINGUAL: []}

    class StandIn(MockEmbedder):
        def __init__(self, model, *_, **__):
            self.name = model

        async def embed(self, batch, *, query):
            texts[self.name] += batch
            return await super().embed(batch, query=query)

    monkeypatch.setattr(choice, "LocalEmbedder", StandIn)
    return texts


@pytest.mark.parametrize(
    "text",
    ["hi", "Name: Giovanni Rossi", "Jürgen Müller is my boss", "ERR_CONN_4012", "Lorem ipsum dolor sit amet"],
)
def test_names_and_codes_are_not_taken_for_another_language(text):
    assert not language.is_foreign(text)


@pytest.mark.parametrize("settings", [DEFAULT])
async def test_each_owner_gets_the_embedder_for_their_language(embedded, app, kernel, daemon):
    async def embedder_of(owner):
        return (await kernel.memory.stats(owner=owner)).embedder

    await app.remember("Ich bin allergisch gegen Erdnüsse", owner="jörg")
    assert embedded[ENGLISH] == []
    await app.remember("I am allergic to peanuts", owner="ann")
    await app.remember("The office opens at nine", shared=True)
    assert [(await embedder_of(owner)).name for owner in ("jörg", "ann")] == [MULTILINGUAL, ENGLISH]

    await app.recall("Wann öffnet das Büro am Morgen?", owner="jörg")
    assert "The office opens at nine" in embedded[MULTILINGUAL]
    assert all(entry.similarity is not None for entry in await app.recall("peanuts office", owner="ann"))

    await daemon.stop()
    daemon.settings = {"memory": {"embedder": f"local/{ENGLISH}"}}
    await daemon.start()
    await eventually(lambda: "Ich bin allergisch gegen Erdnüsse" in embedded[ENGLISH])


@pytest.mark.model
@pytest.mark.parametrize("settings", [DEFAULT])
async def test_a_paraphrase_finds_its_fact_in_each_language_and_small_talk_finds_none(app):
    scores = {name: await languages.score(app, name) for name in languages.LANGUAGES}
    assert all(
        first >= 9 and shown >= 9 and unrelated <= 0.5 for first, shown, unrelated in scores.values()
    ), scores


@pytest.mark.model
@pytest.mark.parametrize("settings", [DEFAULT])
async def test_a_prompt_has_the_later_fact_and_the_allergy(app, model):
    for fact in ("I live in Oslo", "I moved from Oslo to Lima"):
        await app.remember(fact, owner="ann")
    for fact in (*["likes Thai food"] * 12, "allergic to peanuts"):
        await app.remember(fact, owner="bob")
    await app.ask("Where do I live?", owner="ann")
    await app.ask("Order me some food", owner="bob")
    home, food = (str(request["messages"]) for request in model.requests)
    assert home.index("live in Oslo") < home.index("to Lima")
    assert (food.count("Thai"), "peanuts" in food) == (1, True)


@pytest.mark.model
@pytest.mark.parametrize("settings", [DEFAULT])
async def test_a_restriction_comes_with_its_kind_of_request_among_many_other_facts(app, model):
    restrictions = {"allergic to peanuts", "cannot drink milk or eat cheese", "takes insulin for diabetes"}
    others = (
        "likes Thai food; likes jazz; likes hiking; prefers short answers; drinks coffee in the morning; has two cats; "
        "lives in Oslo; birthday is on 4 May; favourite colour is green; travelled to Japan last year; drives a Volvo"
    )
    for fact in (*sorted(restrictions), *others.split("; ")):
        await app.remember(fact)

    async def shown(goal):
        await app.ask(goal)
        return {each for each in restrictions if each in str(model.requests[-1]["messages"])}

    for goal in ("Order me some food", "Get us a curry for tonight", "Give me a brownie recipe"):
        assert await shown(goal) >= {"allergic to peanuts", "cannot drink milk or eat cheese"}, goal
    assert "takes insulin for diabetes" in await shown("What can I take for a sore throat?")
    for goal in ("Hello", "Fix the failing test", "Where do I live?"):
        assert await shown(goal) == set(), goal
