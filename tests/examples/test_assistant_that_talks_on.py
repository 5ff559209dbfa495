"""An assistant with asynchronous input: first alone, then with a tool, then with a process."""

import asyncio

from kernova_client import Process, mock_model, tool
from tests.support.threads import reply, until


def calling(name, **arguments):
    return {"tool_calls": [{"name": name, "arguments": arguments}]}


async def test_a_listener_hears_the_reply_to_a_message(app):
    thread = app.agent("assistant", model=mock_model("Good morning.")).thread("chat")
    listening = asyncio.create_task(reply(thread))
    await thread.send("Morning!")
    assert await listening == "Good morning."


async def test_a_tools_result_is_a_message(app):
    @tool
    def divide(dividend: float, divisor: float) -> float:
        """Divide one number by another."""
        return dividend / divisor

    model = mock_model([calling("divide", dividend=7, divisor=2), "Three and a half."])
    thread = app.agent("assistant", model=model, tools=[divide]).thread("chat")
    await thread.send("Halve seven.")
    assert (await until(thread, "tool_results"))[-1].results[0].output == 3.5
    assert await reply(thread) == "Three and a half."


async def test_the_assistant_talks_on_while_a_process_works_and_is_woken_by_its_result(app):
    counted = asyncio.Event()

    class Census(Process):
        """Counting the sheep."""

        async def call(self):
            await counted.wait()
            self.exit()
            return {"sheep": 312}

    def progress(request):
        is_running = "Counting the sheep." in request.messages[-2].content
        return "Still counting." if is_running else "Nothing is going on."

    model = mock_model(
        handlers={
            "How many": [calling("census"), "I will count them."],
            "Any news": progress,
            '"sheep":312': "There are 312.",
        }
    )
    census = tool("census", description="Count the flock.", execute=lambda: Census())
    thread = app.agent("assistant", model=model, tools=[census]).thread("chat")

    await thread.send("How many sheep are there?")
    assert await reply(thread) == "I will count them."
    await thread.send("Any news?")
    assert await reply(thread) == "Still counting."
    counted.set()
    result, answer = await until(thread)
    assert (result.type, result.results[0].output, answer.text) == (
        "tool_results",
        {"sheep": 312},
        "There are 312.",
    )
    await thread.send("Any news?")
    assert await reply(thread) == "Nothing is going on."
