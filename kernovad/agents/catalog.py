"""The stored agents."""

from collections.abc import Iterator

from kernova_client.protocol.agents import Agent, ToolPolicy
from kernovad.definitions import Catalog, pinned
from kernovad.engine import Run, runs
from kernovad.kinds.ask import ASK, AskInput
from kernovad.store import Reader, load

AGENTS = Catalog("agent", Agent)

ASSISTANT = "assistant"


def built_in_assistant(app: str) -> Agent:
    return Agent(
        name=ASSISTANT,
        app=app,
        instructions="You are a helpful assistant. Answer clearly and briefly.",
        tools=["*"],
    )


def ancestor_asks(db: Reader, run: Run) -> Iterator[tuple[AskInput, Agent]]:
    """The asks among a run and its ancestors, nearest first, each with its agent as it started."""
    for ancestor in runs.lineage(db, run):
        if ancestor.kind == ASK.kind:
            ask = load(ancestor.input, AskInput)
            yield ask, pinned(db, ask.definition, Agent)


def agent_policies(db: Reader, run: Run) -> Iterator[ToolPolicy]:
    """The policies of a run's agent and of the agents above it, both as they started and as they are now."""
    for _, at_start in ancestor_asks(db, run):
        now = AGENTS.get(db, at_start.app, at_start.name)
        yield from filter(None, (at_start.tool_policy, now and now.value.tool_policy))
