import sys

import click

from kernova_client import Kernova
from kernovad.cli.options import Options, with_options


@click.command()
@click.option("--allow-shell", is_flag=True, help="Approve the shell commands of this dashboard's own chats.")
@with_options
def ui(options: Options, allow_shell: bool) -> None:
    """Open the dashboard: chat, runs, approvals, memory, tasks, rules and live events."""
    if options.json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("The dashboard needs a terminal. For scripts, use `kernovad status --json`.")

    from kernovad.tui.app import Dashboard

    async def show(app: Kernova) -> int | None:
        # Check now that the token is an admin's, while an error can still be printed.
        await app.get_kernel().daemon.status()
        dashboard = Dashboard(app, allow_shell=allow_shell)
        await dashboard.run_async()
        return dashboard.return_code

    sys.exit(options.run(show))
