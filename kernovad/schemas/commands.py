"""The command line's reference page, as Markdown."""

import inspect
from collections.abc import Iterator

import click

from kernovad.cli.root import root
from kernovad.schemas.reference import GENERATED

_COMMON = ("data_dir", "url", "json", "help")


def cli_page() -> str:
    context = click.Context(root, info_name="kernovad")
    lines = [
        GENERATED + "# Commands\n",
        "[Running the daemon](../how-to/daemon.md) gives the exit codes. "
        "These options work before or after any command:\n",
        *_options(context, [param for param in root.params if param.name in _COMMON]),
        *_commands(context, root),
    ]
    return "\n".join(lines)


def _commands(parent: click.Context, group: click.Group) -> Iterator[str]:
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        if command is None or command.hidden:
            continue
        context = click.Context(command, parent, name)
        heading = "##" if group is root else "###"
        yield f"{heading} {context.command_path.removeprefix('kernovad ')}\n"
        yield f"`{' '.join([context.command_path, *command.collect_usage_pieces(context)])}`\n"
        yield inspect.cleandoc(command.help or "").replace("\b\n", "") + "\n"
        yield from _options(context, [param for param in command.params if param.name not in _COMMON])
        if isinstance(command, click.Group):
            yield from _commands(context, command)


def _options(context: click.Context, params: list[click.Parameter]) -> Iterator[str]:
    records = [param.get_help_record(context) for param in params if isinstance(param, click.Option)]
    rows = [f"| `{_cell(flags)}` | {_cell(meaning)} |" for flags, meaning in filter(None, records)]
    if rows:
        yield from ("| Option | Meaning |", "|---|---|", *rows, "")


def _cell(text: str) -> str:
    return text.replace("|", "\\|")
