"""The widget that shows a conversation.

Textual's own Markdown makes a widget of each block, and takes seconds to lay out a long answer. Here each block is
rendered once and cached, so new text costs only the block that it is in.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import RenderableType
from rich.markdown import Markdown
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.cache import LRUCache
from textual.geometry import Size
from textual.strip import Strip

from kernovad.tui.pane import SCROLL_KEYS, Lines
from kernovad.tui.parts import Part
from kernovad.tui.text import MUTED

# `List<T>` stays text, and no entity turns into a character that `plain` would have escaped.
_PARSER = MarkdownIt("js-default").disable("entity")
# An answer is parsed again for each frame, so a longer one is shown as plain text.
_MAX_MARKDOWN = 50_000
_CACHE_SIZE = 20_000
_MARGINS = {
    "user": Segment("▌ ", Style(color="blue")),
    "thinking": Segment("│ ", Style(color=MUTED)),
    "code": Segment(" ▕", Style(color="cyan")),
}


class Transcript(Lines):
    BINDINGS = [*SCROLL_KEYS]

    def __init__(self, empty: Sequence[Text]) -> None:
        super().__init__()
        self._empty = empty
        self._parts: Sequence[Part] = ()
        self._strips: list[Strip] = []
        self._height = 0
        self._cache = LRUCache[Hashable, list[Strip]](_CACHE_SIZE)
        self._strips_by_part: dict[Hashable, list[Strip]] = {}

    def show(self, parts: Sequence[Part]) -> None:
        """Show these parts. If the view was scrolled to the end, it stays at the end."""
        follows = self.scroll_offset.y + self._height >= len(self._strips)
        self._parts, self._strips, self._height = parts, [], self.visible_size.height
        before, self._strips_by_part = self._strips_by_part, {}
        for part in parts if self.visible_size.width > 2 else ():
            if part.kind == "user" and self._strips:
                self._strips.append(Strip([]))
            key = (
                part.kind,
                part.body if isinstance(part.body, str) else part.body.markup,
                self.visible_size.width,
            )
            self._strips_by_part[key] = before.get(key) or self._draw_part(part)
            self._strips += self._strips_by_part[key]
        self.virtual_size = Size(self.visible_size.width, len(self._strips))
        if follows:
            self.to_end()
        self.refresh()

    def to_end(self) -> None:
        self.scroll_to(y=self.max_scroll_y, animate=False, immediate=True, force=True)

    def on_resize(self) -> None:
        self.show(self._parts)

    def render_line(self, y: int) -> Strip:
        if not self._parts:
            return self.draw(self.centred(self._empty, y))
        index = self.scroll_offset.y + y
        strip = self._strips[index] if index < len(self._strips) else Strip([])
        return strip.adjust_cell_length(self.visible_size.width).apply_style(self.rich_style)

    def _cached(self, key: Hashable, draw: Callable[[], list[Strip]]) -> list[Strip]:
        key = (key, self.visible_size.width)
        if key not in self._cache:
            self._cache[key] = draw()
        return self._cache[key]

    def _draw_part(self, part: Part) -> list[Strip]:
        if isinstance(part.body, Text):
            return self._lines(part.kind, part.body)
        strips: list[Strip] = []
        if part.kind == "answer" and len(part.body) <= _MAX_MARKDOWN:
            for source, tokens in _blocks(part.body):
                strips += [*self._cached(source, partial(self._draw_block, tokens)), Strip([])]
            return strips[:-1]
        for line in part.body.split("\n"):
            strips += self._cached((part.kind, line), partial(self._draw_line, part.kind, line))
        return strips

    def _draw_line(self, kind: str, line: str) -> list[Strip]:
        return self._lines(kind, Text(line, {"thinking": f"italic {MUTED}", "user": "bold"}.get(kind, "")))

    def _draw_block(self, tokens: list[Token]) -> list[Strip]:
        markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False)
        markdown.parsed = tokens
        strips = self._lines("code" if tokens[0].type in ("fence", "code_block") else "answer", markdown)
        written = [index for index, strip in enumerate(strips) if strip.text[2:].strip()]
        return strips[written[0] : written[-1] + 1] if written else []

    def _lines(self, kind: str, renderable: RenderableType) -> list[Strip]:
        console = self.app.console
        options = console.options.update(width=self.visible_size.width - 2, height=None, highlight=False)
        if kind in ("tool", "note"):
            options = options.update(no_wrap=True, overflow="ellipsis")
        margin = _MARGINS.get(kind, Segment("  "))
        return [Strip([margin, *line]) for line in console.render_lines(renderable, options, pad=False)]


def _blocks(source: str) -> Iterator[tuple[str, list[Token]]]:
    """Each outermost block of Markdown, with its source."""
    lines = source.split("\n")
    block: list[Token] = []
    for token in _PARSER.parse(source):
        block.append(token)
        if token.level == 0 and token.nesting <= 0:
            yield "\n".join(lines[slice(*block[0].map or ())]), block
            block = []
