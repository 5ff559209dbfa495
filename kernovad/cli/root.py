"""The top of the command line: finding a command, and turning errors into messages and exit codes."""

import importlib
import pkgutil
import re
import sys

import click
import msgspec

from kernova_client._wire import failure_of
from kernova_client.errors import ConfigError, DaemonUnavailable, InvalidParams, KernovaError
from kernovad import __version__
from kernovad.cli import commands
from kernovad.cli.options import Options, common_options
from kernovad.cli.output import plain

COMMAND_FOR_METHOD = {
    "agent.list": "call agent.list",
    "app.list": "apps list",
    "approval.list": "approvals list",
    "channel.list": "channels list",
    "channel.senders": "channels senders",
    "grant.list": "grants list",
    "memory.list": "memory list",
    "process.list": "processes list",
    "rag.list": "rag list",
    "run.list": "runs list",
    "schedule.list": "schedules list",
    "thread.list": "threads list",
    "token.list": "token list",
    "tool.list": "tools list",
    "trigger.list": "triggers list",
    "watcher.list": "watch list",
    "workflow.list": "workflows list",
}
_SEE_METHOD = re.compile(rf"(?<=\b[Ss]ee )({'|'.join(map(re.escape, COMMAND_FOR_METHOD))})(?=\.$)")


def _with_commands(message: str) -> str:
    """The daemon's errors refer to RPC methods. At a shell, name the command instead."""
    return _SEE_METHOD.sub(lambda method: f"`kernovad {COMMAND_FOR_METHOD[method[0]]}`", message)


_EXIT_CODES = {ConfigError: 2, InvalidParams: 2, DaemonUnavailable: 3}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(importlib.import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, package_name="kernova")
@common_options
def root() -> None:
    """A daemon that owns AI agents and their work, and survives kill -9."""


def main() -> None:
    options = Options()
    try:
        root(obj=options, prog_name=None if sys.argv[0].endswith("kernova") else "kernovad")
    except KernovaError as error:
        if options.json:
            click.echo(msgspec.json.encode({"error": failure_of(error)}))
        click.echo(f"Error: {plain(_with_commands(error.message))}", err=True)
        sys.exit(_EXIT_CODES.get(type(error), 1))
