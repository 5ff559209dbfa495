"""Plans: steps that a model writes, and agents carry out."""

from typing import Annotated, Generic, TypeVar

from msgspec import Meta, field

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import Failure, Method, Name, Starting, Text, Timeout, Value
from kernova_client.protocol.models import ModelRef
from kernova_client.protocol.runs import Usage
from kernova_client.protocol.workflows import StepStatus

D = TypeVar("D")

MaxSteps = Annotated[int, Meta(ge=1, le=100)]


class InvalidPlan(KernovaError):
    """The model wrote no usable plan, however often it was asked."""

    code = "invalid_plan"


class Plan(Starting, kw_only=True):
    goal: Text
    max_steps: MaxSteps | None = None
    """By default, the setting `planning.max_steps`."""
    agent: Name | None = None
    model: ModelRef | None = None
    timeout_ms: Timeout | None = None


class Evidence(Value):
    sources: list[str] = []
    confidence: float = 1.0


class IntentResult(Value, Generic[D], kw_only=True):
    success: bool
    summary: str
    evidence: Evidence = field(default_factory=Evidence)
    data: D | None = None
    duration_ms: int = 0
    run_id: str | None = None
    usage: Usage = field(default_factory=Usage)
    error: Failure | None = None


class PlanStep(Value, kw_only=True):
    description: str
    agent: str
    status: StepStatus
    result: str | None = None
    error: Failure | None = None
    run_id: str | None = None


class PlanData(Value):
    steps: list[PlanStep]


PLAN = Method(
    "intent.plan", Plan, IntentResult[PlanData], "user", "Have a model plan a goal, and run its steps."
)
