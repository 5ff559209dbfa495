"""The agent loop's state, which it passes to each of its steps."""

from typing import Any

from msgspec import Struct

from kernova_client.protocol.base import Value
from kernovad.engine import Step
from kernovad.kinds.ask import Answer, AskInput, MiddlewareRef
from kernovad.models import ModelReply
from kernovad.threads.turns import Prepared, SteeringMessage


class ReflectionConfig(Value):
    threshold: float
    max_attempts: int


class RunSnapshot(Prepared, kw_only=True, omit_defaults=True):
    """Whatever can change between runs, fixed once at the start of this one."""

    model: str
    toolset: str
    max_model_calls: int
    thread: int | None = None
    history_through: int = 0
    reflection: ReflectionConfig | None = None
    middleware: list[MiddlewareRef] = []
    """That of its agent, and of the agents above it, outermost first."""
    custom: bool = False


class Exchange(Struct, frozen=True):
    """The keys of a model's reply and of its calls' results; or why its answer was sent back."""

    reply: str
    results: list[str]
    retry_prompt: str | None = None


class LoopState(Struct, frozen=True):
    ask: AskInput
    snapshot: RunSnapshot
    exchanges: list[Exchange]
    request: Any = None
    """A model request that middleware put in place of the loop's own."""
    steering: dict[int, list[SteeringMessage]] = {}
    """By the number of the model call that first saw them."""

    @property
    def middleware(self) -> list[MiddlewareRef]:
        """Outermost first: the request's, and then the agents'."""
        own, inherited = self.ask.middleware, self.snapshot.middleware
        return [own, *inherited] if own else inherited

    @property
    def is_reviewed(self) -> bool:
        """Whether an answer may be sent back to the model."""
        return self.ask.output is not None or self.snapshot.reflection is not None

    @property
    def is_final(self) -> bool:
        """Whether a reply stands as the model wrote it, with no review or middleware to change it."""
        return not (self.is_reviewed or self.middleware)


PREPARE = Step("agent.brief", AskInput, RunSnapshot)
CALL_MODEL = Step("model.call", LoopState, ModelReply)
EXECUTE = Step("agent.execute", LoopState, Answer)
