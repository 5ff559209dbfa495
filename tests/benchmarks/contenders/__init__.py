"""What the benchmarks compare, and the work that each is given.

A contender is an async context manager that takes a model server's URL, a folder and its `Entry`'s model,
and gives a `Contender`. To add one, write a module here and a row in `ENTRIES`, list its packages in `peers.txt`,
and switch its telemetry off in `QUIET`.

Every contender's start is timed with this module in it, so it imports next to nothing.
"""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

MODEL = "gpt-4o"
_GEMINI = "gemini/gemini-3.8-flash"
INSTRUCTIONS = "Use the tool."
GOAL = "What is 2 plus 3?"
STREAMED_GOAL = "What is 2 plus 3? Explain."
SLOW_GOAL = "Take your time."

TIMEOUT_S = 600
"""For the peers' HTTP clients. Their default of 5 s to connect runs out while they start a thousand streams."""

WORDS, STREAMED_WORDS, SLOW_WORDS = 50, 200, 20
"""In each kind of answer. When it is streamed, each word is a chunk."""


class Entry(NamedTuple):
    label: str
    module: str
    function: str
    is_peer: bool = True
    """Peers run in an environment of their own."""
    model: str = f"openai/{MODEL}"
    """Of Kernova and the bare loop. The other peers are all given `MODEL`, in Chat Completions."""


ENTRIES = {
    "anthropic": Entry("Kernova, Anthropic", "kernova", "app", False, "anthropic/claude-sonnet-5-5"),
    "openai": Entry("Kernova, OpenAI", "kernova", "app", False, "openai/gpt-6-sol"),
    "direct": Entry("Kernova, direct", "kernova", "app", False),
    "gemini": Entry("Kernova, Gemini", "kernova", "app", False, _GEMINI),
    "agno": Entry("Agno", "agno", "with_sqlite"),
    "openai-agents": Entry("OpenAI Agents", "openai_agents", "with_sqlite"),
    "langgraph": Entry("LangGraph", "langgraph", "with_sqlite"),
    "pydantic-ai": Entry("Pydantic AI on DBOS", "pydantic_ai", "on_dbos"),
    "bare-litellm": Entry("A bare loop on litellm", "bare_litellm", "loop", model=_GEMINI),
}

QUIET = {
    "AGNO_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_OFFLINE_MODE": "true",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}


class Contender(NamedTuple):
    ask: Callable[[str, str], Awaitable[str]]
    """Takes a goal and a thread's id, and gives the answer."""
    stream: Callable[[str, str], Awaitable[list[str]]]
    """The same, but gives the pieces in which the answer reached the caller."""


async def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def topic(number):
    """A different phrase for each of 1,000 numbers. Memories and goals are made of these."""
    things = [
        "invoice",
        "contract",
        "laptop",
        "garden",
        "holiday",
        "recipe",
        "meeting",
        "car",
        "course",
        "concert",
    ]
    places = ["Oslo", "Lima", "Cairo", "Perth", "Quebec", "Kyoto", "Porto", "Accra", "Delhi", "Leeds"]
    months = [
        "January",
        "February",
        "March",
        "April",
        "May",
        "June",
        "July",
        "August",
        "September",
        "October",
    ]
    return f"the {things[number % 10]} in {places[number // 10 % 10]} in {months[number // 100 % 10]}"


def answer(result, words=WORDS):
    """What the model says, in pieces, once it has the tool's result."""
    return [str(result), *(f" word{n}" for n in range(1, words))]
