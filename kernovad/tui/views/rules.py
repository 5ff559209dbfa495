"""Schedules, triggers and watchers, each with its latest firings."""

from collections.abc import Hashable, Iterator
from typing import Any

from rich.text import Text
from textual.binding import Binding

from kernova_client.protocol.base import Page
from kernova_client.protocol.rules import Firing
from kernova_client.protocol.schedules import Schedule
from kernova_client.protocol.triggers import Trigger
from kernova_client.protocol.watchers import Watcher
from kernovad.tui import text
from kernovad.tui.dialogs import Confirm
from kernovad.tui.listing import Listing
from kernovad.tui.pager import PAGE
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line
from kernovad.tui.view import Open

AnyRule = Schedule | Trigger | Watcher

_KINDS = ("schedules", "triggers", "watchers")


class Rules(Listing[AnyRule]):
    TITLE = "Rules"
    ABOUT = "Schedules, triggers and watchers"
    EMPTY = (
        "No schedules, triggers or watchers.",
        "They start runs by the clock, on events, or when files change.",
        "Define them with app.schedule(), app.trigger() and app.watch().",
    )
    FACETS = (None, *_KINDS)
    ROW_ACTIONS = ("pause", "resume", "fire", "remove", "run")
    BINDINGS = [
        Binding("enter", "open", "open", show=False, tooltip="Open the selected row"),
        Binding("p", "pause", "pause", tooltip="Pause the schedule"),
        Binding("u", "resume", "resume", tooltip="Resume the schedule"),
        Binding("x", "fire", "fire", tooltip="Fire the schedule now"),
        Binding("d", "remove", "remove", tooltip="Remove the rule"),
        Binding("s", "run", "steps", show=False, tooltip="Show the steps of the rule's last run"),
    ]

    def __init__(self, session: Session) -> None:
        columns = [
            Column[AnyRule]("Kind", _kind, 8, style=MUTED),
            Column[AnyRule]("Name", lambda rule: rule.name, style="blue"),
            Column[AnyRule]("When", _when),
            Column[AnyRule]("Next", _next, 7),
            Column[AnyRule]("Last", lambda rule: _outcome(rule.last) if rule.last else "", 11),
            Column[AnyRule](
                "Ago", lambda rule: rule.last and text.age(rule.last.time), 4, right=True, style=MUTED
            ),
        ]
        super().__init__(session, columns)

    def tick(self) -> None:
        # Poll, since some changes to a definition send no event.
        self.mark_stale()

    async def fetch(self, cursor: str | None) -> Page[AnyRule]:
        """Page through the three lists as one. A cursor holds a list's name and that list's own cursor."""
        kinds = [self.facet] if self.facet else list(_KINDS)
        first, _, within = (cursor or f"{kinds[0]}:").partition(":")
        rules: list[AnyRule] = []
        for kind in kinds[kinds.index(first) :]:
            page = await getattr(self.kernel, kind).list(limit=PAGE, cursor=within or None)
            rules, within = rules + page.items, ""
            if page.next_cursor:
                return Page(rules, f"{kind}:{page.next_cursor}")
        return Page(rules)

    def key(self, row: AnyRule) -> Hashable:
        return _kind(row), row.app, row.name

    def heading(self, row: AnyRule) -> str:
        return f"{_kind(row)} {row.name}"

    def describe(self, row: AnyRule, firings: list[Firing] | None = None) -> Iterator[Line]:
        about: dict[str, object] = {"About": row.description, "Starts": _target(row)}
        if isinstance(row, Schedule):
            about["Next"] = row.next_at and text.joined(text.local(row.next_at), row.cron, row.timezone)
            about["Backoff"] = row.backoff_until and f"until {text.local(row.backoff_until)}"
        elif isinstance(row, Trigger):
            about["On"] = text.joined(row.event, text.cell(row.filter))
            about["Cooldown"] = text.duration(row.cooldown_ms / 1000) if row.cooldown_ms else None
        else:
            about["Files"] = f"{row.folder}/{row.pattern}"
        about |= {"Sends to": row.deliver_to, "App": row.app}
        yield from text.fields(about)
        for firing in firings or ():
            missed = firing.missed and f"{firing.missed} missed"
            line = text.joined(
                _outcome(firing), missed or None, firing.error.message if firing.error else None
            )
            yield Line(line, label=Text(f"{text.local(firing.time)}  ", MUTED))

    async def describe_fully(self, row: AnyRule) -> Iterator[Line]:
        history = await self._proxy(row).history(name=row.name, app=row.app, limit=50)
        return self.describe(row, history.items)

    def allows(self, action: str, row: AnyRule) -> bool:
        if action in ("pause", "resume", "fire"):
            return isinstance(row, Schedule) and action != ("pause" if row.paused else "resume")
        return action != "run" or bool(row.last and row.last.run_id)

    def action_pause(self) -> None:
        row = self.row
        self.act(lambda: self.kernel.schedules.pause(row.name, app=row.app), lambda _: f"Paused {row.name}.")

    def action_resume(self) -> None:
        row = self.row
        self.act(
            lambda: self.kernel.schedules.resume(row.name, app=row.app), lambda _: f"Resumed {row.name}."
        )

    def action_fire(self) -> None:
        row = self.row
        self.open_dialog(
            Confirm(f"Fire {row.name} now?", _target(row).plain),
            lambda _yes: self.act(
                lambda: self.kernel.schedules.fire(row.name, app=row.app),
                lambda firing: f"{row.name}: {firing.outcome}.",
            ),
        )

    def action_remove(self) -> None:
        row = self.row
        self.confirm(
            f"Remove this {_kind(row)}?",
            f"{row.name}, of the app {row.app}",
            lambda: self._proxy(row).remove(row.name, app=row.app),
            f"Removed {row.name}.",
        )

    def action_run(self) -> None:
        if self.row.last and self.row.last.run_id:
            self.post_message(Open("steps", self.row.last.run_id))

    def _proxy(self, rule: AnyRule) -> Any:
        return getattr(self.kernel, f"{_kind(rule)}s")


def _kind(rule: AnyRule) -> str:
    return type(rule).__name__.lower()


def _when(rule: AnyRule) -> str:
    if isinstance(rule, Schedule):
        return rule.cron or f"once, after {text.duration((rule.delay_ms or 0) / 1000)}"
    return rule.event if isinstance(rule, Trigger) else rule.pattern


def _next(rule: AnyRule) -> Text | str:
    if not isinstance(rule, Schedule):
        return ""
    if rule.paused:
        return Text("paused", "yellow")
    return f"in {text.age(rule.next_at)}" if rule.next_at else ""


def _outcome(firing: Firing) -> Text:
    return text.status(firing.status or firing.outcome)


def _target(rule: AnyRule) -> Text:
    given = rule.target.input if isinstance(rule.target.input, dict) else {}
    name = given.get("agent") or given.get("workflow") or given.get("handler") or ""
    return text.joined(f"{rule.target.kind} {name}", given.get("goal"))
