import sys

import click

from kernovad.cli.options import Options, with_options
from kernovad.cli.output import plain, print_json, print_table


@click.group(invoke_without_command=True)
@with_options
def channels(options: Options) -> None:
    """List channels, send a message through one, or remove one."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        context.invoke(list_channels)


@channels.command("list")
@with_options
def list_channels(options: Options) -> None:
    """List channels, with their addresses and any problems."""
    page = options.run(lambda app: app.get_kernel().channels.list(limit=10_000))
    if options.json:
        print_json(page)
        return
    rows = (
        (
            *(each.name, each.type, each.url, each.agent, each.app),
            each.problem or ("connected" if each.connected else "connecting"),
        )
        for each in page.items
    )
    print_table(("Name", "Type", "URL", "Agent", "App", "State"), rows, empty="There are no channels.")


@channels.command()
@click.argument("address")
@click.argument("content")
@click.option("--subject", help="The subject of an email.")
@with_options
def send(options: Options, address: str, content: str, subject: str | None) -> None:
    """Send CONTENT to an ADDRESS such as slack:#ops. Exits with 1 unless it has been delivered."""
    receipt = options.run(lambda app: app.send(address, content, subject=subject))
    if options.json:
        print_json(receipt)
    elif receipt.error:
        click.echo(f"Error: {plain(receipt.error.message)}", err=True)
    else:
        click.echo("Sent." if receipt.success else f"Not delivered yet. Run {receipt.run_id} carries on.")
    sys.exit(0 if receipt.success else 1)


@channels.command()
@click.argument("name")
@with_options
def remove(options: Options, name: str) -> None:
    """Disconnect a channel, and forget its secrets."""
    done = options.run(lambda app: app.get_kernel().channels.remove(name))
    if options.json:
        print_json(done)
    else:
        click.echo(f"Removed the channel {plain(name)}.")
