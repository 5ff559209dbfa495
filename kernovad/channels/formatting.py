"""Markdown for chat services: cut into parts that they take, and put in each one's own markup."""

import functools
import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.tree import SyntaxTreeNode

_FENCED = re.compile(
    r"^(?P<open> *(?P<fence>`{3,}+|~{3,}+)[^\n`]*\n)(?P<code>.*?)(?:^ *(?P=fence)[`~]* *$\n?|\Z)",
    re.MULTILINE | re.DOTALL,
)
# A table needs no bars at its edges, and may be indented or quoted.
_TABLE = re.compile(
    r"^(?P<head>(?=.*\|).*+\n(?=.*\|)(?=.*-)[ \t>:|-]++\r?\n)(?P<rows>(?:(?=.*\|).*+\n?)++)", re.MULTILINE
)
_LOOKS_LIKE_HOST = re.compile(r"\w\.\w\w")
# What CommonMark would take for markup, and so drop characters from.
_VERBATIM = re.compile(
    r"""
    ://[^\s<>*`\[\]]*[^\s<>*`\[\]_~]              # the rest of a URL
    | (?<=[A-Za-z]):\\[^\s*`\[\]]*                # the rest of a Windows path
    | \\\\[^\s*`\[\]]* | (?<!\d)\\(?=\.)          # a network path, or a dot in a pattern
    | (?<=[A-Za-z0-9)])\*{1,2}(?=[A-Za-z0-9])     # a product or a power
    | (?<=/)\*{1,2}(?=/) | \*\*/\* | \*(?=\.\w)   # a glob
    """,
    re.VERBOSE,
)


class Markup(NamedTuple):
    """A service's markup. Each template has `{0}` for the text, and a link's also has `{1}` for the URL."""

    escape: Callable[[str], str]
    templates: Mapping[str, str]


PLAIN = Markup(str, {"link": "{0} ({1})", "quote_line": "> {0}"})
TELEGRAM_HTML = Markup(
    html.escape,
    {
        "strong": "<b>{0}</b>",
        "em": "<i>{0}</i>",
        "s": "<s>{0}</s>",
        "code_inline": "<code>{0}</code>",
        "code_block": "<pre>{0}</pre>",
        "link": '<a href="{1}">{0}</a>',
        "quote": "<blockquote>{0}</blockquote>",
    },
)
SLACK_MRKDWN = Markup(
    functools.partial(html.escape, quote=False),
    {
        "strong": "*{0}*",
        "em": "_{0}_",
        "s": "~{0}~",
        "code_inline": "`{0}`",
        "code_block": "```\n{0}\n```",
        "link": "<{1}|{0}>",
        "quote_line": "&gt; {0}",
    },
)


