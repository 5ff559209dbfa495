import asyncio
import contextlib
import sys
from datetime import timedelta

import click

from kernova_client import Kernova
from kernova_client.errors import DaemonUnavailable
from kernova_client.protocol.base import Params
from kernova_client.protocol.daemon import STATUS, Status
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import format_fields, plain, print_json, print_json_line

_REFRESH_S = 1.0
_CLEAR_SCREEN = "\x1b[H\x1b[J"


@click.command()
@click.option("--live", is_flag=True, help="Show it afresh each second, until Ctrl-C.")
@with_options
def status(options: Options, live: bool) -> None:
    """Show the daemon's health and load. Exits with 3 if none is running, and 1 if it is unhealthy."""
    if live:
        with contextlib.suppress(KeyboardInterrupt):
            options.run(lambda app: _follow(app, options.json), may_start=False)
        return
    report = options.run(lambda app: app.get_kernel().daemon.status(), may_start=False)
    if options.json:
        print_json(report)
    else:
        click.echo(_format_status(report))
    sys.exit(0 if report.healthy else 1)


async def _follow(app: Kernova, as_json: bool) -> None:
    while True:
        try:
            report = await app._client.connection.send(STATUS, Params(), repeat=False)
        except DaemonUnavailable:
            report = None
        if as_json:
            print_json_line(report)
        else:
            text = _format_status(report) if report else "The daemon does not answer. Waiting for it."
            click.echo(_CLEAR_SCREEN + text if sys.stdout.isatty() else text + "\n")
        await asyncio.sleep(_REFRESH_S)


def _format_status(report: Status) -> str:
    uptime = timedelta(seconds=report.uptime_ms // 1000)
    fields = {
        "Daemon": f"{report.version}, process {report.pid}, up {uptime}",
        "Health": f"{count} problem{'s' * (count > 1)}" if (count := len(report.problems)) else "good",
        "Data": report.data_dir,
        "Model": report.model or "none",
        "Runs": ", ".join(f"{number} {state}" for state, number in report.runs.items()),
        "Approvals": f"{report.pending_approvals} pending",
        "Clients": report.clients - 1,
    }
    if embedder := report.components.get("embedder"):
        fields["Embedder"] = f"{embedder['name']}, {embedder['state']}"
    if gateway := report.components.get("gateway"):
        fields["Gateway"] = gateway["url"] or "closed"
    if replica := report.components.get("replication"):
        fields["Replica"] = f"{replica['url']}, {replica['mode'] if replica['available'] else 'out of reach'}"
    if project := report.components.get("project"):
        fields["Project"] = f"{project['path']}, {'serving' if project['serving'] else 'not serving'}"
    problems = [f"- {plain(' '.join(problem.split()))}" for problem in report.problems]
    return "\n\n".join(filter(None, (format_fields(fields), "\n".join(problems))))
