"""An agent's run."""

from typing import Any

from kernova_client.protocol.base import Value
from kernova_client.protocol.intents import IntentType
from kernova_client.protocol.models import ModelRef
from kernovad.kinds import Program, preview


class AskInput(Value, kw_only=True, omit_defaults=True):
    goal: str
    agent: str
    definition: str
    """The content hash of the agent."""
    type: IntentType = "query"
    thread_id: str | None = None
    model: ModelRef | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    metadata: dict[str, Any] = {}
    stream: bool = False
    dry_run: bool = False


class Answer(Value, omit_defaults=True):
    answer: str


ASK = Program(
    "ask",
    AskInput,
    Answer,
    event="intent",
    describe_input=lambda ask: {"goal": preview(ask.goal), "agent": ask.agent, "threadId": ask.thread_id},
    describe_output=lambda result: {"answer": preview(result.answer)},
)
