"""What the model is shown."""

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.messages import Message
from kernovad.agents.programs import Briefing
from kernovad.memory import threads
from kernovad.store import Reader


def preamble(db: Reader, agent: Agent, briefing: Briefing) -> list[Message]:
    """Everything before the goal."""
    messages = [Message("system", agent.instructions)] if agent.instructions else []
    if briefing.thread is not None:
        messages += threads.history(db, briefing.thread, briefing.history_through)
    return messages
