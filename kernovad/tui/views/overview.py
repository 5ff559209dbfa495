"""The daemon at a glance: its health, three sparklines, and the latest runs."""

from collections import Counter
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta

from msgspec import structs
from rich.table import Table as Grid
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Static

from kernova_client.protocol.base import Page
from kernova_client.protocol.daemon import Status
from kernova_client.protocol.runs import Run, Usage
from kernovad.tui import text
from kernovad.tui.activity import BUCKET_S, Series, sparkline
from kernovad.tui.session import Session
from kernovad.tui.text import MUTED
from kernovad.tui.views import runs

_DAYS = 31


class Chart(Widget):
    def __init__(self, title: str, colour: str, series: Callable[[int], Series]) -> None:
        super().__init__(classes="box")
        self.border_title = title
        self.headline = Text()
        self._colour = colour
        self._series = series

    def render(self) -> Text:
        bars = sparkline(self._series(self.size.width), max(self.size.height - 1, 1), self._colour)
        return Text("\n", no_wrap=True, overflow="ellipsis").join([self.headline, *bars])


class Overview(runs.RunListing):
    TITLE = "Overview"
    ABOUT = "Health, model, queue depth, throughput and spend"
    EMPTY = ("No runs yet.", "Press 2 to ask an agent something, or ? for the keys.")
    FACETS = (None,)

    def __init__(self, session: Session) -> None:
        super().__init__(session, runs.COLUMNS)
        self._daemon = Static(id="daemon", classes="box")
        self._daemon.border_title = "Daemon"
        self._queue = Chart("Queue depth", "yellow", session.activity.depth)
        self._throughput = Chart("Throughput", "green", session.activity.throughput)
        self._spend = Chart("Spend", "magenta", self._daily)
        self._days: dict[date, Usage] = {}
        session.on_status.append(self._report)

    def compose(self) -> ComposeResult:
        yield self._daemon
        yield Horizontal(self._queue, self._throughput, self._spend)
        yield from super().compose()

    async def fetch(self, cursor: str | None) -> Page[Run]:
        return Page((await self.kernel.runs.list(limit=50)).items)

    async def load(self) -> None:
        await super().load()
        await self._read_spend()
        self._report()

    def caption(self) -> str:
        return "Latest runs"

    def has_action(self, action: str) -> bool:
        return action not in ("zoom", "copy") and super().has_action(action)

    async def _read_spend(self) -> None:
        """Fetch the whole month the first time, and after that only the days that can still change."""
        today = datetime.now(UTC).date()
        since = max(self._days, default=today - timedelta(days=_DAYS))
        totals: dict[date, Counter[str]] = {today: Counter()}
        cursor = None
        while True:
            page = await self.kernel.spend.list(since=since, limit=1000, cursor=cursor)
            for entry in page.items:
                totals.setdefault(entry.day, Counter()).update(structs.asdict(entry.usage))
            if (cursor := page.next_cursor) is None:
                break
        self._days |= {day: Usage(**total) for day, total in totals.items()}

    def _daily(self, width: int) -> Series:
        """Dollars; or tokens, where no model has a price."""
        today, priced = datetime.now(UTC).date(), any(usage.cost_usd for usage in self._days.values())
        days = [self._days.get(today - timedelta(days=ago), Usage()) for ago in range(min(width, _DAYS))]
        values = [usage.cost_usd if priced else usage.total_tokens for usage in reversed(days)]
        return [value for value in values for _ in range(width // len(values))]

    def _report(self) -> None:
        status = self.session.status
        if status is None or not self.display:
            return
        self._daemon.update(_about(status))
        unfinished = sum(status.runs.values())
        self._queue.headline = Text.assemble((f"{unfinished:,}", "bold"), (" unfinished", MUTED))
        last_minute = sum(each or 0 for each in self.session.activity.throughput(60 // BUCKET_S))
        self._throughput.headline = Text.assemble((f"{last_minute:,.0f}", "bold"), (" runs a minute", MUTED))
        self._spend.headline = _today(self._days.get(datetime.now(UTC).date(), Usage()))
        for chart in (self._queue, self._throughput):
            chart.border_subtitle = f"{round(chart.size.width * BUCKET_S / 60)} min"
            chart.refresh()
        self._spend.border_subtitle = f"{min(self._spend.size.width, _DAYS)} days"
        self._spend.refresh()


def _today(usage: Usage) -> Text:
    if usage.total_tokens and not usage.cost_usd:
        return Text.assemble((text.tokens(usage), "bold"), (" tokens today", MUTED))
    used = f", {text.tokens(usage)} tok" if usage.total_tokens else ""
    return Text.assemble((text.cost(usage) or "$0.00", "bold"), (f" today{used}", MUTED))


def _about(status: Status) -> Grid:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(style=MUTED, no_wrap=True)
    grid.add_column()
    uptime = text.age(datetime.now(UTC) - timedelta(milliseconds=status.uptime_ms))
    about = (f"up {uptime}", f"version {status.version}", f"process {status.pid}")
    health = text.cell(" ".join(status.problems), "red") or Text("good", "green")
    grid.add_row("Health", text.joined(health, *about, text.counted(status.clients - 1, "other client")))
    embedder = status.components.get("embedder") or {}
    memory = embedder and f"embedder {embedder['name']}, {embedder['state']}"
    grid.add_row("Model", text.joined(status.model or "none", text.cell(memory or None, MUTED)))
    counts = (
        Text.assemble(text.mark(state), f" {number:,} {state}") for state, number in status.runs.items()
    )
    grid.add_row("Runs", Text("   ").join(counts))
    return grid
