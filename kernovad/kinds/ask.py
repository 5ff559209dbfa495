"""An agent's run, and those that an agent's own code starts."""

from typing import Any

from kernova_client.protocol.agent_runs import ApprovalDecision, Purpose
from kernova_client.protocol.base import Starting, Value
from kernova_client.protocol.messages import Attachment, Message
from kernova_client.protocol.models import FinishReason
from kernova_client.protocol.plans import Evidence
from kernova_client.protocol.requests import RequestOptions
from kernovad.kinds import Program, preview


class MiddlewareRef(Value):
    """The handler that serves a run's middleware."""

    app: str
    name: str


class Fork(Value):
    """Where a forked run came from."""

    run_id: str
    at: str
    thread_id: str | None
    """The thread that it sees, though it is not on it."""
    heard: list[int]
    """The passes of the agent loop at which the original run took steering messages."""


class AskInput(RequestOptions, kw_only=True, forbid_unknown_fields=False):
    """A request as it was accepted. Its owner, app, key and priority are in the run's own row."""

    goal: str
    attachments: list[Attachment] = []
    messages: list[Message] = []
    """A conversation that stands in for the goal and its attachments."""
    agent: str
    definition: str
    """The content hash of the agent."""
    thread_id: str | None = None
    middleware: MiddlewareRef | None = None
    purpose: Purpose = "answer"
    """See `agents/middleware/side_calls.py`."""
    stream: bool = False
    """`intent.stream` started it, so it is cancelled when its last reader leaves."""
    submitted: bool = False
    """Its caller holds a handle, and may begin to follow it at any moment."""
    sent: bool = False
    """It came by `thread.send` or from a process. See `threads/steering.py`."""
    fork: Fork | None = None
    in_fork: bool = False
    """It is a fork, or works for one, so any side effect may repeat one of the original's."""
    asks_at_limits: bool = False
    """Someone in a chat waits for it. See `agents/limits.py`."""

    @property
    def is_waking(self) -> bool:
        """Its goal is the result of a process."""
        return self.sent and self.type == "observation"


_STORED_OPTIONS = [
    name for name in RequestOptions.__struct_fields__ if name not in Starting.__struct_fields__
]


def stored_options(request: RequestOptions) -> dict[str, Any]:
    """A request's options, whole, as keywords for `AskInput`."""
    return {name: getattr(request, name) for name in _STORED_OPTIONS}


class Answer(Value, omit_defaults=True):
    answer: str
    output: Any = None
    evidence: Evidence | None = None
    cut_off: bool = False
    """It ended at a token limit, and its request allows that."""

    @property
    def finish_reason(self) -> FinishReason:
        return "length" if self.cut_off else "stop"

    def output_for(self, ask: AskInput) -> Any:
        """The structured output, or else the text."""
        return self.answer if self.output is None and ask.output is None else self.output


class Question(Value):
    message: str
    data: dict[str, Any]
    reason: str = "requires_approval"


ASK = Program(
    "ask",
    AskInput,
    Answer,
    event="intent",
    describe_input=lambda ask: {"goal": preview(ask.goal), "agent": ask.agent, "threadId": ask.thread_id},
    describe_output=lambda result: {"answer": preview(result.answer)},
)

COMPLETION = Program("completion", AskInput, Answer)
QUESTION = Program("question", Question, ApprovalDecision)
