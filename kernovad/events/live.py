"""The text that models are writing at this moment."""

import contextlib
from collections.abc import Callable, Iterator

from kernova_client.protocol.intents import Token

Listener = Callable[[Token], None]


class LiveText:
    def __init__(self) -> None:
        self._listeners: dict[str, list[Listener]] = {}
        self._drafts: dict[str, list[Token]] = {}

    @contextlib.contextmanager
    def writing(self, run_id: str, step: str) -> Iterator[Callable[[str], None]]:
        """Give a function that publishes the tokens of one model call."""
        draft = self._drafts[run_id] = []

        def write(text: str) -> None:
            offset = draft[-1].offset + len(draft[-1].token) if draft else 0
            draft.append(Token(run_id, text, step, offset))
            for listener in self._listeners.get(run_id, ()):
                listener(draft[-1])

        try:
            yield write
        finally:
            if self._drafts.get(run_id) is draft:
                del self._drafts[run_id]

    @contextlib.contextmanager
    def listening(self, run_id: str, listener: Listener) -> Iterator[None]:
        """Hear a run's tokens, starting with those of the reply that is being written."""
        for token in self._drafts.get(run_id, ()):
            listener(token)
        listeners = self._listeners.setdefault(run_id, [])
        listeners.append(listener)
        try:
            yield
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[run_id]
