from collections.abc import Sequence
from typing import Any

import click

from kernova_client.protocol.triggers import Trigger
from kernovad.cli.options import (
    Options,
    goal_options,
    json_value,
    milliseconds,
    paged,
    with_options,
)
from kernovad.cli.output import as_json, print_page, print_result, shorten
from kernovad.cli.rules import describe_firing, describe_target, rule_commands


@click.group(commands=rule_commands("trigger"))
def triggers() -> None:
    """Add, list and remove triggers."""


@triggers.command()
@click.argument("name")
@click.argument("event", metavar="PATTERN")
@goal_options
@click.option(
    "--filter", type=json_value, default="{}", metavar="JSON", help="Values that the event must have."
)
@click.option("--cooldown-ms", type=milliseconds, default=0)
@click.option("--cooldown-key", metavar="FIELD", help="Each value of this field has its own cooldown.")
@with_options
def add(options: Options, name: str, **fields: Any) -> None:
    """Give an agent a goal on each event that matches."""
    defined = options.run(lambda client: client.get_kernel().triggers.define(name=name, **fields))
    print_result(options, defined, f"Stored the trigger `{name}`.")


@triggers.command("list")
@click.option("--app", help="Only this app's.")
@paged
@with_options
def list_triggers(options: Options, **query: Any) -> None:
    """List triggers."""

    def row(each: Trigger) -> Sequence[object]:
        filter = shorten(as_json(each.filter)) if each.filter else ""
        return (
            each.name,
            each.app,
            each.event,
            filter,
            each.cooldown_ms or "",
            describe_target(each),
            describe_firing(each.last),
        )

    page = options.run(lambda client: client.get_kernel().triggers.list(**query))
    print_page(
        options,
        page,
        ["Name", "App", "Event", "Filter", "Cooldown ms", "Target", "Last"],
        row,
        "No triggers.",
    )
