import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from kernova_client.protocol.watchers import Watcher
from kernovad.cli.options import Options, goal_options, milliseconds, paged, with_options
from kernovad.cli.output import print_page, print_result
from kernovad.cli.rules import describe_firing, describe_target, rule_commands


@click.group(commands=rule_commands("watcher"))
def watch() -> None:
    """Add, list and remove file watchers."""


@watch.command()
@click.argument("pattern")
@click.option("--name", help="Default: an id made from the pattern and the action.")
@click.option("--action", default="run", show_default=True, help="run, queue, memory or ingest.")
@click.option("--handler", help="The task handler, for the action `queue`.")
@goal_options
@click.option(
    "--debounce",
    "--debounce-ms",
    "debounce_ms",
    type=milliseconds,
    default=500,
    show_default=True,
    metavar="MS",
)
@click.option("--owner")
@with_options
def add(options: Options, pattern: str, name: str | None, **fields: Any) -> None:
    """Watch the files that match a glob, and print the watcher's name. Quote the glob."""
    glob, cwd = os.path.expanduser(pattern), str(Path.cwd())  # noqa: PTH111 (Path's raises on `~*.tmp`)
    digest = hashlib.sha256(os.fsencode(f"{Path(cwd, glob)} {fields['action']}")).hexdigest()
    chosen = name or f"watch_{digest[:8]}"
    defined = options.run(
        lambda client: client.get_kernel().watchers.define(name=chosen, pattern=glob, cwd=cwd, **fields)
    )
    print_result(options, defined, chosen)


@watch.command("list")
@click.option("--app", help="Only this app's.")
@paged
@with_options
def list_watchers(options: Options, **query: Any) -> None:
    """List watchers."""

    def row(each: Watcher) -> Sequence[object]:
        return (
            each.name,
            each.app,
            Path(each.folder, each.pattern),
            each.action,
            describe_target(each),
            describe_firing(each.last),
        )

    page = options.run(lambda client: client.get_kernel().watchers.list(**query))
    print_page(options, page, ["Name", "App", "Pattern", "Action", "Target", "Last"], row, "No watchers.")
