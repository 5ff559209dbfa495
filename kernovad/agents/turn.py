"""What the agent loop hands to its steps."""

from typing import Any

from msgspec import Struct

from kernova_client.protocol.base import Value
from kernovad.engine import Step
from kernovad.kinds.ask import Answer, AskInput
from kernovad.models import ModelReply


class Standard(Value):
    """What reflection holds an answer to."""

    threshold: float
    max_attempts: int


class Briefing(Value, kw_only=True, omit_defaults=True):
    """All that can change between runs, fixed once for this one."""

    model: str
    toolset: str
    max_model_calls: int
    thread: int | None = None
    history_through: int = 0
    memories: list[str] = []
    """The ids of the entries that bear on the goal."""
    reflection: Standard | None = None
    custom: bool = False


class Exchange(Struct, frozen=True):
    """The keys of a model's reply and of its calls' results; or why its answer was sent back."""

    reply: str
    results: list[str]
    objection: str | None = None


class Heard(Value):
    """A message that was sent while the run was busy, and the run that it had started."""

    run_id: str
    text: str


class Turn(Struct, frozen=True):
    ask: AskInput
    briefing: Briefing
    exchanges: list[Exchange]
    request: Any = None
    """A request that middleware put in place of the turn's own."""
    heard: dict[int, list[Heard]] = {}
    """By the number of the model call that first saw them."""


QUEUE = Step("thread.queue", AskInput, bool, in_order=True)
BRIEF = Step("agent.brief", AskInput, Briefing)
THINK = Step("model.call", Turn, ModelReply)
HEAR = Step("thread.hear", AskInput, list[Heard])
TELL = Step("thread.tell", Exchange, bool)
EXECUTE = Step("agent.execute", Turn, Answer)
