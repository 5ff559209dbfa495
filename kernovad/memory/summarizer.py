"""Summarising with a model, for layers, threads and the journal."""

from kernova_client.errors import KernovaError
from kernova_client.protocol.messages import Message
from kernovad.engine import Effect, StepCall
from kernovad.memory import tokens
from kernovad.models import ModelRequest, Models
from kernovad.models.request import Complete
from kernovad.store import Tx

_MAX_READ = 8000
_MAX_WORDS = 300


def ready_model(models: Models, requested: str | None, app: str | None = None) -> str | None:
    """The model for background work, unless there is none or it would have to be downloaded."""
    try:
        model = models.choose(requested, app=app)
    except KernovaError:
        return None
    return None if models.needs_download(model) else model


def input_budget(models: Models, model: str) -> int:
    """The tokens of material for one call. The rest of the context is for an earlier summary and the reply."""
    return min(models.context_size(model) // 2, _MAX_READ)


def fitting(lines: list[str], room: int) -> list[str]:
    """The first of these lines that fit, and always one. None may take more than half of the room."""
    kept: list[str] = []
    left = room
    for line in lines:
        clipped = tokens.clip(line, room // 2)
        left -= tokens.count(clipped) + 1
        if left < 0 and kept:
            break
        kept.append(clipped)
    return kept


async def summarise(
    models: Models, call: StepCall, model: str, task: str, material: str, complete: Complete | None = None
) -> Effect[str]:
    """The length is asked for in words. `max_tokens` would count a model's thinking too, and cut the summary off."""
    context_size = models.context_size(model)
    words = max(min(context_size // 20, _MAX_WORDS), 1)
    messages = [Message("system", f"{task} Write at most {words} words."), Message("user", material)]
    record = await (complete or models.complete)(call, ModelRequest(model=model, messages=messages))

    def text(tx: Tx) -> str:
        # A summary goes into later prompts, so one that is far longer than was asked for must still fit there.
        return tokens.clip(record(tx).message.content.strip(), min(context_size // 6, _MAX_READ // 2))

    return text
