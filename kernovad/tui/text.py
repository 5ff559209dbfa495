"""Formats values for the dashboard. All text from the daemon passes through here, and is escaped."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from rich.text import Text

from kernova_client._terminal import plain
from kernova_client.protocol.runs import Usage

MUTED = "bright_black"

_WIDEST_CELL = 400
_MARKS = {
    ("○", MUTED): ("pending", "queued"),
    ("●", "cyan"): ("running", "started", "active"),
    ("◆", "yellow"): ("waiting", "paused", "suspended", "backoff"),
    ("✓", "green"): ("completed", "approved", "resolved", "fired"),
    ("✗", "red"): ("failed", "denied", "error", "chain_limit"),
}
_MARK_OF = {word: mark for mark, words in _MARKS.items() for word in words}


class Line(NamedTuple):
    """A line of a pane. Its body wraps with an indent, so that no text can be mistaken for a label."""

    body: str | Text = ""
    style: str = ""
    label: Text | None = None


def cell(value: object, style: str = "") -> Text:
    """Any value, shortened to one line."""
    if value is None:
        return Text()
    text = value if isinstance(value, str) else compact(value)
    return Text(" ".join(plain(text[:_WIDEST_CELL]).split()), style)


def compact(value: object) -> str:
    if not isinstance(value, Mapping):
        return msgspec.json.encode(value).decode()
    given = ((key, each) for key, each in value.items() if each is not None)
    return " ".join(f"{key}={msgspec.json.encode(each).decode()}" for key, each in given)


def mark(word: str) -> Text:
    return Text(*_MARK_OF.get(word, ("·", MUTED)))


def status(word: str) -> Text:
    sign = mark(word)
    return cell(f"{sign.plain} {word}", str(sign.style))


def joined(*parts: str | Text | None) -> Text:
    """The parts that are not empty, with a dot between them."""
    texts = (part if isinstance(part, Text) else cell(part) for part in parts if part)
    return Text.assemble((" · ", MUTED)).join(texts)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{max(seconds, 0) * 1000:.0f}ms"
    if seconds < 60:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(int(seconds), 60)
    if minutes < 60:
        return f"{minutes}m{rest:02}s"
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h{minutes:02}m" if hours < 48 else f"{hours // 24}d{hours % 24:02}h"


def took(start: datetime | None, end: datetime | None) -> str:
    return duration(((end or datetime.now(UTC)) - start).total_seconds()) if start else ""


def age(moment: datetime) -> str:
    """How far a moment is from now, either way, in one unit."""
    seconds = int(abs((datetime.now(UTC) - moment).total_seconds()))
    for unit, size in (("y", 365 * 86400), ("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{seconds // size}{unit}"
    return f"{seconds}s"


def local(moment: datetime, pattern: str = "%Y-%m-%d %H:%M:%S") -> str:
    try:
        return moment.astimezone().strftime(pattern)
    except (OverflowError, ValueError):  # A memory may be dated in the year 1, which has no local time.
        return moment.strftime(pattern)


def count(number: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if number >= size:
            return f"{number / size:.{int(number < 99.95 * size)}f}{unit}"
    return f"{number:.0f}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def tokens(usage: Usage | None) -> str:
    return count(usage.total_tokens) if usage and usage.total_tokens else ""


def cost(usage: Usage | None) -> str:
    """The cost as text. It is empty if no model was called, and never `$0.00` when the price is unknown."""
    if usage is None or not usage.model_calls:
        return ""
    if usage.unpriced_calls:
        return f"{dollars(usage.cost_usd)}+" if usage.cost_usd else "?"
    return dollars(usage.cost_usd)


def spent(usage: Usage) -> Text:
    price = "price unknown" if cost(usage) == "?" else cost(usage)
    return joined(tokens(usage) and f"{tokens(usage)} tokens", price)


def fields(values: Mapping[str, object]) -> Iterator[Line]:
    """Labelled values. Empty ones are left out."""
    given = {label: value for label, value in values.items() if value not in (None, "", [], {}, Text())}
    width = max(map(len, given), default=0) + 2
    for label, value in given.items():
        lines = [Line(value)] if isinstance(value, str | Text) else outline(value)
        for number, line in enumerate(lines):
            head = Text(("" if number else label).ljust(width), MUTED)
            yield line._replace(label=Text.assemble(head, line.label or ""))


def outline(value: object, indent: str = "", name: str = "") -> Iterator[Line]:
    """The whole of a JSON value, a line for each leaf."""
    label = Text(indent + name, "blue")
    if isinstance(value, dict | list) and value:
        if name:
            yield Line(label=label)
        members = value.items() if isinstance(value, dict) else ((None, each) for each in value)
        for key, each in members:
            title = "- " if key is None else plain(key).replace("\n", "\\n") + ": "
            yield from outline(each, indent + "  " * bool(name), title)
    elif isinstance(value, str) and value.strip():
        yield Line(value, label=label)
    else:
        yield Line(msgspec.json.encode(value).decode(), "magenta", label)


def editable(value: object) -> str:
    """JSON for a text box, with terminal control characters written as JSON escapes."""
    text = msgspec.json.format(msgspec.json.encode(value)).decode()
    return "".join(each if plain(each) == each else f"\\u{ord(each):04x}" for each in text)
