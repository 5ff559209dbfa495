from collections.abc import Sequence
from typing import Any

import click

from kernova_client.protocol.processes import ProcessInfo
from kernovad.cli.options import Options, paged, with_options
from kernovad.cli.output import (
    as_json,
    local_time,
    print_fields,
    print_json,
    print_page,
    print_result,
    shorten,
)


@click.group()
def processes() -> None:
    """List, suspend, resume and kill what tools have left running."""


@processes.command("list")
@click.option("--live", is_flag=True, help="Only those that have not ended.")
@click.option("--thread", "thread_id", help="Only this thread's.")
@click.option("--owner", help="Only this owner's. Default: everyone's")
@click.option("--app")
@paged
@with_options
def list_processes(options: Options, live: bool, **fields: Any) -> None:
    """List processes, newest first."""

    def row(each: ProcessInfo) -> Sequence[object]:
        return (
            each.id,
            each.type,
            each.status,
            each.thread_id,
            local_time(each.created_at),
            shorten(each.description),
        )

    page = options.run(lambda app: app.get_kernel().processes.list(ended=False if live else None, **fields))
    print_page(
        options, page, ["Id", "Type", "Status", "Thread", "Created", "Description"], row, "No processes."
    )


@processes.command()
@click.argument("process_id")
@with_options
def show(options: Options, process_id: str) -> None:
    """Show a process with its last snapshot."""
    process = options.run(lambda app: app.get_kernel().processes.get(process_id))
    if options.json:
        print_json(process)
        return
    fields = {
        "Process": f"{process.id} ({process.type})",
        "Status": process.status,
        "Waits on": process.status == "waiting" and f"a client that serves the tool `{process.tool}`",
        "About": process.description,
        "From": f"{process.tool}({as_json(process.arguments)})",
        "Owner": process.owner,
        "App": process.app,
        "Thread": process.thread_id,
        "Tools": ", ".join(process.tools),
        "State": as_json(process.state),
        "Created": local_time(process.created_at),
        "Saved": local_time(process.saved_at),
        "Ended": local_time(process.ended_at),
        "Output": process.status == "completed" and as_json(process.output),
        "Error": process.error and f"{process.error.message} ({process.error.code})",
    }
    print_fields({label: value for label, value in fields.items() if value})


@processes.command()
@click.argument("process_id")
@with_options
def suspend(options: Options, process_id: str) -> None:
    """Stop a process, and keep its state."""
    process = options.run(lambda app: app.get_kernel().processes.suspend(process_id))
    print_result(options, process, f"{process_id} is {process.status}.")


@processes.command()
@click.argument("process_id")
@with_options
def resume(options: Options, process_id: str) -> None:
    """Restore a suspended process from its last snapshot."""
    process = options.run(lambda app: app.get_kernel().processes.resume(process_id))
    print_result(options, process, f"Resumed {process_id}.")


@processes.command()
@click.argument("process_id")
@with_options
def kill(options: Options, process_id: str) -> None:
    """End a process, unless it has ended."""
    process = options.run(lambda app: app.get_kernel().processes.kill(process_id))
    print_result(options, process, f"{process_id} is {process.status}.")
