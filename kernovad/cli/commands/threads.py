from typing import Any

import click

from kernova_client import Kernova, Message
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import plain, print_json, print_table

_owner = click.option("--owner", help="Whose thread. Default: default")


@click.group()
def threads() -> None:
    """Read and remove conversations."""


@threads.command("list")
@click.option("--owner", help="Only this owner's. Default: everyone's")
@click.option("--limit", default=20, show_default=True)
@click.option("--cursor", help="The nextCursor of the page before.")
@with_options
def list_threads(options: Options, **fields: Any) -> None:
    """List threads, newest first."""
    page = options.run(lambda app: app.get_kernel().threads.list(**fields))
    if options.json:
        print_json(page)
        return
    rows = (
        (
            each.thread_id,
            each.owner,
            each.agent,
            each.messages,
            f"{each.updated_at.astimezone():%Y-%m-%d %H:%M}",
        )
        for each in page.items
    )
    print_table(("Thread", "Owner", "Agent", "Messages", "Updated"), rows, empty="No threads.")


@threads.command()
@click.argument("thread_id")
@_owner
@with_options
def show(options: Options, thread_id: str, owner: str | None) -> None:
    """Print a thread's whole history."""

    async def history(app: Kernova) -> list[Message]:
        return await app.thread(thread_id, owner).messages()

    messages = options.run(history)
    if options.json:
        print_json(messages)
        return
    for message in messages:
        calls = [f"{call.name}({call.arguments})" for call in message.tool_calls]
        text = plain(" ".join(filter(None, (message.content, *calls))))
        click.echo(f"{click.style(message.role, bold=True)}: {text}")
    if not messages:
        click.echo("No messages.")


@threads.command()
@click.argument("thread_id")
@_owner
@with_options
def remove(options: Options, thread_id: str, owner: str | None) -> None:
    """Delete a thread with its messages."""
    done = options.run(lambda app: app.get_kernel().threads.remove(thread_id, owner=owner))
    if options.json:
        print_json(done)
    else:
        click.echo(f"Removed {plain(thread_id)}.")
