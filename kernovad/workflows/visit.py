"""The interface of a step type, and `Visit`: one execution of a step within a run."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta

from kernova_client.protocol.base import Failure
from kernova_client.protocol.workflows import BadReference
from kernovad.engine import Context, Engine
from kernovad.store import Reader
from kernovad.tools import Toolbox
from kernovad.workflows import references
from kernovad.workflows.listeners import Listeners

C = TypeVar("C")
T = TypeVar("T")

END = "end"
"""Stands in place of a step's id, for the end of the list."""

FIXED_PATTERN = r"^(?!.*\{\{)"
Fixed = Annotated[str, Meta(min_length=1, max_length=1024, pattern=FIXED_PATTERN)]
"""The name of something to run. It holds no reference, so no input can choose what is run."""
REFERENCE_PATTERN = r"^\{\{[^{}]+\}\}$"
Reference = Annotated[str, Meta(pattern=REFERENCE_PATTERN)]


@dataclass(frozen=True)
class Services:
    """The daemon's services that step types may use."""

    engine: Engine
    toolbox: Toolbox
    listeners: Listeners
    has_task_handler: Callable[[Reader, str], bool]
    approval_timeout_ms: int


@dataclass(frozen=True)
class StepType(Generic[C]):
    config: type[C]
    perform: Callable[["Visit", C], Awaitable[Any]]
    """Runs the step and returns its output. It is replayed, so all its I/O must go through `visit.ctx`."""
    bind: Callable[[Services], object] = lambda services: None
    sets_previous: bool = True
    """Whether its output becomes `previous`, which a step with no input of its own is given."""
    blocks: Callable[[C], Sequence[list[Any]]] = lambda config: ()
    """The lists of steps that it holds."""
    jumps: Callable[[C], Sequence[str]] = lambda config: ()
    """The ids that it may go to, in place of its `next`."""


@dataclass(frozen=True, kw_only=True)
class Node:
    """A step of a workflow's definition. Running one takes several of the engine's `Step`s."""

    id: str
    name: str
    type: str
    kind: StepType[Any]
    config: Any
    next: str | None
    on_failure: Literal["stop", "continue", "retry"]
    max_retries: int
    retry_delay_ms: int
    blocks: list[list["Node"]]


@dataclass
class Scope:
    """The values that references can read. Each parallel branch has a copy, so timing cannot change them."""

    input: dict[str, Any]
    previous: Any
    event: dict[str, Any] | None = None
    events_after: int = 0
    steps: dict[str, dict[str, Any]] = field(default_factory=dict)
    events_taken: frozenset[int] = frozenset()

    @property
    def values(self) -> dict[str, Any]:
        return {"input": self.input, "previous": self.previous, "steps": self.steps, "event": self.event}


@dataclass
class Visit:
    ctx: Context
    node: Node
    key: str
    """Unique in the run. A child is started under this key, and any other step under one that extends it."""
    scope: Scope
    run_block: Callable[[list[Node], Scope], Awaitable[None]]
    jump: str | None = None

    def fill(self, template: Any) -> Any:
        return references.fill(template, self.scope.values)

    def text(self, template: str) -> str:
        return references.fill_text(template, self.scope.values)

    def fill_as(self, name: str, template: Any, type: type[T]) -> T:
        try:
            return msgspec.convert(self.fill(template), type)
        except msgspec.ValidationError as error:
            raise BadReference(f"The value of `{name}` does not fit: {error}.") from None

    def input(self, template: Any) -> Any:
        """The step's own input, or else the previous step's output."""
        return self.scope.previous if template is None else self.fill(template)

    def object_input(self, template: Any) -> dict[str, Any]:
        return as_object(self.scope.previous) if template is None else self.fill_as("input", template, dict)


def as_object(value: Any) -> dict[str, Any]:
    if value is None:
        return {}
    return value if isinstance(value, dict) else {"input": value}


class NodeFailed(Exception):
    """A node's failure, raised through the nodes that contain it."""

    def __init__(self, failure: Failure, undo: list[str]) -> None:
        """`undo` holds the keys of the records that make up the failure."""
        super().__init__(failure.message)
        self.failure = failure
        self.undo = undo
