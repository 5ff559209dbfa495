"""Workflows."""

from datetime import datetime
from typing import Any, Literal

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import (
    Defined,
    Defining,
    Done,
    Failure,
    Listing,
    Method,
    Name,
    Page,
    Remove,
    Starting,
    Timeout,
    Value,
)
from kernova_client.protocol.runs import GetRun, RunStatus, Started, Usage

StepStatus = Literal["pending", "running", "completed", "failed", "skipped", "cancelled"]


class BadReference(KernovaError):
    """A workflow's step refers to a value that is not there, or is of the wrong type."""

    code = "bad_reference"


class ApprovalDenied(KernovaError):
    """A workflow's approval step was denied, or expired. `data.status` says which."""

    code = "approval_denied"


class DefineWorkflow(Defining, kw_only=True):
    id: Name | None = None
    name: Name | None = None
    """Each of these two defaults to the other."""
    description: str = ""
    steps: list[Any] = []
    code: Name | None = None
    """In place of steps: it is a function, which this connection serves, and this names its version."""
    output: Any = None
    """The run's output, with references. By default it is that of the last step."""
    version: int | str = 1
    public: bool = False
    """A `user` token may start it."""
    type: Literal["workflow"] = "workflow"
    created_at: Any = None
    updated_at: Any = None
    """The SDK's definitions carry these two. They are not stored, so they never make a definition differ."""


class Workflow(Value, kw_only=True):
    id: str
    name: str
    app: str
    description: str = ""
    steps: list[Any]
    code: str | None = None
    """Set if it is a function in a client."""
    output: Any = None
    version: int | str = 1
    public: bool = False


class RunWorkflow(Starting, kw_only=True):
    id: Name
    input: dict[str, Any] = {}
    timeout_ms: Timeout | None = None


class StepResult(Value, kw_only=True):
    id: str
    name: str
    type: str
    status: StepStatus
    output: Any = None
    error: Failure | None = None
    attempts: int = 0
    """How often it was started, by retries and by loops. The other fields tell of the last time."""
    run_id: str | None = None
    """The run of its tool, task, agent or workflow."""
    started_at: datetime | None = None
    ended_at: datetime | None = None


class WorkflowInstance(Value, kw_only=True):
    id: str
    """The run's id."""
    workflow_id: str
    workflow_status: RunStatus
    input: dict[str, Any]
    steps: list[StepResult]
    """Every step, nested ones too, in the order of the definition."""
    output: Any
    error: Failure | None
    usage: Usage
    created_at: datetime
    ended_at: datetime | None


DEFINE = Method("workflow.define", DefineWorkflow, Defined, "admin", "Check and store a workflow.")
LIST = Method("workflow.list", Listing, Page[Workflow], "admin", "List workflows.")
REMOVE = Method("workflow.remove", Remove, Done, "admin", "Remove a workflow. Its unfinished runs carry on.")
RUN = Method("workflow.run", RunWorkflow, WorkflowInstance, "user", "Start a workflow and wait for its end.")
START = Method("workflow.start", RunWorkflow, Started, "user", "Start a workflow and return its run's id.")
GET = Method("workflow.get", GetRun, WorkflowInstance, "user", "Show a workflow's run, step by step.")
