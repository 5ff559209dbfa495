from typing import Any

import click

from kernova_client.protocol.runs import RunStatus, Started
from kernovad.cli.commands.runs import cancel, dismiss, print_runs, retry, show
from kernovad.cli.options import (
    Options,
    json_value,
    milliseconds,
    paged,
    priority_option,
    status_option,
    with_options,
)
from kernovad.cli.output import print_json, print_result, print_table


@click.group(commands=[show, cancel, dismiss, retry])
def queue() -> None:
    """Add, list, cancel and retry tasks."""


@queue.command()
@click.argument("handler")
@click.option("--data", type=json_value, default="{}", metavar="JSON", help="The payload.")
@priority_option
@click.option("--max-retries", default=3, show_default=True)
@click.option("--delay-ms", type=milliseconds, default=0)
@click.option("--key", help="Adding a task again with the same key gives the first one's id.")
@click.option("--owner")
@with_options
def add(options: Options, handler: str, data: object, **fields: Any) -> None:
    """Add a task, and print its id."""
    run_id = options.run(lambda client: client.enqueue(handler, data, **fields))
    print_result(options, Started(run_id), run_id)


@queue.command("list")
@status_option
@click.option("--handler")
@paged
@with_options
def list_tasks(
    options: Options, status: RunStatus | None, handler: str | None, limit: int, cursor: str | None
) -> None:
    """List tasks, newest first."""
    page = options.run(
        lambda client: client.get_kernel().queue.list(
            status=status, handler=handler, limit=limit, cursor=cursor
        )
    )
    print_runs(options, page, "No tasks.")


@queue.command()
@with_options
def stats(options: Options) -> None:
    """Count each handler's tasks, and the clients that serve it."""
    report = options.run(lambda client: client.get_kernel().queue.stats())
    if options.json:
        print_json(report)
        return
    columns = [
        "handler",
        "clients",
        "concurrency",
        "pending",
        "running",
        "waiting",
        "completed",
        "failed",
        "cancelled",
    ]
    rows = ([getattr(handler, column) for column in columns] for handler in report.handlers)
    print_table([column.title() for column in columns], rows, empty="No tasks and no handlers.")
