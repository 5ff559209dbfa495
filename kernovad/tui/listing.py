"""The base of most views: a table that loads as it scrolls, and a pane with the selected row's details."""

from collections.abc import Hashable, Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import Page
from kernovad.tui.dialogs import Prompt
from kernovad.tui.pager import PAGE, Pager
from kernovad.tui.pane import Pane
from kernovad.tui.session import Refresher, Session
from kernovad.tui.table import Column, Table
from kernovad.tui.text import MUTED, Line, cell, joined
from kernovad.tui.view import View

T = TypeVar("T")


class Listing(View, Generic[T]):
    EMPTY: ClassVar[tuple[str, ...]]
    """The text for an empty table: a headline, and then how to add something."""
    FACETS: ClassVar[tuple[str | None, ...]] = (None,)
    """The values that `f` steps through."""
    SEARCH: ClassVar[str] = ""
    """The search prompt, in a view that can be searched."""
    ROW_ACTIONS: ClassVar[tuple[str, ...]] = ()
    """The actions that need a selected row."""

    BINDINGS = [
        Binding("enter", "open", "open", tooltip="Open the selected row"),
        Binding("slash", "search", "search", tooltip="Search"),
        Binding("f", "facet", "filter", tooltip="Step through the filters"),
        Binding("z", "zoom", "zoom", show=False, tooltip="Give the details the whole screen"),
        Binding("C", "copy", "copy", show=False, tooltip="Copy the details"),
    ]

    def __init__(self, session: Session, columns: Sequence[Column[T]]) -> None:
        super().__init__(session)
        self.table = Table(columns)
        self.detail = Pane()
        self.words = ""
        self.facet = self.FACETS[0]
        self._pager = Pager(self.fetch, self.key)
        self._stale = True
        self._fresh = range(0)
        self._error: str | None = None
        self._described: Hashable = None
        self._enabled_actions: list[bool] = []
        self._describer = Refresher(self._describe_fully)

    async def fetch(self, cursor: str | None) -> Page[T]:
        raise NotImplementedError

    def key(self, row: T) -> Hashable:
        raise NotImplementedError

    def heading(self, row: T) -> str:
        return str(self.key(row))

    def describe(self, row: T) -> Iterable[Line]:
        """The details that need no further call."""
        raise NotImplementedError

    async def describe_fully(self, row: T) -> Iterable[Line]:
        """The full details, including those that need further calls."""
        return self.describe(row)

    def summary(self) -> Text | str:
        """A few words for the table's lower edge."""
        return ""

    def caption(self) -> str:
        """The words on the table's upper edge."""
        return self.TITLE

    def allows(self, action: str, row: T) -> bool:
        return True

    def selection_changed(self, *, by_user: bool) -> None:
        """Called when the details pane shows another row."""

    def compose(self) -> ComposeResult:
        yield self.table
        yield self.detail

    def on_mount(self) -> None:
        self.run_worker(self._describer.run)
        self._show()

    def enter(self, item: str | None) -> None:
        self.remove_class("zoomed")
        self.table.focus()
        self.mark_stale()

    def leave_mode(self) -> bool:
        if self.has_class("zoomed"):
            self.action_zoom()
        elif self.words or self.facet != self.FACETS[0]:
            self.narrow("", self.FACETS[0])
        else:
            return False
        return True

    def mark_stale(self) -> None:
        self._stale = True
        self.refresher.request()

    def tick(self) -> None:
        self.table.refresh()

    def narrow(self, words: str, facet: str | None) -> None:
        """Reload from the top, with another query."""
        self.words, self.facet = words, facet
        self._pager, self._error = Pager(self.fetch, self.key), None
        self.table.wants_last_row = False
        self._show()
        self.mark_stale()

    def select(self, key: Hashable) -> bool:
        index = self._pager.find(key)
        if index is not None:
            self.table.action_move(index - self.table.cursor)
        return index is not None

    async def load(self) -> None:
        pager, table = self._pager, self.table
        if self._stale:
            self._stale = False
            window = table.window if pager.loaded else range(1)
            await pager.reload(window)
            self._fresh = window
            if pager is self._pager:
                self._error = None
                self._show()
                self._describer.request()
        while pager is self._pager and pager.has_more and self._needs_more():
            await pager.extend()
            self._show()
        table.wants_last_row = False

    def load_failed(self, error: KernovaError) -> None:
        self._error = error.message
        self._show()

    def on_table_moved(self) -> None:
        self._describe(by_user=True)
        # Rows out of sight are not kept up to date, so they are read again as they come into it.
        if self.table.window != self._fresh and len(self.table.rows) > PAGE and not self.table.wants_last_row:
            self._stale = True
        if self._stale or (self._pager.has_more and self._needs_more()):
            self.refresher.request()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("open", "zoom", "copy", *self.ROW_ACTIONS) and self.has_action(action):
            return self.table.selected is not None and self.allows(action, self.table.selected)
        return self.has_action(action)

    def has_action(self, action: str) -> bool:
        return {"search": bool(self.SEARCH), "facet": len(self.FACETS) > 1}.get(action, True)

    def action_open(self) -> None:
        self.action_zoom()

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        (self.detail if self.has_class("zoomed") else self.table).focus()

    def action_search(self) -> None:
        prompt = Prompt(f"Search {self.TITLE.lower()}", self.SEARCH, self.words)
        self.open_dialog(prompt, lambda words: self.narrow(words.strip(), self.facet))

    def action_facet(self) -> None:
        self.narrow(self.words, self.FACETS[(self.FACETS.index(self.facet) + 1) % len(self.FACETS)])

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(f"{self.heading(self.row)}\n{self.detail.text}")
        self.show_toast("Sent to the terminal's clipboard.")

    @property
    def selection(self) -> Hashable:
        return self._described

    @property
    def row(self) -> T:
        """The selected row. Call this only from an action that `check_action` has allowed."""
        return self.table.rows[self.table.cursor]

    def _needs_more(self) -> bool:
        return self.table.wants_last_row or self.table.window.stop + PAGE // 4 > len(self._pager.rows)

    def _show(self) -> None:
        pager, table = self._pager, self.table
        # On the first row the cursor follows what is newest. Anywhere else it stays with its row.
        found = pager.find(self.key(self.row)) if table.cursor and not table.wants_last_row else None
        # The pager changes its list in place, and the cursor must still find the row that it was on.
        table.show(pager.rows.copy(), table.cursor if found is None else found, self._empty())
        self.set_class(not pager.rows, "empty")
        if not pager.rows and self.has_class("zoomed"):
            self.action_zoom()
        self._describe(by_user=False)

    def _empty(self) -> list[Text]:
        if self._error:
            return [cell(self._error, "red")]
        if not self._pager.loaded:
            return [Text("Loading…", MUTED)]
        narrowed = self.words or self.facet != self.FACETS[0]
        headline, *advice = ("Nothing matches.", "Esc clears the filter.") if narrowed else self.EMPTY
        return [Text(headline, "bold"), Text(), *(Text(line, MUTED) for line in advice)]

    def _describe(self, *, by_user: bool) -> None:
        table, row = self.table, self.table.selected
        words = self.words and cell(f"/{self.words}", "yellow")
        table.border_title = joined(self.caption(), cell(self.facet, "yellow"), words)
        place = f"{table.cursor + 1:,} of {len(table.rows):,}{'+' * self._pager.has_more}" if row else ""
        note = cell(self._error, "red") if self._error and table.rows else self.summary()
        table.border_subtitle = Text(" ── ").join(joined(each) for each in (note, place) if each)
        key = None if row is None else self.key(row)
        if key != self._described:
            self._described = key
            self.detail.border_title = "" if row is None else cell(self.heading(row))
            self.detail.show(() if row is None else self.describe(row))
            self.detail.scroll_home(animate=False)
            self.selection_changed(by_user=by_user)
            self._describer.request()
        self._refresh_keys()

    def _refresh_keys(self) -> None:
        enabled = [self.check_action(action, ()) for action in ("open", *self.ROW_ACTIONS)]
        if enabled != self._enabled_actions:
            self._enabled_actions = enabled
            self.refresh_bindings()

    async def _describe_fully(self) -> None:
        if (row := self.table.selected) is None:
            return
        try:
            lines = await self.describe_fully(row)
        except KernovaError as error:
            lines = [*self.describe(row), Line(error.message, "red")]
        if self.key(row) == self._described:
            self.detail.show(lines)
