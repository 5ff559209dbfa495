"""Time series of recent activity, for sparklines."""

import time
from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from kernova_client.protocol.events import Event
from kernovad.tui.text import MUTED

BUCKET_S = 10
_KEPT = 400
_BARS = " ▁▂▃▄▅▆▇█"

Series = Sequence[float | None]
"""Oldest first. None marks a period with no data."""


class Activity:
    def __init__(self) -> None:
        self._ended = Counter[int]()
        self._depth: dict[int, int] = {}
        self._known_from = 0

    def recount(self, newest_first: Sequence[Event], *, whole: bool) -> None:
        """Rebuild the counts from the log's latest events. `whole` says that there are no earlier ones."""
        self._ended.clear()
        self._known_from = 0 if whole else _bucket(newest_first[-1].timestamp.timestamp())
        for event in newest_first:
            self.count_event(event)

    def count_event(self, event: Event) -> None:
        if ends_run(event):
            self._ended[_bucket(event.timestamp.timestamp())] += 1

    def sample(self, depth: int) -> None:
        now = _bucket(time.time())
        self._depth[now] = max(self._depth.get(now, 0), depth)
        for series in (self._depth, self._ended):
            for old in [bucket for bucket in series if bucket < now - _KEPT]:
                del series[old]

    def throughput(self, length: int) -> Series:
        return [self._ended[bucket] if bucket >= self._known_from else None for bucket in _last(length)]

    def depth(self, length: int) -> Series:
        return [self._depth.get(bucket) for bucket in _last(length)]


def ends_run(event: Event) -> bool:
    """Whether an event is a run's end. The type differs for each kind of run, but the data has one shape."""
    ended = event.type.endswith((".completed", ".failed", ".cancelled"))
    return (
        ended and bool(event.run_id) and isinstance(event.data, dict) and {"kind", "usage"} <= set(event.data)
    )


def sparkline(series: Series, height: int, colour: str) -> list[Text]:
    """The rows of a bar chart, top row first. Any value above zero is visible, however small."""
    peak = max((value or 0 for value in series), default=0)
    rows = [Text() for _ in range(height)]
    for value in series:
        eighths = max(round(value / peak * height * 8), 1) if value else 0
        for level, row in enumerate(rows):
            if eighths or level:
                row.append(_BARS[max(min(eighths - level * 8, 8), 0)], colour)
            else:
                row.append("." if value is None else "_", MUTED)
    return rows[::-1]


def _bucket(seconds: float) -> int:
    return int(seconds // BUCKET_S)


def _last(length: int) -> range:
    now = _bucket(time.time())
    return range(now - length + 1, now + 1)
