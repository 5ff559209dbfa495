"""What a source of tools implements, and what it is handed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

from msgspec import Struct

from kernova_client.errors import OutcomeUnknown
from kernova_client.protocol.tools import Tool
from kernovad.engine import Run, StepCall
from kernovad.store import Reader, Tx
from kernovad.tools.programs import ToolUse


class Scope(NamedTuple):
    """Whose tools are meant."""

    app: str
    owner: str

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.app, run.owner)


class Call(Struct, frozen=True):
    """A call that has passed every check."""

    step: StepCall
    tool: Tool
    use: ToolUse
    offered: list[Tool]
    may_redirect: Callable[[str, int], bool] | None = None
    """Whether its HTTP request may follow a redirect to this URL, with this status."""

    @property
    def run(self) -> Run:
        return self.step.run

    def offers(self, built_in: str) -> bool:
        """Whether the run has a built-in tool, and so may use its rights by way of another."""
        return any(tool.name == built_in and tool.source == "built-in" for tool in self.offered)

    async def begin(self, *, repeatable: bool) -> None:
        """Record that slow work, or a side effect, starts now. Only what is repeatable ever starts twice."""
        if self.step.begun(object) is None:
            await self.step.begin({}, idempotent=repeatable)
        elif not repeatable:
            raise OutcomeUnknown("It was interrupted before it gave a result.")


@dataclass(frozen=True)
class Commit:
    """Returned by a tool whose effect is in our own database. It commits with the step, so exactly once."""

    write: Callable[[Tx], Any]
    """Gives the tool's output."""
    is_effect: bool = True
    """False if it only records work that is already done, such as the cost of a model call."""


class ToolSource(Protocol):
    """A source only lists and calls. Arguments, policy and approval have been dealt with before `call`."""

    name: str

    def tools(self, db: Reader, scope: Scope) -> list[Tool]: ...

    def find(self, db: Reader, scope: Scope, name: str) -> Tool | None: ...

    async def call(self, call: Call, arguments: dict[str, Any]) -> Any:
        """Return a JSON value or a `Commit`, or raise a `KernovaError`. `begin` before any side effect."""
