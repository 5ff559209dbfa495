"""Filters for a feed's text that give each character once, even if a model call is restarted."""

import itertools
from collections.abc import Iterable

from msgspec import structs

from kernova_client.errors import StreamRestarted
from kernova_client.protocol.agent_events import AgentEvent, ErrorEvent, KillEvent, TextEvent


def split_text(event: AgentEvent) -> list[AgentEvent]:
    """One event for each piece that the model wrote."""
    if not (isinstance(event, TextEvent) and event.pieces):
        return [event]
    start = event.seq - len(event.text)
    return [
        structs.replace(
            event, seq=start + end, text=event.text[begin:end], offset=event.offset + begin, pieces=[]
        )
        for begin, end in _spans(event)
    ]


def _spans(event: TextEvent) -> Iterable[tuple[int, int]]:
    return itertools.pairwise(itertools.accumulate(event.pieces or [len(event.text)], initial=0))


class RepeatFilter:
    """Drops the text that a restarted model call repeats. The reader sees a restart only if the text differs."""

    def __init__(self) -> None:
        self._step: str | None = None
        self._passed: list[str] = []
        """The text of that step that has been passed on so far."""
        self._repeating: TextEvent | None = None
        """While a restarted call repeats that text, the last event that was dropped."""

    def filter(self, event: AgentEvent) -> list[AgentEvent]:
        if isinstance(event, TextEvent) and event.step == self._step:
            if event.offset and not self._repeating:
                self._passed.append(event.text)
                return [event]
            return self._compare(event)

        events = [event]
        # The restarted call ended sooner than the first one, unless it is the whole run that has failed.
        if (last := self._repeating) and not isinstance(event, ErrorEvent | KillEvent):
            events.insert(0, self._restart(last))
        self._repeating = None
        if isinstance(event, TextEvent):
            # A follower that resumed in the middle of a step lacks its start, and so cannot compare.
            self._step, self._passed = None if event.offset else event.step, [event.text]
        return events

    def _compare(self, event: TextEvent) -> list[AgentEvent]:
        passed = "".join(self._passed)
        self._passed, self._repeating = [passed], None
        overlap = passed[event.offset : event.offset + len(event.text)]
        if not event.text.startswith(overlap):
            return [self._restart(event)]
        if event.offset + len(event.text) < len(passed):
            self._repeating = event
            return []
        self._passed.append(new := event.text[len(overlap) :])
        return [structs.replace(event, text=new, offset=len(passed), pieces=[])] if new else []

    def _restart(self, event: TextEvent) -> TextEvent:
        self._passed = ["".join(self._passed)[: event.offset] + event.text]
        return structs.replace(event, text=self._passed[0], offset=0, pieces=[])


class TextStream:
    """For a reader that cannot retract text. Gives each event's new text, or raises `StreamRestarted`."""

    def __init__(self, run_id: str) -> None:
        self._run_id = run_id
        self._repeats = RepeatFilter()
        self._step: str | None = None

    def new_text(self, event: AgentEvent) -> list[str]:
        pieces: list[str] = []
        for each in self._repeats.filter(event):
            if not isinstance(each, TextEvent):
                continue
            if each.step == self._step and each.offset == 0:
                raise StreamRestarted(
                    "The model call was made again, so the text so far is void. The run carries on: "
                    f'get its answer with `await app.get_run("{self._run_id}").result()`.',
                    runId=self._run_id,
                )
            self._step = each.step
            pieces += [each.text[begin:end] for begin, end in _spans(each) if end]
        return pieces
