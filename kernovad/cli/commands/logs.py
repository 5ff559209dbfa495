import asyncio
import contextlib
import json
from typing import Any, get_args

import click
import msgspec

from kernova_client import Kernova
from kernova_client.protocol.events import Event
from kernova_client.protocol.journal import JournalEntry, JournalType
from kernovad.cli.options import Choice, Options, with_options
from kernovad.cli.output import local_time, plain


@click.command()
@click.option("--follow", "-f", is_flag=True, help="Keep printing new entries. It needs a running daemon.")
@click.option("--limit", "-n", default=20, show_default=True, help="How many earlier entries to print.")
@click.option("--type", type=Choice(get_args(JournalType)))
@click.option("--owner", help="Only this owner's. Default: everyone's")
@with_options
def logs(options: Options, follow: bool, limit: int, **filters: Any) -> None:
    """Print the journal, oldest first, an entry a line."""

    async def show(app: Kernova) -> None:
        kernel, has_news = app.get_kernel(), asyncio.Event()

        async def wake(_event: Event) -> None:
            has_news.set()

        if follow:
            await kernel.events.subscribe("*", wake, owner=filters["owner"])
        entries = (await kernel.journal.list(limit=limit, **filters)).items[::-1]
        last = 0
        while True:
            for entry in entries:
                click.echo(_line(entry, options.json))
                last = entry.id
            if not follow:
                return
            if not entries:
                await has_news.wait()
            has_news.clear()
            entries = (await kernel.journal.list(after=last, **filters)).items

    with contextlib.suppress(KeyboardInterrupt):
        options.run(show, may_start=not follow)


def _line(entry: JournalEntry, as_json: bool) -> str:
    if as_json:
        # Escaped to ASCII, so that it holds no terminal control characters.
        return json.dumps(msgspec.to_builtins(entry))
    line = f"{local_time(entry.created_at)}  {entry.type:<11}  {entry.owner}  {entry.content}"
    return plain(line).replace("\n", "\\n")
