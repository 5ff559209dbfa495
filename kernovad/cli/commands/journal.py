from collections.abc import Iterable
from typing import Any, get_args

import click

from kernova_client.protocol.journal import JournalEntry, JournalType
from kernovad.cli.options import Choice, Options, with_options
from kernovad.cli.output import local_time, print_json, print_result, print_table

_TYPES = Choice(get_args(JournalType))
_owner = click.option("--owner", help="Whose journal. Default: default")


@click.group()
def journal() -> None:
    """Read and write the journal."""


@journal.command("list")
@click.option("--type", type=_TYPES)
@click.option("--owner", help="Only this owner's. Default: everyone's")
@click.option("--session", "session_id", help="Only this session's.")
@click.option("--run", "run_id", help="Only this run's.")
@click.option("--limit", default=20, show_default=True)
@click.option("--cursor", help="Where the last page left off.")
@with_options
def list_entries(options: Options, **fields: Any) -> None:
    """List entries, newest first."""
    page = options.run(lambda app: app.get_kernel().journal.list(**fields))
    if options.json:
        print_json(page)
    else:
        _print_entries(page.items, "No entries.")


@journal.command()
@click.argument("content")
@click.option("--type", type=_TYPES, default="thought", show_default=True)
@_owner
@with_options
def add(options: Options, content: str, **fields: Any) -> None:
    """Write an entry."""
    entry = options.run(lambda app: app.get_kernel().journal.add(content, **fields))
    print_result(options, entry, f"Added {entry.type} {entry.id}.")


@journal.command()
@click.argument("query")
@click.option("--type", type=_TYPES)
@_owner
@click.option("--limit", default=10, show_default=True)
@with_options
def search(options: Options, query: str, **fields: Any) -> None:
    """Find entries, best first."""
    found = options.run(lambda app: app.get_kernel().journal.search(query, **fields))
    if options.json:
        print_json(found)
    else:
        _print_entries(found, "Nothing found.")


@journal.command()
@_owner
@click.option("--session", "session_id", help="Only on this session.")
@click.option("--model", help="As provider/model.")
@with_options
def reflect(options: Options, **fields: Any) -> None:
    """Have the model reflect on the latest entries, and keep what it says."""
    entry = options.run(lambda app: app.get_kernel().journal.reflect(**fields))
    print_result(options, entry, entry.content)


def _print_entries(entries: Iterable[JournalEntry], empty: str) -> None:
    rows = ((local_time(each.created_at), each.owner, each.type, each.content) for each in entries)
    print_table(("Time", "Owner", "Type", "Content"), rows, empty=empty)
