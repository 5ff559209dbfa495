import click

from kernovad.cli.options import Options, paged, with_options
from kernovad.cli.output import print_page, print_result


@click.group()
def apps() -> None:
    """List the apps that have definitions, and remove them."""


@apps.command("list")
@paged
@with_options
def list_apps(options: Options, limit: int, cursor: str | None) -> None:
    """List apps."""
    page = options.run(lambda client: client.get_kernel().apps.list(limit=limit, cursor=cursor))
    columns = ["Name", "Definitions", "Clients"]
    print_page(options, page, columns, lambda app: (app.name, app.definitions, app.clients), "No apps.")


@apps.command()
@click.argument("name")
@with_options
def remove(options: Options, name: str) -> None:
    """Remove all of an app's definitions. Its runs stay."""
    print_result(
        options,
        options.run(lambda client: client.get_kernel().apps.remove(name)),
        f"Removed the app `{name}`.",
    )
