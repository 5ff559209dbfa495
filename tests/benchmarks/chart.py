"""The comparison as an SVG: a panel of bars for each measure, on a linear scale from zero."""

from html import escape

from tests.benchmarks.contenders import ENTRIES

_COLUMNS = 2
_PANEL_WIDTH, _LABEL_WIDTH, _BAR_WIDTH = 480, 230, 190
_MARGIN, _HEADING, _ROW, _BAR, _GAP = 22, 46, 22, 14, 20
_COLOURS = {"anthropic": "#0b62d6", "openai": "#0b62d6", "direct": "#7db1f5", "gemini": "#7db1f5"}
_PEER_COLOUR, _INK, _FAINT = "#aab2bb", "#1f2328", "#59636e"


def draw(medians):
    launches = _bars(medians["cold"], ", no daemon") + _bars(medians["warm"], ", daemon running")
    panels = [
        ("A durable turn", "CPU ms, daemon and client together", _bars(medians["turn"])),
        ("A streamed turn of 200 chunks", "CPU ms, daemon and client together", _bars(medians["stream"])),
        ("A new script, from launch to answer", "Milliseconds", launches),
        (
            "1,000 streams at once, from a model that takes 2 s",
            "Seconds until all end",
            _bars(medians["crowd"]),
        ),
    ]
    shapes, top = [], _MARGIN
    for first in range(0, len(panels), _COLUMNS):
        row = panels[first : first + _COLUMNS]
        for column, panel in enumerate(row):
            shapes += _panel(_MARGIN + column * _PANEL_WIDTH, top, *panel)
        top += _HEADING + _ROW * max(len(bars) for _, _, bars in row) + _GAP
    width = _MARGIN + _COLUMNS * _PANEL_WIDTH
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" viewBox="0 0 {width} {top}"'
            f' role="img" font-family="Helvetica, Arial, sans-serif" font-size="12.5" fill="{_INK}">',
            "<title>Kernova beside its peers. Shorter bars are better.</title>",
            f'<rect width="{width}" height="{top}" rx="8" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _bars(figures, kernova_suffix=""):
    return [
        (figure, ENTRIES[name].label + kernova_suffix * (name in _COLOURS), _COLOURS.get(name, _PEER_COLOUR))
        for name, figure in figures.items()
    ]


def _panel(left, top, title, unit, bars):
    yield _text(left, top + 14, title, 'font-size="15" font-weight="bold"')
    yield _text(left, top + 32, f"{unit}; shorter is better", f'fill="{_FAINT}"')
    scale, start = _BAR_WIDTH / max(bars)[0], left + _LABEL_WIDTH
    for place, (figure, label, colour) in enumerate(sorted(bars)):
        y, length = top + _HEADING + place * _ROW, figure * scale
        yield _text(start - 8, y + 11.5, label, 'text-anchor="end"')
        yield f'<rect x="{start}" y="{y}" width="{length:.1f}" height="{_BAR}" fill="{colour}"/>'
        yield _text(start + length + 6, y + 11.5, f"{figure:,.0f}" if figure >= 100 else f"{figure:.1f}")


def _text(x, y, text, style='text-anchor="start"'):
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(text)}</text>'
