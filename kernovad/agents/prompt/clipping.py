"""Fitting messages into a model's context. When old ones must give way, half of the room is freed at once."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec
from msgspec import structs

from kernova_client.protocol.messages import Message, ToolCall
from kernovad.agents.prompt.rendering import Rendered, without_reasoning
from kernovad.memory import tokens
from kernovad.store import dump

Cuts = dict[int, int]
"""The most tokens for the message at each position."""

# Results that were cut shorter would leave the model to answer blind, and nobody would know.
_MIN_TOKENS = 24


def size(messages: Iterable[Message]) -> int:
    return sum(map(tokens.of_message, messages))


def apply(messages: Sequence[Message], cuts: Mapping[int, int]) -> list[Message]:
    return [_cut(message, cuts[at]) if at in cuts else message for at, message in enumerate(messages)]


def fit(
    rendered: Rendered, cuts: Cuts, room: int, render_after: Callable[[int], Rendered]
) -> tuple[Rendered, Cuts]:
    """Cut the latest call and its results if that is enough, since it changes nothing that has been sent.

    Otherwise also cut the run's earlier results, and drop the oldest history by way of `render_after`, which is
    given the id of the last entry to leave out. What a user has just said is never cut.
    """
    earlier, latest = _cuttable_own(rendered)
    messages = rendered.messages
    spare = room - size(messages[rendered.own_start :]) + size(messages[at] for at in earlier + latest)
    latest_cuts = _cut_longest(messages, latest, spare * 3 // 4)
    if any(max_tokens < _MIN_TOKENS for max_tokens in latest_cuts.values()):
        latest_cuts = {}
    shown = apply(messages, cuts | latest_cuts)
    if size(shown) <= room:
        return rendered, cuts | latest_cuts

    half = max(spare - size(shown[at] for at in latest), 0) // 2
    own_cuts = _with_minimum(_cut_longest(messages, earlier, half * 3 // 4 if rendered.own_start else half))
    shown = apply(messages, own_cuts)
    history_room = max(half - size(shown[at] for at in earlier), 0)

    if dropped_through := _dropped_through(rendered, history_room):
        rendered = render_after(dropped_through)
    shift = len(rendered.messages) - len(messages)
    history_cuts = _with_minimum(_cut_longest(rendered.messages, range(rendered.own_start), history_room))
    return rendered, history_cuts | {
        at + shift: max_tokens for at, max_tokens in (own_cuts | latest_cuts).items()
    }


def _cuttable_own(rendered: Rendered) -> tuple[list[int], list[int]]:
    """The positions of the run's replies and results: those before its latest reply, and the rest."""
    own = [
        (at, entry)
        for at, entry in enumerate(rendered.entries)
        if at >= rendered.own_start
        and entry
        and (entry.is_inserted or entry.message.role in ("assistant", "tool"))
    ]
    last_reply = max((at for at, entry in own if entry.message.role == "assistant"), default=0)
    return [at for at, _ in own if at < last_reply], [at for at, _ in own if at >= last_reply]


def _dropped_through(rendered: Rendered, room: int) -> int:
    """The id of the last entry to drop so that the rest fit, if possible from the start of a turn. 0 for none."""
    sizes: dict[int, int] = {}
    roles: dict[int, str] = {}
    for entry, message in zip(rendered.entries[: rendered.own_start], rendered.messages, strict=False):
        if entry:
            # One huge message must not push out all the others, so it counts as what it will be cut to.
            counted = min(tokens.of_message(message), max(room // 3, _MIN_TOKENS))
            sizes[entry.id], roles[entry.id] = sizes.get(entry.id, 0) + counted, entry.message.role
    left = sum(sizes.values())
    if left <= room:
        return 0
    starts: dict[str, int] = {}
    for id, counted in sizes.items():
        if left <= room:
            starts.setdefault(roles[id], id)
        left -= counted
    return (starts.get("user") or starts.get("assistant") or max(sizes) + 1) - 1


def _cut_longest(messages: Sequence[Message], positions: Iterable[int], room: int) -> Cuts:
    return _shares({at: tokens.of_message(messages[at]) for at in positions}, room)


def _shares(size_at: Mapping[int, int], room: int) -> Cuts:
    """Cut the longest of these to one length, the greatest at which all of them fit."""
    sizes = sorted(((size, at) for at, size in size_at.items()), reverse=True)
    while sizes and sizes[-1][0] * len(sizes) <= room:
        room -= sizes.pop()[0]
    return {at: room // len(sizes) for _, at in sizes}


def _with_minimum(cuts: Cuts) -> Cuts:
    return {at: max(max_tokens, _MIN_TOKENS) for at, max_tokens in cuts.items()}


def _cut(message: Message, max_tokens: int) -> Message:
    parts = len(message.tool_calls) + bool(message.content)
    share = max(max_tokens // max(parts, 1), _MIN_TOKENS)
    clip = {"tool": _cut_result, "user": tokens.clip_middle}.get(message.role, tokens.clip)
    content = clip(message.content, share)
    calls = [_cut_call(call, share) for call in message.tool_calls]
    if (content, calls) == (message.content, message.tool_calls):
        return message
    # A signature covers the reply as the model wrote it.
    return without_reasoning(structs.replace(message, content=content, tool_calls=calls))


def _cut_result(text: str, max_tokens: int) -> str:
    """Each long field of an object keeps its own start and end, as a command's two streams must."""
    if tokens.count(text) <= max_tokens:
        return text
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        fields = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        parts = [f"{dump(name)}:{bytes(value).decode()}" for name, value in fields.items()]
        shares = _shares(dict(enumerate(map(tokens.count, parts))), max_tokens - len(parts) - 2)
        if shares and min(shares.values()) >= 2 * _MIN_TOKENS:
            kept = (tokens.clip_middle(part, shares.get(at, max_tokens)) for at, part in enumerate(parts))
            return "{" + ",".join(kept) + "}"
    return tokens.clip_middle(text, max_tokens)


def _cut_call(call: ToolCall, max_tokens: int) -> ToolCall:
    """The arguments must stay a JSON object. Quoting them can double their size."""
    if tokens.count(call.arguments) <= max_tokens:
        return call
    return structs.replace(call, arguments=dump({"truncated": tokens.clip(call.arguments, max_tokens // 2)}))
