"""Asking an agent."""

from datetime import datetime
from typing import Any, Generic, cast

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import (
    Callback,
    Count,
    Failure,
    Method,
    Name,
    Text,
    UserType,
    Value,
)
from kernova_client.protocol.messages import Attachment, Message
from kernova_client.protocol.models import FinishReason
from kernova_client.protocol.plans import Evidence
from kernova_client.protocol.requests import IntentType, Request
from kernova_client.protocol.runs import GetRun, RunStatus, Started, Usage


class InvalidOutput(KernovaError):
    """The answer does not fit the `output` that was asked for. `data` holds the `schema`, and `errors` by field."""

    code = "invalid_output"


class AgentFailed(KernovaError):
    """An agent's own code reported a failure."""

    code = "agent_failed"


class Ask(Request, kw_only=True):
    goal: Text


class Stream(Ask, kw_only=True):
    follow_id: Name | None = None
    """With one, the notifications are the run's whole feed, as for `run.follow`. Without, they are `run.token`."""
    after: Count = 0


class _IntentFields(Value, kw_only=True):
    id: str
    goal: str
    type: IntentType
    priority: int
    owner: str
    agent: str
    thread_id: str | None
    metadata: dict[str, Any]


class Intent(_IntentFields, kw_only=True):
    status: RunStatus
    created_at: datetime
    evidence: Evidence | None = None
    """What an agent's own code gave with its answer."""


class Assignment(_IntentFields, kw_only=True):
    """The input of an `agent` handler."""

    messages: list[Message]
    """The thread's latest messages, and then the run's own."""
    attachments: list[Attachment] = []
    """The request's, with their data."""
    instructions: str | None = None
    """The request's own, if it gave any."""


class AgentReply(Value, kw_only=True):
    """The result of an `agent` handler."""

    success: bool
    summary: str
    data: Any = None
    evidence: Evidence | None = None


class AskResult(Value, Generic[UserType], kw_only=True):
    success: bool
    answer: str
    """The agent's answer; for a failed run, the error's message."""
    intent: Intent
    duration_ms: int
    run_id: str
    usage: Usage
    output: UserType = cast(Any, None)
    """The structured output, or else the answer. None if the run failed."""
    finish_reason: FinishReason | None = None
    """`length` for an answer that was cut off, which `allowPartial` accepts. None if the run failed."""
    error: Failure | None = None


class Token(Value):
    run_id: str
    token: str
    step: str
    offset: int
    """Characters of this step's text before the token. A second 0 means that the text starts again."""


ASK = Method("intent.ask", Ask, AskResult, "user", "Start an agent run and wait for its answer.")
SUBMIT = Method("intent.submit", Ask, Started, "user", "Start an agent run and return its id.")
STREAM = Method(
    "intent.stream", Stream, AskResult, "user", "As `intent.ask`, with the text as it is written."
)
RESULT = Method("intent.result", GetRun, AskResult, "user", "Wait for the answer of an agent run.")

TOKEN = Callback("run.token", Token, "A piece of a model's reply, for `intent.stream`.")
