"""Recall by paraphrase in six languages, and how many memories enter a prompt, with default settings.

    scripts/python -m tests.benchmarks.languages

A model wrote the facts and the questions in languages.json, so these results are model-labelled.
"""

import asyncio
import json
from pathlib import Path
from typing import NamedTuple

from kernova_client import Kernova, mock_model

LANGUAGES = json.loads(Path(__file__).with_suffix(".json").read_bytes())


class Score(NamedTuple):
    first: int
    """Questions whose fact is recalled first."""
    shown: int
    """Questions whose fact is in their prompt."""
    unrelated: float
    """The mean number of facts in the prompt of a message that has nothing to do with any."""


async def score(app, language):
    facts, questions, unrelated = LANGUAGES[language].values()
    model = mock_model()
    app.agent(language, model=model, tools=[])

    async def shown_with(goal):
        await app.ask(goal, agent=language, owner=language)
        prompt = "\n".join(message.content for message in model.calls[-1].messages)
        return [fact for fact in facts if fact in prompt]

    for fact in facts:
        await app.remember(fact, owner=language)
    pairs = list(zip(questions, facts, strict=True))
    return Score(
        sum([(await app.recall(question, owner=language))[0].content == fact for question, fact in pairs]),
        sum([fact in await shown_with(question) for question, fact in pairs]),
        sum([len(await shown_with(goal)) for goal in unrelated]) / len(unrelated),
    )


async def main():
    print("    first  in the prompt  in an unrelated prompt")
    async with Kernova.create(ephemeral=True) as app:
        for language in LANGUAGES:
            print("{} {:6} {:14} {:23.1f}".format(language, *await score(app, language)))


if __name__ == "__main__":
    asyncio.run(main())
