import sys
from datetime import timedelta

import click

from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_fields, print_json


@click.command()
@with_options
def status(options: Options) -> None:
    """Show the daemon's health and load. Exits with 3 if none is running, and 1 if it is unhealthy."""
    report = options.run(lambda app: app.get_kernel().daemon.status(), may_start=False)
    if options.json:
        print_json(report)
    else:
        uptime = timedelta(seconds=report.uptime_ms // 1000)
        print_fields(
            {
                "Daemon": f"{report.version}, process {report.pid}, up {uptime}",
                "Health": "; ".join(report.problems) or "good",
                "Data": report.data_dir,
                "Model": report.model or "none",
                "Runs": ", ".join(f"{count} {state}" for state, count in report.runs.items()),
                "Approvals": f"{report.pending_approvals} pending",
                "Clients": report.clients - 1,
            }
        )
    sys.exit(0 if report.healthy else 1)