def fenced(text: str) -> str:
    """A code block that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def split(text: str, limit: int | None) -> list[str]:
    """Parts of up to `limit` characters, cut after a line or a word where there is one. They add up to the text."""
    return [part for part in _cut(text, lambda _start: limit or len(text), limit) if part.strip()]


def split_blocks(text: str, limit: int | None) -> list[str]:
    """Parts of up to `limit` UTF-16 units. A code block or a table is kept whole, or else opened again."""
    if limit is None:
        return split(text, None)
    parts = [""]
    for piece in _pieces(text, limit):
        if _units(parts[-1] + piece) > limit:
            parts.append("")
        parts[-1] += piece
    return [part for part in parts if part.strip()]


def _pieces(text: str, limit: int) -> Iterator[str]:
    position = 0
    for block in _FENCED.finditer(text):
        opening, closing = block["open"].lstrip(), block["fence"] + "\n"
        room = limit - _units(opening + closing) - 1
        if room < limit // 2:
            continue
        yield from _pieces_outside_code(text[position : block.start()], limit)
        position = block.end()
        if _units(block[0]) <= limit:
            yield block[0]
        else:
            for code in _cut_to_units(_unindented(block), room):
                yield opening + code.removesuffix("\n") + "\n" + closing
    yield from _pieces_outside_code(text[position:], limit)


def _pieces_outside_code(text: str, limit: int) -> Iterator[str]:
    position = 0
    for table in _TABLE.finditer(text):
        room = limit - _units(table["head"])
        if room >= limit // 2:
            yield from _cut_to_units(text[position : table.start()], limit)
            yield from (table["head"] + rows for rows in _cut_to_units(table["rows"], room))
            position = table.end()
    yield from _cut_to_units(text[position:], limit)


def _unindented(block: re.Match[str]) -> str:
    """The code of a block, less the indent of the list that it is in, which a later part does not have."""
    return re.sub(rf"(?m)^ {{0,{block['open'].index(block['fence'])}}}", "", block["code"])


def _cut_to_units(text: str, limit: int) -> Iterator[str]:
    def fitting(start: int) -> int:
        encoded = text[start : start + limit].encode("utf-16-le", "replace")
        return len(encoded[: 2 * limit].decode("utf-16-le", "ignore"))

    return _cut(text, fitting, limit)


def _cut(text: str, fitting: Callable[[int], int], limit: int | None) -> Iterator[str]:
    start = 0
    while limit and (end := start + fitting(start)) < len(text):
        breaks = (text.rfind(mark, (start + end) // 2, end) + 1 for mark in ("\n", " "))
        cut = next((position for position in breaks if position), end)
        yield text[start:cut]
        start = cut
    yield text[start:]


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def render(markdown: str, markup: Markup) -> str:
    from markdown_it.tree import SyntaxTreeNode

    rendered = _Renderer(markup, markdown).blocks(SyntaxTreeNode(_parser().parse(markdown)))
    return rendered if rendered.strip() else markup.escape(markdown)


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without `reference`, a line such as `[1]: https://…` stays in the text.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    parser.inline.ruler.before("escape", "verbatim", _verbatim)
    parser.inline.ruler.at("emphasis", _emphasis)
    return parser.enable(["table", "strikethrough"]).disable("reference")


def _verbatim(state: "StateInline", silent: bool) -> bool:
    found = _VERBATIM.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    # In `**A**pple`, the stars end what the last ones began.
    last = state.delimiters[-1] if state.delimiters else None
    if last and not last.close and found[0].partition("/")[0] == chr(last.marker) * last.length:
        return False
    state.pending += "" if silent else found[0]
    state.pos = found.end()
    return True


def _emphasis(state: "StateInline", silent: bool) -> bool:
    """CommonMark wants a space outside bold text that ends in punctuation. Chinese, Japanese and Korean put none."""
    from markdown_it.rules_inline import emphasis

    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    sides = state.src[start - 1 : start] + state.src[state.pos : state.pos + 1]
    is_tight = len(sides.strip()) == 2 and any(unicodedata.east_asian_width(each) in "WF" for each in sides)
    if is_tight and state.src[start : state.pos] == "**":
        for delimiter in state.delimiters[-2:]:
            delimiter.open = delimiter.close = True
    return True


class _Renderer:
    def __init__(self, markup: Markup, source: str) -> None:
        self._escape, self._templates = markup
        self._lines = re.split(r"\r\n?|\n", source)

    def blocks(self, parent: "SyntaxTreeNode", gap: str = "\n\n") -> str:
        return gap.join(self._block(node) for node in parent.children)

    def _block(self, node: "SyntaxTreeNode") -> str:
        match node.type:
            case "heading":
                return self._wrap("strong", self._inline(node.children[0], is_bold=True))
            case "fence" | "code_block":
                return self._wrap("code_block", self._escape(node.content.removesuffix("\n")))
            case "table":
                first, last = node.map or (0, 0)
                return self._wrap("code_block", self._escape("\n".join(self._lines[first:last])))
            case "bullet_list" | "ordered_list":
                return "\n".join(self._item(item) for item in node.children)
            case "blockquote":
                lines = (self._wrap("quote_line", line) for line in self.blocks(node).split("\n"))
                # Telegram allows no quotation inside another.
                return (
                    "\n".join(lines)
                    if _is_inside(node, "blockquote")
                    else self._wrap("quote", "\n".join(lines))
                )
            case "hr":
                # Five stars are a cron line.
                return "* * * * *" if self._lines[(node.map or (0,))[0]].endswith("* * * * *") else "———"
        return self._inline(node)

    def _item(self, item: "SyntaxTreeNode") -> str:
        indent = "  " * _is_inside(item, "list_item")
        return f"{indent}{item.info + item.markup if item.info else '•'} " + self.blocks(item, "\n")

    def _inline(self, parent: "SyntaxTreeNode", *, is_bold: bool = False) -> str:
        return "".join(self._span(node, is_bold) for node in parent.children)

    def _span(self, node: "SyntaxTreeNode", is_bold: bool) -> str:
        match node.type:
            case "text":
                return self._escape(node.content)
            case "softbreak" | "hardbreak":
                return "\n"
            case "code_inline":
                code = self._escape(node.content)
                return code if _is_inside(node, "link") else self._wrap("code_inline", code)
            case "link" | "image":
                return self._link(
                    self._inline(node), str(node.attrs.get("href") or node.attrs.get("src") or "")
                )
        text = self._inline(node, is_bold=is_bold)
        if node.type == "inline" or (is_bold and node.type == "strong"):
            return text
        before = node.previous_sibling
        # `__init__.py` and `2*3*4` are no emphasis.
        if node.markup == "__" or (node.markup == "*" and before and before.content[-1:].isdigit()):
            return node.markup + text + node.markup
        return self._wrap(node.type, text)

    def _link(self, label: str, url: str) -> str:
        escaped = self._escape(url)
        if label in ("", escaped):
            return escaped
        # A label must not pass a link off as another, and other schemes can mention people.
        if _LOOKS_LIKE_HOST.search(label) or not url.startswith(("https://", "http://")):
            return f"{label} ({escaped})"
        return self._templates["link"].format(label, escaped)

    def _wrap(self, kind: str, text: str) -> str:
        return self._templates.get(kind, "{0}").format(text)


def _is_inside(node: "SyntaxTreeNode", kind: str) -> int:
    """How many of a node's ancestors are of a kind."""
    return (node.parent.type == kind) + _is_inside(node.parent, kind) if node.parent else 0
