"""Printing, for people and for scripts."""

import re
from collections.abc import Iterable, Mapping, Sequence

import click
import msgspec

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Text from a model, a tool or a user, with nothing left in it that a terminal would obey."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def print_json(value: object) -> None:
    _echo_json(msgspec.json.format(msgspec.json.encode(value)).decode())


def print_json_line(value: object) -> None:
    _echo_json(msgspec.json.encode(value).decode())


def _echo_json(text: str) -> None:
    click.echo(_RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for label, value in fields.items():
        click.echo(f"{click.style(label.ljust(width), bold=True)}  {plain(str(value))}")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*columns, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(Text(plain("" if cell is None else str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    console.print(table if table.row_count else Text(empty))
