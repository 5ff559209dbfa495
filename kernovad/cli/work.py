"""Options and output formats that the commands for requests, runs and rules share."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar, get_args

import click
import msgspec

from kernova_client._attachments import read_attachments
from kernova_client.errors import InvalidParams
from kernova_client.protocol.base import Page
from kernova_client.protocol.messages import Attachment
from kernova_client.protocol.rules import Firing, Rule
from kernova_client.protocol.runs import Run, RunStatus
from kernovad.cli.options import Choice, Options
from kernovad.cli.output import plain, print_json, print_table

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_CELL_CHARS = 60


def json_value(text: str) -> Any:
    return msgspec.json.decode(text)


def _priority(text: str) -> str | int:
    return int(text) if text.lstrip("+-").isdecimal() else text


app_option = click.option("--app", help="The app, if several use the name.")
status_option = click.option("--status", type=Choice(get_args(RunStatus)))
priority_option = click.option(
    "--priority",
    type=_priority,
    default="medium",
    metavar="P",
    help="low, medium, high, critical or a number.",
)


def paged(function: F) -> F:
    function = click.option("--cursor", help="Where the last page left off.")(function)
    return click.option("--limit", default=50, show_default=True)(function)


def _attachment(path: str) -> Attachment:
    try:
        return read_attachments([Path(path)])[0]
    except InvalidParams as error:
        raise click.BadParameter(error.message) from None


def message_options(function: F) -> F:
    function = click.option("--instructions", help="Added to the agent's own, for this message.")(function)
    return click.option(
        "--attach",
        "attachments",
        type=click.Path(),
        callback=lambda _ctx, _option, paths: [_attachment(path) for path in paths],
        multiple=True,
        metavar="FILE",
        help="Send a file with the message. It can be repeated.",
    )(function)


def goal_options(function: F) -> F:
    function = priority_option(function)
    function = click.option("--deliver-to", metavar="CHANNEL:TO", help="Send the answer there.")(function)
    function = click.option("--agent", help="The agent to give the goal to.")(function)
    function = click.option("--goal", help="What the agent is to do.")(function)
    return click.option("--app", help="The app that it belongs to.")(function)


def when(time: datetime | None) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M:%S") if time else ""


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _CELL_CHARS else line[: _CELL_CHARS - 1] + "…"


def say(options: Options, result: object, message: str) -> None:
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


def print_runs(options: Options, page: Page[Run], empty: str) -> None:
    def row(run: Run) -> Sequence[object]:
        note = (
            f"waits on {', '.join(run.waiting_on)}"
            if run.waiting_on
            else run.error.message
            if run.error
            else ""
        )
        return run.run_id, run.kind, run.name, run.status, run.priority, when(run.created_at), brief(note)

    print_page(options, page, ["Id", "Kind", "Name", "Status", "Priority", "Created", "Note"], row, empty)


def print_firings(options: Options, page: Page[Firing]) -> None:
    def row(firing: Firing) -> Sequence[object]:
        error = brief(firing.error.message) if firing.error else ""
        cause = when(firing.due_at) or (f"event {firing.event_seq}" if firing.event_seq else "by hand")
        return (
            when(firing.time),
            cause,
            firing.outcome,
            firing.missed or "",
            firing.run_id,
            firing.status,
            error,
        )

    columns = ["Time", "For", "Outcome", "Missed", "Run", "Status", "Error"]
    print_page(options, page, columns, row, "It has not fired.")


def target_of(rule: Rule) -> str:
    input = rule.target.input if isinstance(rule.target.input, dict) else {}
    kind = "handler" if rule.target.kind == "schedule" else rule.target.kind
    detail = input.get("handler") or input.get("goal") or input.get("workflow")
    return brief(f"{kind}: {detail}" if detail else kind)


def last_of(firing: Firing | None) -> str:
    return f"{when(firing.time)} {firing.status or firing.outcome}" if firing else ""
