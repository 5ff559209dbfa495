"""Runs: every piece of work that the daemon has accepted."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.protocol.base import Failure, Keyed, Listing, Method, Name, Owned, Page, Timeout, Value
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import ModelRef, OfferedTool

BreakReason = Literal["model", "tools", "instructions", "summary", "clipping", "history"]
RunStatus = Literal["pending", "running", "waiting", "completed", "failed", "cancelled"]


class Usage(Value):
    """What a run and its children have spent."""

    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0
    model_calls: int = 0
    cost_usd: float = 0.0
    unpriced_calls: int = 0
    """Calls to models with no known price, which `costUsd` leaves out."""
    cached_tokens: int = 0
    """Of the input tokens, those that were read from the provider's cache."""
    cache_write_tokens: int = 0
    """Of the input tokens, those that were written to it."""
    reasoning_tokens: int = 0
    """Of the output tokens, those spent on thinking."""


class Step(Value):
    key: str
    name: str
    status: Literal["started", "completed", "failed"]
    attempt: int
    started_at: datetime
    ended_at: datetime | None
    result: Any
    error: Failure | None
    late_result: Any
    """What a handler reported after the run had stopped waiting for it."""


class Run(Value, kw_only=True):
    run_id: str
    kind: str
    name: str
    status: RunStatus
    owner: str
    app: str
    priority: int
    parent_id: str | None
    caused_by: int | None
    input: Any
    output: Any
    error: Failure | None
    usage: Usage
    waiting_on: list[str]
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    steps: list[Step] = []
    """Filled by `run.get` alone."""


class Started(Value):
    run_id: str


class GetRun(Owned):
    run_id: Name


class WaitRun(GetRun, kw_only=True):
    timeout_ms: Timeout | None = None


class GetPrompt(Owned):
    run_id: Name
    step: Name | None = None
    """A model call's key, such as `model:0`. Default: the run's last."""


class Prompt(Value, kw_only=True):
    """The request of one model call. What has been erased since shows as `[removed]`."""

    step: str
    model: str
    messages: list[Message]
    tools: list[OfferedTool]
    break_reason: BreakReason | None
    """Why it does not begin with the request before it, if it does not."""


class ForkRun(Keyed):
    run_id: Name
    at: Name = "model:0"
    """The key of the first step to make again."""
    model: ModelRef | None = None
    instructions: str | None = None
    """In place of the agent's."""
    dry_run: bool = False


class ChangeRun(Keyed):
    run_id: Name


class CancelRun(ChangeRun, kw_only=True):
    keep_queued: bool = False
    """Leave alone the tasks, workflows and messages that it has queued, as when its caller only stops waiting."""


class Dismiss(Keyed):
    run_id: Name | None = None
    name: Name | None = None
    """Every failed run of this handler or agent."""
    all: bool = False


class Dismissed(Value):
    count: int


class ListRuns(Listing, kw_only=True):
    status: RunStatus | None = None
    kind: str | None = None
    name: str | None = None
    parent_id: str | None = None
    thread_id: str | None = None
    metadata: Annotated[dict[str, Any], Meta(max_length=20)] = {}
    """Only the asks whose metadata has all of these entries."""


GET = Method("run.get", GetRun, Run, "user", "Show a run with its steps.")
PROMPT = Method("run.prompt", GetPrompt, Prompt, "admin", "Show the request of a model call, as it was sent.")
FORK = Method(
    "run.fork", ForkRun, Started, "admin", "Run an agent again from one of its steps, as a new run."
)
LIST = Method("run.list", ListRuns, Page[Run], "user", "List runs, newest first.")
WAIT = Method("run.wait", WaitRun, Run, "user", "Wait until a run ends, or for `timeoutMs`, then show it.")
CANCEL = Method(
    "run.cancel", CancelRun, Run, "user", "Cancel a run and its descendants, unless it has ended."
)
DISMISS = Method(
    "run.dismiss", Dismiss, Dismissed, "admin", "Take failed runs off the problem list, and let them expire."
)
RETRY = Method(
    "run.retry", ChangeRun, Run, "user", "Resume a failed or cancelled run from its recorded steps."
)
