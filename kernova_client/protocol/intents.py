"""Asking an agent."""

from datetime import datetime
from typing import Any, Literal

from kernova_client.errors import KernovaError
from kernova_client.protocol.agents import MaxTokens, Temperature
from kernova_client.protocol.base import Callback, Failure, Method, Name, Starting, Text, Timeout, Value
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import ModelRef, ThinkingLevel
from kernova_client.protocol.plans import Evidence
from kernova_client.protocol.runs import RunStatus, Started, Usage

IntentType = Literal["query", "action", "observation"]


class InvalidOutput(KernovaError):
    """The answer does not fit the `output` that was asked for. `data` holds the `schema`, and `errors` by field."""

    code = "invalid_output"


class AgentFailed(KernovaError):
    """An agent's own code reported a failure."""

    code = "agent_failed"


class Ask(Starting, kw_only=True):
    goal: Text
    type: IntentType = "query"
    thread_id: Name | None = None
    agent: Name | None = None
    model: ModelRef | None = None
    temperature: Temperature | None = None
    max_tokens: MaxTokens | None = None
    thinking_level: ThinkingLevel | None = None
    output: dict[str, Any] | None = None
    """A JSON Schema for the answer, in place of the agent's own."""
    metadata: dict[str, Any] = {}
    timeout_ms: Timeout | None = None
    dry_run: bool = False


class _Wish(Value, kw_only=True):
    id: str
    goal: str
    type: IntentType
    priority: int
    owner: str
    agent: str
    thread_id: str | None
    metadata: dict[str, Any]


class Intent(_Wish, kw_only=True):
    status: RunStatus
    created_at: datetime
    evidence: Evidence | None = None
    """What an agent's own code gave with its answer."""


class Assignment(_Wish, kw_only=True):
    """The input of an `agent` handler."""

    messages: list[Message]
    """The thread's latest messages, and then the run's own."""


class AgentReply(Value, kw_only=True):
    """The result of an `agent` handler."""

    success: bool
    summary: str
    data: Any = None
    evidence: Evidence | None = None


class AskResult(Value, kw_only=True):
    success: bool
    answer: str
    """The agent's answer; for a failed run, the error's message."""
    intent: Intent
    duration_ms: int
    run_id: str
    usage: Usage
    output: Any = None
    error: Failure | None = None


class Token(Value):
    run_id: str
    token: str
    step: str
    offset: int
    """Characters of this step's text before the token. A second 0 means that the text starts again."""


ASK = Method("intent.ask", Ask, AskResult, "user", "Start an agent run and wait for its answer.")
SUBMIT = Method("intent.submit", Ask, Started, "user", "Start an agent run and return its id.")
STREAM = Method("intent.stream", Ask, AskResult, "user", "As `intent.ask`, with `run.token` notifications.")

TOKEN = Callback("run.token", Token, "A piece of a model's reply, for `intent.stream`.")
