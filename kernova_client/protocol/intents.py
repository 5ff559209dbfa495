"""Asking an agent."""

from datetime import datetime
from typing import Any, Literal

from kernova_client.protocol.agents import MaxTokens, Temperature
from kernova_client.protocol.base import Callback, Failure, Method, Name, Starting, Text, Timeout, Value
from kernova_client.protocol.models import ModelRef
from kernova_client.protocol.runs import RunStatus, Started, Usage

IntentType = Literal["query", "action", "observation"]


class Ask(Starting, kw_only=True):
    goal: Text
    type: IntentType = "query"
    thread_id: Name | None = None
    agent: Name | None = None
    model: ModelRef | None = None
    temperature: Temperature | None = None
    max_tokens: MaxTokens | None = None
    metadata: dict[str, Any] = {}
    timeout_ms: Timeout | None = None
    dry_run: bool = False


class Intent(Value, kw_only=True):
    id: str
    goal: str
    type: IntentType
    priority: int
    owner: str
    agent: str
    thread_id: str | None
    metadata: dict[str, Any]
    status: RunStatus
    created_at: datetime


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
