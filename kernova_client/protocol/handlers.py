"""Code that runs in a client, and that the daemon invokes."""

from typing import Any

from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import (
    Callback,
    Done,
    Failure,
    Input,
    Method,
    Name,
    Params,
    Starting,
    Timeout,
    Value,
)
from kernova_client.protocol.tools import DefineTool


class Invoke(Value, kw_only=True):
    kind: str
    name: str
    call_id: str
    run_id: str
    input: Any
    attempt: int = 1
    owner: str
    thread_id: str | None = None
    metadata: dict[str, Any] = {}
    scope: str | None = None
    """What to derive the keys of its own calls from, if not `callId`."""


class CallRef(Value):
    call_id: str


class HeldVersion(Input):
    kind: Name
    name: Name
    version: Name


class Offer(Params, kw_only=True):
    handlers: list[Named]
    versions: list[HeldVersion] = []
    """After a reconnection, the versions that this process was given when it made its definitions."""
    declared: list[Named] | None = None
    """After a reconnection, what it gave `app.declare`."""
    tools: list[DefineTool] = []
    """From a worker, which stores no definitions: its own tools, so that it is sent only calls that they take."""


class Verdict(Value, omit_defaults=True):
    """The result of a `check-arguments` or `check-output` call."""

    errors: list[dict[str, str]] = []
    """Each has a `field` and a `message`."""
    waives_approval: bool = False


class Report(Params, kw_only=True):
    call_id: str
    output: Any = None
    error: Failure | None = None


class RunStep(Starting, kw_only=True):
    """The daemon invokes it on this connection, as a handler of the kind `step` that is named after its run."""

    name: Name
    idempotent: bool = False
    timeout_ms: Timeout | None = None


class StepOutcome(Value):
    output: Any = None
    error: Failure | None = None


STEP_KIND = "step"
CHECK_ARGUMENTS = "check-arguments"
CHECK_OUTPUT = "check-output"

STEP = Method(
    "handler.step", RunStep, StepOutcome, "worker", "From inside a handler, run a function at most once."
)
OFFER = Method("handler.offer", Offer, Done, "worker", "Serve handlers that are already defined.")
WITHDRAW = Method("handler.withdraw", Params, Done, "worker", "Take no new calls on this connection.")
REPORT = Method("handler.report", Report, Done, "worker", "Hand in a result whose connection was lost.")

INVOKE = Callback("handler.invoke", Invoke, "A request: run a handler, and reply with its result.")
CANCEL = Callback("handler.cancel", CallRef, "Stop this call if you can.")
ACK = Callback("handler.ack", CallRef, "This call's result is stored, and need not be kept.")
