"""What the benchmarks compare.

A contender is an async context manager that takes a `Setup` and gives a `Contender`. To add one, write a module
here and a row in `CONTENDERS`, and switch its telemetry off in `QUIET`.
"""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import NamedTuple

CONTENDERS = {
    # The module, its function, and the turns in one round.
    "kernova": ("kernova", "direct", 1000),
    "kernova-litellm": ("kernova", "through_litellm", 200),
    "langgraph": ("langgraph", "with_sqlite", 200),
}

QUIET = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false", "DO_NOT_TRACK": "1"}


class Setup(NamedTuple):
    model_url: str
    folder: Path
    stream: bool


class Contender(NamedTuple):
    turn: Callable[[str], Awaitable[str]]
    """Takes a thread's id, and gives the answer."""
    pids: Sequence[int] = ()
    """Other processes whose CPU counts."""


async def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b
