"""From a thread's entries to a model's messages. The same entries must always give the same text."""

import functools
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from kernova_client.protocol.messages import Message
from kernovad import clock, timezones
from kernovad.agents.review.schemas import instruction
from kernovad.memory import Memory
from kernovad.models.media import inline_text, takes
from kernovad.store import Reader, dump
from kernovad.threads.entries import Entry, TurnContext

_NO_OPENING = "Any earlier messages are left out."
_NO_PROCESSES = "No background process is running now."
_INSTRUCTIONS = "Instructions for the request that follows, and for no later one"
_MAX_REPEATED_CHARS = 400


class Rendered(Struct):
    messages: list[Message] = []
    entries: list[Entry | None] = []
    """For each message, the entry that it is or that it introduces."""
    own_start: int = 0
    """The position at which the history ends, and the run's own messages begin."""

    def add(self, message: Message, entry: Entry | None = None) -> None:
        self.messages.append(message)
        self.entries.append(entry)


def render(
    db: Reader,
    memory: Memory,
    owner: str,
    model: str,
    summary: str | None,
    history: list[Entry],
    own: list[Entry],
) -> Rendered:
    rendered, contexts = Rendered(), _ContextWriter(memory)

    def add(entry: Entry) -> None:
        message = entry.message
        if entry.context and (text := "\n".join(contexts.lines(entry.context))):
            rendered.add(_note(text), entry)
        if message.attachments:
            (message,) = inline_text(db, owner, [message], lambda file: takes(model, file))
        if message.role == "system":
            message = _note(f"A system message:\n{message.content}")
        elif message.role == "assistant":
            # Strict servers refuse an empty reply, which a thread from an earlier release may hold.
            if not (message.tool_calls or message.content.strip()):
                return
            if not rendered.messages:
                rendered.add(_note(_NO_OPENING))
        rendered.add(message, entry)

    if summary:
        rendered.add(_note(f"Summary of the conversation so far:\n{summary}"))
    for entry in history:
        add(entry)
    rendered.own_start = len(rendered.messages)
    for entry in own:
        add(entry)
    return rendered


def joined(messages: Sequence[Message]) -> list[Message]:
    """One system message, first, and then turns that alternate, as many servers' chat templates require."""
    result: list[Message] = []
    for message in messages:
        last = result[-1] if result else None
        if message.role == "system" and last and last.role != "system":
            message = _note(f"A system message:\n{message.content}")
        if (
            last
            and last.role == message.role != "tool"
            and not (last.tool_calls or last.extra or message.extra)
        ):
            content = "\n\n".join(filter(None, [last.content, message.content]))
            result[-1] = structs.replace(
                message, content=content, attachments=last.attachments + message.attachments
            )
        else:
            result.append(message)
    return result


def without_reasoning(message: Message) -> Message:
    if not has_reasoning(message):
        return message
    calls = [structs.replace(call, extra={}) for call in message.tool_calls]
    return structs.replace(message, extra={}, tool_calls=calls)


def has_reasoning(message: Message) -> bool:
    return message.role == "assistant" and bool(
        message.extra or any(call.extra for call in message.tool_calls)
    )


def _note(text: str) -> Message:
    return Message("user", f"<context>\n{text}\n</context>")


@functools.lru_cache(maxsize=1024)
def _time_line(minute: int, timezone: str) -> str:
    now = clock.moment(minute * 60_000).astimezone(timezones.zone(timezone))
    return f"Now: {now:%A} {now.isoformat(' ', 'minutes')} ({timezone})"


class _ContextWriter:
    """Writes the context of each turn in a window, in order, and leaves out what an earlier turn has shown."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._last = TurnContext()
        self._memories: set[str] = set()
        self._instructions = ""

    def lines(self, context: TurnContext) -> Iterator[str]:
        if context.time:
            yield _time_line(context.time // 60_000, context.timezone)
        if context.sender:
            yield f"From: {dump(context.sender)}, on the channel {dump(context.channel)}"

        pinned_before = self._last.pinned
        if unpinned := [each for each in pinned_before if each not in context.pinned]:
            yield f"These memories are no longer pinned: {', '.join(unpinned)}"
        newly_pinned = [each for each in context.pinned if each not in pinned_before]
        if new := [each for each in context.memories if each not in self._memories or each in newly_pinned]:
            self._memories.update(new)
            zone = timezones.zone(context.timezone)
            yield self._memory.for_prompt(new, context.pinned, context.memory_tokens, zone, context.time)

        if context.processes != self._last.processes:
            yield context.processes or _NO_PROCESSES
        self._last = context

        if not context.instructions and context.output is None:
            return
        parts = [context.instructions, None if context.output is None else instruction(context.output)]
        if text := "\n\n".join(filter(None, parts)):
            is_repeat = text == self._instructions and len(text) > _MAX_REPEATED_CHARS
            yield (
                f"{_INSTRUCTIONS}: the same as were last given." if is_repeat else f"{_INSTRUCTIONS}:\n{text}"
            )
            self._instructions = text
