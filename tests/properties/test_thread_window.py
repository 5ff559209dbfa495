"""Random conversations, with random windows and contexts, in which summaries fail and asks are cancelled."""

import asyncio
import itertools
import json
import re

import pytest
from aiohttp import web

from tests.support.model_server import calls
from tests.support.waiting import eventually

SEEDS = 6
TURNS = 14


@pytest.fixture
def settings(chance):
    return {
        "memory": {"thread_window": chance.randint(2, 16)},
        "models": {"context_sizes": {"openai/scripted": chance.choice([1500, 4000, 100_000])}},
    }


def marks(text):
    return [int(number) for number in re.findall(r"<(\d+)>", text)]


class Conversation:
    """Every message opens with a mark of its own, by which it is known wherever it turns up."""

    def __init__(self, chance):
        self.chance = chance
        self.failure_rate = chance.choice([0, 0.3, 0.7])
        self.folded = []
        self.prompts = []
        self.is_stuck = asyncio.Event()
        self._numbers = itertools.count()

    def text(self):
        return f"<{next(self._numbers)}> " + "word " * self.chance.choice([1, 1, 20, 400])

    def reply(self, request):
        if "running summary" in request["messages"][0]["content"]:
            if self.chance.random() < self.failure_rate:
                return web.json_response({}, status=400)
            self.folded += marks(request["messages"][1]["content"])
            return "the gist"
        self.prompts.append(request["messages"])
        if request["messages"][-1]["content"].endswith("stuck"):
            return calls(("look", {}), ("stick", {}), text=self.text()[:20])
        if self.chance.random() < 0.4:
            return calls(*[("look", {})] * self.chance.randint(1, 5), text=self.text()[:20])
        return self.text()

    async def stick(self):
        self.is_stuck.set()
        await asyncio.Event().wait()


async def test_a_window_is_whole_recent_and_small_and_loses_nothing(app, kernel, model, settings, chance):
    conversation, thread = Conversation(chance), app.thread("t")
    model.default = conversation.reply
    app.tool("look", execute=conversation.text).tool("stick", execute=conversation.stick)
    app.agent("helper", tools=["look", "stick"])

    async def summaries_end():
        return not any((await kernel.daemon.status()).runs.values())

    async def history():
        return [mark for message in await thread.messages() for mark in marks(message.content)]

    for action in chance.choices(["ask", "add", "cancel"], [5, 2, 1], k=TURNS):
        before, conversation.prompts = await history(), []
        if action == "add":
            await thread.add_message(chance.choice(["user", "assistant"]), conversation.text())
        elif action == "ask":
            assert (await thread.ask(conversation.text()[:100])).success
        else:
            handle = await app.submit(conversation.text()[:20] + "stuck", thread_id="t")
            await conversation.is_stuck.wait()
            conversation.is_stuck.clear()
            await handle.cancel()

        assert model.violations == []
        assert (await history())[: len(before)] == before != await history()
        for prompt in conversation.prompts:
            shown = [mark for mark in marks(json.dumps(prompt)) if mark in before]
            assert shown == before[len(before) - len(shown) :]
            spoken = [each for each in prompt if each["role"] != "tool" and not each.get("tool_calls")]
            # While a summary is being written, the window may grow to twice its size.
            assert (
                len(set(marks(json.dumps(spoken))) & set(before)) <= 2 * settings["memory"]["thread_window"]
            )
            length = sum(len(message["content"] or "") for message in prompt)
            assert length / 4 <= settings["models"]["context_sizes"]["openai/scripted"]

    # Once summaries work again, each message is either in the window or has been summarised, once.
    conversation.failure_rate = 0
    for _ in range(3):
        await eventually(summaries_end)
        await thread.add_message("user", conversation.text())
    await eventually(summaries_end)
    window = [mark for message in (await thread.get_context()).messages for mark in marks(message.content)]
    assert conversation.folded + window == await history()
