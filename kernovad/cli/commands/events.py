import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

import click

from kernova_client import Kernova
from kernova_client.protocol.events import Event
from kernovad.cli.options import Options, json_value, paged, with_options
from kernovad.cli.output import as_json, local_time, plain, print_json_line, print_page, print_result, shorten


@click.group()
def events() -> None:
    """List, follow and publish events."""


@events.command("list")
@click.argument("pattern", default="*")
@click.option("--run", "run_id", help="Only this run's.")
@click.option("--after", type=int, metavar="SEQ", help="From this event on, oldest first.")
@paged
@with_options
def list_events(options: Options, **query: Any) -> None:
    """List the events that match a pattern, newest first."""

    def row(event: Event) -> Sequence[object]:
        return event.seq, local_time(event.timestamp), event.type, event.run_id, shorten(as_json(event.data))

    page = options.run(
        lambda client: client.get_kernel().events.list(newest_first=query["after"] is None, **query)
    )
    print_page(options, page, ["Seq", "Time", "Type", "Run", "Data"], row, "No events.")


@events.command()
@click.argument("pattern", default="*")
@click.option("--after", type=int, metavar="SEQ", help="Start after this event, and not from now.")
@click.option("--count", type=click.IntRange(min=1), help="Stop after this many.")
@with_options
def follow(options: Options, pattern: str, after: int | None, count: int | None) -> None:
    """Print events as they come, one a line, until interrupted."""

    async def print_events(client: Kernova) -> None:
        incoming: asyncio.Queue[Event] = asyncio.Queue(1)
        await client.get_kernel().events.subscribe(pattern, incoming.put, after=after)
        printed = 0
        while printed != count:
            event = await incoming.get()
            if options.json:
                print_json_line(event)
            else:
                click.echo(
                    plain(f"{event.seq}  {local_time(event.timestamp)}  {event.type}  {as_json(event.data)}")
                )
            printed += 1

    with contextlib.suppress(KeyboardInterrupt):
        options.run(print_events)


@events.command()
@click.argument("type")
@click.option("--data", type=json_value, default="{}", metavar="JSON")
@click.option("--owner")
@with_options
def publish(options: Options, type: str, data: object, owner: str | None) -> None:
    """Append an event of your own type, and print its number."""
    event = options.run(lambda client: client.get_kernel().events.publish(type, data, owner=owner))
    print_result(options, event, str(event.seq))
