"""Printing, for people and for scripts."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

import click
import msgspec

from kernova_client._terminal import plain as plain
from kernova_client.protocol.base import Page
from kernovad.cli.options import Options

T = TypeVar("T")

_CELL_CHARS = 60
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


def local_time(time: datetime | None) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M:%S") if time else ""


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def shorten(text: str, max_chars: int = _CELL_CHARS) -> str:
    line = " ".join(text.split())
    return line if len(line) <= max_chars else line[: max_chars - 1] + "…"


def print_result(options: Options, result: object, message: str) -> None:
    if options.json:
        print_json(result)
    else:
        click.echo(plain(message))


def print_page(
    options: Options, page: Page[T], columns: Sequence[str], row: Callable[[T], Sequence[object]], empty: str
) -> None:
    if options.json:
        print_json(page)
        return
    print_table(columns, map(row, page.items), empty=empty)
    if page.next_cursor:
        click.echo(f"There are more: --cursor {page.next_cursor}", err=True)
