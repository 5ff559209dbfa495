"""Scrolling text of any length, of which only the visible lines are drawn."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len, chop_cells
from rich.text import Text
from textual.binding import Binding
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from kernova_client._terminal import plain
from kernovad.tui.text import Line, counted

# Longer lines are not word-wrapped: that is slow, and they are unlikely to be prose.
_MAX_PROSE = 4000

SCROLL_KEYS = [
    Binding("j", "scroll_down", show=False),
    Binding("k", "scroll_up", show=False),
    Binding("g", "scroll_home", show=False),
    Binding("G", "scroll_end", show=False),
]


class Lines(ScrollView, can_focus=True):
    """A widget that draws itself a line of text at a time."""

    @property
    def visible_size(self) -> Size:
        return self.scrollable_content_region.size

    def draw(self, text: Text) -> Strip:
        strip = Strip(Text.assemble(text, end="").render(self.app.console))
        return strip.adjust_cell_length(self.visible_size.width).apply_style(self.rich_style)

    def centred(self, texts: Iterable[Text], y: int) -> Text:
        """Line `y` of the widget, with these lines centred in it."""
        width = max(self.visible_size.width, 1)
        lines = [line for text in texts for line in text.wrap(self.app.console, width, justify="center")]
        index = y - max(self.visible_size.height - len(lines), 0) // 2
        return lines[index] if 0 <= index < len(lines) else Text()


class Pane(Lines):
    BINDINGS = [*SCROLL_KEYS]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: list[Line] = []
        self._rows: list[tuple[Text, str | Text, str]] = []
        self._width = 0

    @property
    def text(self) -> str:
        """The pane's text, unwrapped, with its labels."""
        return "\n".join(f"{line.label or ''}{line.body}" for line in self.lines)

    def show(self, lines: Iterable[Line]) -> None:
        lines = list(lines)
        if lines != self.lines:
            self.lines = lines
            self._wrap()

    def on_resize(self) -> None:
        if self.visible_size.width != self._width:
            self._wrap()
        self._show_scroll_hint()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._show_scroll_hint()

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        if index >= len(self._rows):
            return self.draw(Text())
        label, body, style = self._rows[index]
        return self.draw(Text.assemble(label, body if isinstance(body, Text) else (body, style)))

    def _wrap(self) -> None:
        self._width = self.visible_size.width
        self._rows = [row for line in self.lines for row in self._rows_of(line)] if self._width else []
        self.virtual_size = Size(self._width, len(self._rows))
        self._show_scroll_hint()
        self.refresh()

    def _rows_of(self, line: Line) -> Iterator[tuple[Text, str | Text, str]]:
        label = line.label or Text()
        if label.cell_len > self._width // 2:
            for piece in label.wrap(self.app.console, self._width, overflow="fold"):
                yield piece, "", ""
            label = Text(" " * (self._width // 2))
        indent = Text(" " * label.cell_len)
        for body in self._pieces(line.body, max(self._width - label.cell_len, 2)):
            yield label, body, line.style
            label = indent

    def _pieces(self, body: str | Text, width: int) -> Iterator[str | Text]:
        if isinstance(body, Text):
            yield from body.wrap(self.app.console, width, overflow="fold")
            return
        for part in plain(body).expandtabs(4).split("\n"):
            if len(part) > _MAX_PROSE:
                yield from chop_cells(part, width)
            elif cell_len(part) > width:
                yield from (each.plain for each in Text(part).wrap(self.app.console, width, overflow="fold"))
            else:
                yield part

    def _show_scroll_hint(self) -> None:
        below = len(self._rows) - self.scroll_offset.y - self.visible_size.height
        self.border_subtitle = f"↓ {counted(below, 'more line')}" if below > 0 else ""
