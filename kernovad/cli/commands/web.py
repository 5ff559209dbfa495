import contextlib
import os
import sys
import webbrowser

import click

from kernova_client import Kernova
from kernova_client.protocol.web import LINK, CreateLink, Link
from kernovad.cli.control import start_detached
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json
from kernovad.cli.target import target_of


@click.command()
@click.option("--print-url", is_flag=True, help="Only print the link.")
@click.option("--owner", help="Sign in as this user, who sees only their own chat. Default: as an admin.")
@click.option("--app", "app_name", help="The one app whose agents that user may ask.")
@with_options
def web(options: Options, print_url: bool, owner: str | None, app_name: str | None) -> None:
    """Open the browser app, by a link that works once. A daemon is started if none is running."""

    async def make_link(app: Kernova) -> Link:
        return await app._client.connection.send(LINK, CreateLink(owner=owner, app=app_name))

    # One that a client starts for itself would leave with this command.
    target = target_of(options)
    if target.stopped_folder and not target.is_service:
        with contextlib.redirect_stdout(sys.stderr):
            start_detached(options, {}, reset=False)
    link = options.run(make_link, may_start=False)
    if options.json:
        print_json(link)
        return
    click.echo(link.url)
    if not print_url and not (_has_display() and webbrowser.open(link.url)):
        click.echo("Open that link in a browser. It works once, for 10 minutes.", err=True)


def _has_display() -> bool:
    """Without one, Python would start a text browser, which would use the link up."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
