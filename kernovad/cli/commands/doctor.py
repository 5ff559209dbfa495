import asyncio
import sys

import click

from kernovad.cli.options import Options, with_options
from kernovad.cli.output import plain, print_json
from kernovad.cli.target import target_of

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@with_options
def doctor(options: Options) -> None:
    """Try the settings, socket, database, replica, model, embedder and sandbox. Exits with 1 if any fails."""
    from kernovad.cli.doctor_checks import diagnose

    checks = asyncio.run(diagnose(options, target_of(options)))
    if options.json:
        print_json(checks)
    else:
        for check in checks:
            state = click.style(f"{check.state:7}", fg=_COLOURS[check.state])
            click.echo(f"{state}  {check.name:8}  {plain(check.detail)}")
            if check.remedy:
                click.echo(f"{'':19}{plain(check.remedy)}")
    sys.exit(1 if any(check.state == "failed" for check in checks) else 0)
