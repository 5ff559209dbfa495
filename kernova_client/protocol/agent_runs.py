"""Runs in detail: a conversation in, with events and interruptions; and the calls of custom agents."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.protocol.agents import MaxTokens, Temperature
from kernova_client.protocol.approvals import Approval, ApprovalStatus
from kernova_client.protocol.base import (
    Count,
    Done,
    Failure,
    Input,
    Method,
    Name,
    Starting,
    Text,
    Value,
)
from kernova_client.protocol.intents import AskResult
from kernova_client.protocol.messages import Attachments
from kernova_client.protocol.models import FinishReason, ModelRef, ProviderCall
from kernova_client.protocol.requests import Request
from kernova_client.protocol.runs import GetRun, Usage

MIDDLEWARE = "middleware"
"""The kind of the handler that serves a run's middleware. Its name is the run's id."""


def agent_middleware_name(agent: str) -> str:
    """The name of the `middleware` handler that serves every run of an agent. No run's id holds a `#`."""
    return f"agent#{agent}"


class PastResult(Input):
    output: Any
    id: str | None = None
    """That of its call. With none, results answer the calls in order."""


class RunMessage(Input):
    role: Literal["user", "assistant"]
    content: str = ""
    tool_calls: list[ProviderCall] = []
    tool_results: list[PastResult] = []
    attachments: Attachments = []


class RunAgent(Request, kw_only=True):
    messages: Annotated[list[RunMessage], Meta(min_length=1)]
    follow_id: Name | None = None
    after: Count = 0
    """These two are as for `run.follow`."""


class RunOutcome(Value, kw_only=True):
    status: Literal["complete", "interrupted"]
    run_id: str
    agent: str
    usage: Usage
    answer: str = ""
    output: Any = None
    """The structured output, or else the answer."""
    finish_reason: FinishReason = "stop"
    approvals: list[Approval] = []
    """What an interrupted run waits for. Decide one, and repeat the call."""


class Complete(Starting, kw_only=True):
    prompt: Text
    system: str | None = None
    model: ModelRef | None = None
    temperature: Temperature | None = None
    max_tokens: MaxTokens | None = None
    output: dict[str, Any] | None = None


class PutQuestion(Starting, kw_only=True):
    message: Text
    data: dict[str, Any] = {}


class ApprovalDecision(Value, kw_only=True):
    status: ApprovalStatus
    data: dict[str, Any] = {}
    """The question's, unless the approver changed it."""
    reason: str | None = None

    @property
    def approved(self) -> bool:
        return self.status == "approved"


class Returned(Value, omit_defaults=True):
    """What came of a call."""

    value: Any = None
    error: Failure | None = None


Purpose = Literal["answer", "grade", "summary", "image", "plan"]
"""What a model call is for."""


class Intercepted(Value, kw_only=True):
    """The input of a `middleware` handler, which is invoked before a call, and after each time it is made."""

    key: str
    kind: Literal["model", "tool"]
    agent: str
    request: Any
    results: list[Returned]
    purpose: Purpose = "answer"


class Move(Returned, kw_only=True, omit_defaults=True):
    """The result of a `middleware` handler: make the call, or take `value` or `error` for its outcome."""

    proceed: bool = False
    request: Any = None
    """In place of the request, if it was changed."""


RUN = Method(
    "agent.run",
    RunAgent,
    RunOutcome,
    "user",
    "Run an agent on a conversation, with `run.event` notifications, until it ends or needs an approval.",
)
COMPLETE = Method("model.complete", Complete, AskResult, "worker", "Call a model, with no tools, as a run.")
INTERRUPT = Method(
    "agent.interrupt", PutQuestion, ApprovalDecision, "worker", "Ask for an approval, and wait for it."
)
HOLD_MIDDLEWARE = Method(
    "middleware.hold",
    GetRun,
    Done,
    "worker",
    "Serve a request's middleware until its run has ended, with all the work that has inherited it.",
)
