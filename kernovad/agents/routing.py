"""Which agent an ask goes to."""

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.base import DEFAULT
from kernovad.agents.catalog import AGENTS, ASSISTANT, built_in_assistant
from kernovad.memory import threads
from kernovad.store import Reader


def route(
    db: Reader, *, goal: str, name: str | None, app: str, only_there: bool, owner: str, thread_id: str | None
) -> Agent:
    """The agent named; else the thread's; else the app's first; else the built-in assistant."""
    if name == ASSISTANT:
        found = AGENTS.find(db, app, name, only_there=only_there or app != DEFAULT)
        return found.value if found else built_in_assistant(app)
    if name:
        return AGENTS.require(db, app, name, only_there=only_there).value

    candidates = AGENTS.all(db, app)
    last = threads.agent_of(db, owner, thread_id) if thread_id else None
    # Threads are daemon-wide, but an app with agents of its own never runs another's by accident.
    if last and (last[0] == app or not (candidates or only_there)) and (found := AGENTS.get(db, *last)):
        return found.value
    return candidates[0].value if candidates else built_in_assistant(app)
