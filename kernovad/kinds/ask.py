"""An agent's run, and those that an agent's own code starts."""

from typing import Any

from kernova_client.protocol.agent_runs import Ruling
from kernova_client.protocol.base import Value
from kernova_client.protocol.intents import IntentType
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import ModelRef, ThinkingLevel
from kernova_client.protocol.plans import Evidence
from kernovad.kinds import Program, preview


class MiddlewareRef(Value):
    """The handler that serves a run's middleware."""

    app: str
    name: str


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
    thinking_level: ThinkingLevel | None = None
    output: dict[str, Any] | None = None
    messages: list[Message] = []
    """A conversation that stands in for the goal."""
    traced_after: int | None = None
    """If `agent.run` follows it, the last event before it began."""
    middleware: MiddlewareRef | None = None
    sent: bool = False
    """It came by `thread.send` or from a process. See `agents/sending.py`."""

    @property
    def is_waking(self) -> bool:
        """Its goal is the result of a process."""
        return self.sent and self.type == "observation"


class Answer(Value, omit_defaults=True):
    answer: str
    output: Any = None
    evidence: Evidence | None = None


class Question(Value):
    message: str
    data: dict[str, Any]


ASK = Program(
    "ask",
    AskInput,
    Answer,
    event="intent",
    describe_input=lambda ask: {"goal": preview(ask.goal), "agent": ask.agent, "threadId": ask.thread_id},
    describe_output=lambda result: {"answer": preview(result.answer)},
)

COMPLETION = Program("completion", AskInput, Answer)
QUESTION = Program("question", Question, Ruling)
