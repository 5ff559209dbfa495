import contextlib
from typing import Any

import click

from kernova_client import Attachment, Kernova, Message, ThreadMessage
from kernovad.cli.options import Options, message_options, with_options
from kernovad.cli.output import (
    as_json,
    plain,
    print_json,
    print_json_line,
    print_page,
    print_result,
    shorten,
)

_owner = click.option("--owner", help="Whose thread. Default: default")


@click.group()
def threads() -> None:
    """Read, send to and remove conversations."""


@threads.command("list")
@click.option("--owner", help="Only this owner's. Default: everyone's")
@click.option("--limit", default=20, show_default=True)
@click.option("--cursor", help="Where the last page left off.")
@with_options
def list_threads(options: Options, **fields: Any) -> None:
    """List threads, newest first."""
    page = options.run(lambda app: app.get_kernel().threads.list(**fields))
    print_page(
        options,
        page,
        ("Thread", "Owner", "Agent", "Messages", "Updated"),
        lambda each: (
            each.thread_id,
            each.owner,
            each.agent,
            each.messages,
            f"{each.updated_at.astimezone():%Y-%m-%d %H:%M}",
        ),
        "No threads.",
    )


@threads.command()
@click.argument("thread_id")
@_owner
@with_options
def show(options: Options, thread_id: str, owner: str | None) -> None:
    """Print a thread's whole history, with any turns that have not ended."""

    async def history(app: Kernova) -> list[Message]:
        return await app.thread(thread_id, owner).messages()

    messages = options.run(history)
    if options.json:
        print_json(messages)
        return
    for message in messages:
        calls = [f"{call.name}({call.arguments})" for call in message.tool_calls]
        text = plain(" ".join(filter(None, (message.content, *calls, *_names(message.attachments)))))
        status = f" ({message.status.replace('_', ' ')})" if message.status else ""
        click.echo(f"{click.style(message.role, bold=True)}{status}: {text}")
    if not messages:
        click.echo("No messages.")


@threads.command()
@click.argument("thread_id")
@click.argument("text")
@click.option("--agent", help="Default: the thread's.")
@_owner
@message_options
@with_options
def send(options: Options, thread_id: str, text: str, owner: str | None, **request: Any) -> None:
    """Hand a thread's agent a message, and print its run's id without waiting."""
    sent = options.run(lambda app: app.thread(thread_id, owner).send(text, **request))
    print_result(options, sent, sent.run_id)


@threads.command()
@click.argument("thread_id")
@click.option("--after", default=0, metavar="SEQ", help="Start after this message.")
@_owner
@with_options
def follow(options: Options, thread_id: str, after: int, owner: str | None) -> None:
    """Print a thread's messages, tool calls and approvals as they happen, until Ctrl+C."""

    async def following(app: Kernova) -> None:
        async for message in app.thread(thread_id, owner).messages(after=after):
            if options.json:
                print_json_line(message)
            else:
                click.echo(f"{click.style(message.type, bold=True)}: {plain(_summary(message))}")

    with contextlib.suppress(KeyboardInterrupt):
        options.run(following)


def _summary(message: ThreadMessage) -> str:
    if message.error:
        return message.error.message
    calls = [shorten(f"{call.name}({call.arguments})") for call in message.calls]
    results = [
        f"{result.name} gave {shorten(result.error.message if result.error else as_json(result.output))}"
        for result in message.results
    ]
    files = [*message.attachments, *(file for result in message.results for file in result.attachments)]
    return " ".join(filter(None, (message.text or "; ".join(calls + results), *_names(files))))


def _names(attachments: list[Attachment]) -> list[str]:
    return [f"[attached: {each.name}]" for each in attachments]


@threads.command()
@click.argument("thread_id")
@_owner
@with_options
def remove(options: Options, thread_id: str, owner: str | None) -> None:
    """Delete a thread with its messages."""
    done = options.run(lambda app: app.get_kernel().threads.remove(thread_id, owner=owner))
    print_result(options, done, f"Removed {thread_id}.")
