"""A virtual table. Only the visible rows are rendered, so its cost does not depend on its length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from kernovad.tui.pane import Lines
from kernovad.tui.text import MUTED, cell

T = TypeVar("T")


@dataclass(frozen=True)
class Column(Generic[T]):
    title: str
    value: Callable[[T], object]
    width: int = 0
    """If it is not set, the column shares the width that the others leave."""
    right: bool = False
    style: str = ""
    needs: int = 0
    """The column is hidden in a table narrower than this."""


class Table(Lines, Generic[T]):
    COMPONENT_CLASSES = {"table--cursor"}
    BINDINGS = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown,ctrl+d", "page(1)", show=False),
        Binding("pageup,ctrl+u", "page(-1)", show=False),
        Binding("home,g", "first", show=False),
        Binding("end,G", "last", show=False),
    ]

    class Moved(Message):
        """The user has moved the cursor, or the view has scrolled."""

    def __init__(self, columns: Sequence[Column[T]]) -> None:
        super().__init__()
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self.wants_last_row = False
        """The user asked for the last row, which may not be loaded yet."""
        self._columns = columns
        self._empty: list[Text] = []

    @property
    def selected(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def window(self) -> range:
        """The indexes of the visible rows."""
        return range(self.scroll_offset.y, self.scroll_offset.y + max(self.visible_size.height - 1, 1))

    def show(self, rows: Sequence[T], cursor: int, empty: Sequence[Text] = ()) -> None:
        """Replace the rows. If the selected row has only moved in the list, it keeps its place on the screen."""
        cursor = max(min(cursor, len(rows) - 1), 0)
        shift, self.rows, self.cursor, self._empty = cursor - self.cursor, rows, cursor, list(empty)
        self.virtual_size = Size(self.visible_size.width, len(rows) + 1)
        if self.wants_last_row:
            self._go(len(rows))
        elif shift:
            self._scroll(self.scroll_offset.y + shift)
        self.refresh()

    def action_move(self, by: int) -> None:
        self.wants_last_row = False
        self._go(self.cursor + by)

    def action_page(self, by: int) -> None:
        self.action_move(by * len(self.window))

    def action_first(self) -> None:
        self.action_move(-self.cursor)

    def action_last(self) -> None:
        self.wants_last_row = True
        self._go(len(self.rows))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and 0 < offset.y <= len(self.rows):
            self.action_move(self.window.start + offset.y - 1 - self.cursor)

    def on_resize(self) -> None:
        self.virtual_size = Size(self.visible_size.width, len(self.rows) + 1)
        self._go(self.cursor)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Moved())

    def render_line(self, y: int) -> Strip:
        if not self.rows:
            return self.draw(self.centred(self._empty, y))
        if y == 0:
            return self.draw(self._line(lambda column: Text(column.title.upper(), f"bold {MUTED}")))
        index = self.scroll_offset.y + y - 1
        if index >= len(self.rows):
            return self.draw(Text())
        line = self._line(lambda column: _cell(column, self.rows[index]))
        if index == self.cursor:
            line = Text.assemble(("▌", "blue"), line[1:])
            line.stylize_before(self.get_component_rich_style("table--cursor"))
        return self.draw(line)

    def _line(self, text_of: Callable[[Column[T]], Text]) -> Text:
        columns = [column for column in self._columns if column.needs <= self.visible_size.width]
        spare = self.visible_size.width - 1 - sum(column.width + 1 for column in columns)
        share = max(spare // max(sum(not column.width for column in columns), 1), 1)
        line = Text(" ")
        for column in columns:
            text, width = text_of(column), column.width or share
            text.truncate(width, overflow="ellipsis")
            text.align("right" if column.right else "left", width)
            line.append_text(text).append(" ")
        line.pad_right(max(self.visible_size.width - line.cell_len, 0))
        return line

    def _go(self, index: int) -> None:
        self.cursor = max(min(index, len(self.rows) - 1), 0)
        window = self.window
        if self.cursor < window.start:
            self._scroll(self.cursor)
        elif self.cursor >= window.stop:
            self._scroll(self.cursor - len(window) + 1)
        self.refresh()
        self.post_message(self.Moved())

    def _scroll(self, y: int) -> None:
        self.scroll_to(y=y, animate=False, immediate=True, force=True)


def _cell(column: Column[T], row: T) -> Text:
    value = column.value(row)
    return value.copy() if isinstance(value, Text) else cell(value, column.style)
