"""What the model is shown: what never changes first, so that providers can cache it, and all within its context."""

from collections.abc import Callable, Sequence

from msgspec import structs

from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import ContextTooLong
from kernovad.agents.loop_state import RunSnapshot
from kernovad.memory import Memory, tokens
from kernovad.memory.constitution import ConstitutionFile
from kernovad.models import ModelRequest, Models
from kernovad.models.media import inline_text
from kernovad.store import Reader, dump
from kernovad.threads.history import History
from kernovad.threads.window import Windows, whole_exchanges

Section = Callable[[Sequence[str]], str]

# Tokens are only estimated, so this much of the context is used.
_SAFE_SHARE = 0.9
_REPLY_TOKENS = 4096
# The estimate may be this much too high, so only a request that is still further over is refused unsent.
_OVERESTIMATE = 1.5
# Results that were cut shorter would leave the model to answer blind, and nobody would know.
_MIN_RESULT_TOKENS = 16


class Prompts:
    def __init__(
        self,
        db: Reader,
        models: Models,
        memory: Memory,
        windows: Windows,
        history: History,
        constitution: ConstitutionFile,
        sections: Sequence[Section],
    ) -> None:
        self._db = db
        self._models = models
        self._memory = memory
        self._windows = windows
        self._threads = history
        self._constitution = constitution
        self._sections = sections

    async def recall(self, owner: str, goal: str, thread: int | None) -> list[str]:
        """Wait for the thread's summary if one is being written, and find the memories relevant to the goal."""
        if thread is not None:
            await self._windows.wait_for_summary(thread)
        return await self._memory.relevant(owner, goal)

    def complete(
        self, request: ModelRequest, owner: str, snapshot: RunSnapshot, live_context: str
    ) -> ModelRequest:
        """Put before a run's own messages the system prompt, the thread and the memories, as room allows."""
        names = [tool.name for tool in request.tools]
        parts = [
            self._constitution.text(),
            request.instructions,
            *(section(names) for section in self._sections),
        ]
        stable = _system("\n\n".join(filter(None, parts)))

        context = self._models.context_size(request.model)
        room = int(context * _SAFE_SHARE) - min(
            request.max_tokens or min(_REPLY_TOKENS, context // 4), context // 2
        )
        room -= _size(stable) + tokens.count(dump([request.tools, request.response_schema]))
        own = _squeezed(inline_text(self._db, owner, request.messages), room, ("tool",), _MIN_RESULT_TOKENS)
        room -= _size(own)

        recalled = _system(self._memory.for_prompt(snapshot.memories, room // 4)) if snapshot.memories else []
        recalled += _system(live_context and tokens.clip(live_context, max(room // 4, 0)))
        room -= _size(recalled)
        history = self._history(owner, snapshot, room)
        return structs.replace(request, messages=[*stable, *history, *recalled, *own])

    def require_fit(self, request: ModelRequest) -> None:
        """Servers of one's own, whose size the user gives, may drop what does not fit without a word."""
        limit = self._models.declared_context_size(request.model)
        if limit is None or (size := _size(request.messages)) <= limit * _OVERESTIMATE:
            return
        system = _size([message for message in request.messages if message.role == "system"])
        raise ContextTooLong(
            f"The request is too long for {request.model}, whose context is given as {limit:,} tokens. The "
            f"instructions, with the constitution, have about {system:,}, and the goal, with what followed it, "
            f"{size - system:,}. Shorten them, ingest long text as a document, or choose a larger `model`."
        )

    def _history(self, owner: str, snapshot: RunSnapshot, room: int) -> list[Message]:
        if snapshot.thread is None or not (snapshot.history_through or snapshot.unfinished_turns):
            return []
        context = self._threads.context(
            self._db, snapshot.thread, snapshot.unfinished_turns, snapshot.history_through
        )
        context.messages = inline_text(self._db, owner, context.messages)
        summary = _system(context.summary and f"Summary of the conversation so far:\n{context.summary}")
        summary = _latest(_squeezed(summary, room // 2, ("system",)), room)
        room -= _size(summary)
        if _size(context.messages) <= room:
            return summary + context.messages
        # One huge message must not push out all the others.
        clipped = [_clipped(message, room // 3) for message in context.messages]
        return summary + whole_exchanges(_latest(clipped, room))


def _system(text: str | None) -> list[Message]:
    return [Message("system", text)] if text else []


def _size(messages: Sequence[Message]) -> int:
    return sum(map(tokens.of_message, messages))


def _clipped(message: Message, most: int) -> Message:
    return structs.replace(message, content=tokens.clip(message.content, max(most, 0)))


def _latest(messages: list[Message], room: int) -> list[Message]:
    for count, message in enumerate(reversed(messages)):
        room -= tokens.of_message(message)
        if room < 0:
            return messages[len(messages) - count :]
    return messages


def _squeezed(
    messages: list[Message], room: int, roles: Sequence[str], least: int | None = None
) -> list[Message]:
    """Cut the longest messages of these roles to one length, the greatest at which all fit.

    If that is under `least`, cut none, and leave it to the provider to take them or to refuse.
    """
    excess = _size(messages) - room
    if excess <= 0:
        return messages
    sizes = sorted(tokens.count(message.content) for message in messages if message.role in roles)
    left = sum(sizes) - excess
    while sizes and sizes[0] * len(sizes) <= left:
        left -= sizes.pop(0)
    most = left // max(len(sizes), 1)
    if least is not None and most < least:
        return messages
    return [_clipped(message, most) if message.role in roles else message for message in messages]
