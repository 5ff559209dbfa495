"""What the commands for schedules, triggers and watchers share."""

from collections.abc import Sequence
from typing import Any, Literal

import click

from kernova_client import Kernova
from kernova_client.protocol.rules import Firing, Rule
from kernovad.cli.options import Options, app_option, paged, with_options
from kernovad.cli.output import local_time, print_page, print_result, shorten


def rule_commands(kind: Literal["schedule", "trigger", "watcher"]) -> list[click.Command]:
    """`history` and `remove`, for one kind of rule."""

    def proxy(client: Kernova) -> Any:
        return getattr(client.get_kernel(), f"{kind}s")

    @click.command(help=f"List a {kind}'s firings, newest first.")
    @click.argument("name")
    @app_option
    @paged
    @with_options
    def history(options: Options, name: str, **query: Any) -> None:
        page = options.run(lambda client: proxy(client).history(name=name, **query))
        columns = ["Time", "For", "Outcome", "Missed", "Run", "Status", "Error"]
        print_page(options, page, columns, _firing_row, "It has not fired.")

    @click.command(help=f"Remove a {kind}.")
    @click.argument("name")
    @app_option
    @with_options
    def remove(options: Options, name: str, app: str | None) -> None:
        done = options.run(lambda client: proxy(client).remove(name, app=app))
        print_result(options, done, f"Removed the {kind} `{name}`.")

    return [history, remove]


def describe_target(rule: Rule) -> str:
    input = rule.target.input if isinstance(rule.target.input, dict) else {}
    kind = "handler" if rule.target.kind == "schedule" else rule.target.kind
    detail = input.get("handler") or input.get("goal") or input.get("workflow")
    return shorten(f"{kind}: {detail}" if detail else kind)


def describe_firing(firing: Firing | None) -> str:
    return f"{local_time(firing.time)} {firing.status or firing.outcome}" if firing else ""


def _firing_row(firing: Firing) -> Sequence[object]:
    error = shorten(firing.error.message) if firing.error else ""
    cause = local_time(firing.due_at) or (f"event {firing.event_seq}" if firing.event_seq else "by hand")
    time, missed = local_time(firing.time), firing.missed or ""
    return time, cause, firing.outcome, missed, firing.run_id, firing.status, error
