"""`agent.thinking.*`: what models are writing, as events that are never stored."""

import contextlib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from kernova_client.protocol.events import Event
from kernovad import clock

_FAMILY = "agent.thinking."
_UNSTORED = 0
"""The `seq` of an event that has no place in the log."""


class _Listener(NamedTuple):
    pattern: str
    owner: str | None
    hear: Callable[[Event], None]


class Draft:
    """One model call, as it is written."""

    def __init__(self, publish: Callable[[str, dict[str, str]], None]) -> None:
        self._publish = publish
        self._pieces: dict[str, list[str]] = {"reasoning": [], "answer": []}

    def reason(self, text: str) -> None:
        self._add("reasoning", text)

    def answer(self, text: str) -> None:
        self._add("answer", text)

    def whole(self) -> dict[str, str]:
        return {kind: "".join(pieces) for kind, pieces in self._pieces.items()}

    def _add(self, kind: str, text: str) -> None:
        self._pieces[kind].append(text)
        self._publish("chunk", {"kind": kind, "text": text})


class Thinking:
    def __init__(self) -> None:
        self._listeners: list[_Listener] = []

    @contextlib.contextmanager
    def listening(self, pattern: str, owner: str | None, hear: Callable[[Event], None]) -> Iterator[None]:
        """Only a pattern that names the family hears it, because a listener makes every model call stream."""
        if not pattern.startswith(_FAMILY):
            yield
            return
        listener = _Listener(pattern, owner, hear)
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def is_heard(self, owner: str) -> bool:
        return any(listener.owner in (None, owner) for listener in self._listeners)

    @contextlib.contextmanager
    def drafting(self, run_id: str, owner: str, agent: str, step: str) -> Iterator[Draft]:
        def publish(stage: str, data: dict[str, str]) -> None:
            type, about = _FAMILY + stage, {"agent": agent, "step": step, **data}
            for listener in self._listeners:
                if listener.owner in (None, owner) and fnmatchcase(type, listener.pattern):
                    listener.hear(
                        Event(_UNSTORED, type, clock.moment(clock.now()), about, run_id, owner, None)
                    )

        draft = Draft(publish)
        publish("start", {})
        try:
            yield draft
        finally:
            publish("complete", draft.whole())
