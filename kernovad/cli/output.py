"""Printing, for people and for scripts."""

import re
from collections.abc import Iterable, Mapping, Sequence

import click
import msgspec

from kernova_client._terminal import plain as plain

_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(json_line(value)))


def print_json_line(value: object) -> None:
    click.echo(json_line(value))


def json_line(value: object) -> str:
    return _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", msgspec.json.encode(value).decode())


def print_fields(fields: Mapping[str, object]) -> None:
    click.echo(format_fields(fields))


def format_fields(fields: Mapping[str, object]) -> str:
    width = max(map(len, fields))
    return "\n".join(
        f"{click.style(label.ljust(width), bold=True)}  {plain(str(value))}"
        for label, value in fields.items()
    )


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
