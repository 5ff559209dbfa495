"""Drafts: the replies that models are writing at this moment. They are never stored."""

import contextlib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from kernova_client.protocol.events import Event
from kernovad import clock
from kernovad.engine import Run

_THINKING = "agent.thinking."
_UNSTORED = 0
"""The `seq` of an event that has no place in the log."""


class Draft:
    """One attempt at a model call, as it is written."""

    def __init__(
        self, run: Run, step: str, text_id: int | None, on_first_text: Callable[["Draft"], None]
    ) -> None:
        self._on_first_text = on_first_text
        self.run = run
        self.step = step
        self.text_id = text_id
        """Its row of `feed_texts`, once it has one. None if middleware or a review may yet change its text."""
        self.answer: list[str] = []
        self.reasoning: list[str] = []
        self.is_open = True
        """Until the step's outcome has been committed, or the attempt is given up."""
        self.listeners: list[Callable[[str, str], object]] = []
        """Each is called with the kind of a new piece and its text, and with no text when the draft closes."""

    def write_answer(self, text: str) -> None:
        if text:
            self.answer.append(text)
            if len(self.answer) == 1:
                self._on_first_text(self)
            self._notify("answer", text)

    def write_reasoning(self, text: str) -> None:
        self.reasoning.append(text)
        self._notify("reasoning", text)

    def close(self) -> None:
        self.is_open = False
        self._notify("answer", "")

    def _notify(self, kind: str, text: str) -> None:
        for listener in self.listeners:
            listener(kind, text)


class _Subscriber(NamedTuple):
    pattern: str
    owner: str | None
    send: Callable[[Event], None]


class LiveThinking:
    """`agent.thinking.*`: a view of every draft, as events for subscribers."""

    def __init__(self) -> None:
        self._subscribers: list[_Subscriber] = []

    @contextlib.contextmanager
    def subscribed(self, pattern: str, owner: str | None, send: Callable[[Event], None]) -> Iterator[None]:
        """Only a pattern that names the family gets it, because a subscriber makes every model call stream."""
        if not pattern.startswith(_THINKING):
            yield
            return
        subscriber = _Subscriber(pattern, owner, send)
        self._subscribers.append(subscriber)
        try:
            yield
        finally:
            self._subscribers.remove(subscriber)

    def has_subscriber(self, owner: str) -> bool:
        return any(subscriber.owner in (None, owner) for subscriber in self._subscribers)

    @contextlib.contextmanager
    def showing(self, draft: Draft) -> Iterator[None]:
        def publish(stage: str, **data: str) -> None:
            run, type = draft.run, _THINKING + stage
            about = {"agent": run.name, "step": draft.step, **data}
            for subscriber in self._subscribers:
                if subscriber.owner in (None, run.owner) and fnmatchcase(type, subscriber.pattern):
                    subscriber.send(
                        Event(_UNSTORED, type, clock.moment(clock.now()), about, run.id, run.owner, None)
                    )

        draft.listeners.append(lambda kind, text: publish("chunk", kind=kind, text=text) if text else None)
        publish("start")
        try:
            yield
        finally:
            publish("complete", reasoning="".join(draft.reasoning), answer="".join(draft.answer))
