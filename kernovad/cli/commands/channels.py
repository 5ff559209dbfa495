import sys

import click

from kernovad.cli.options import Options, with_options
from kernovad.cli.output import plain, print_json, print_page, print_result


@click.group(invoke_without_command=True)
@with_options
def channels(options: Options) -> None:
    """List or add channels, admit their senders, send a message through one, or remove one."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        context.invoke(list_channels)


@channels.command("list")
@with_options
def list_channels(options: Options) -> None:
    """List channels, with their addresses and any problems."""
    page = options.run(lambda app: app.get_kernel().channels.list(limit=10_000))
    print_page(
        options,
        page,
        ("Name", "Type", "URL", "Agent", "App", "State"),
        lambda each: (
            *(each.name, each.type, each.url, each.agent, each.app),
            each.problem or ("connected" if each.connected else "connecting"),
        ),
        "There are no channels.",
    )


@channels.command()
@click.argument("type", required=False)
@click.option("--name", help="The channel's name. Default: its type.")
@click.option("--token", help="The bot's token. A terminal asks for it, which keeps it out of your history.")
@click.option("--base-url", help="In place of the service's own host.")
@click.option("--agent", help="The agent that answers. Default: assistant.")
@click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Any other option of its type."
)
@with_options
def add(
    options: Options, type: str | None, name: str | None, assignments: tuple[str, ...], **flags: str | None
) -> None:
    """Connect a channel of a TYPE such as telegram, and store it. On a terminal, it asks for what it needs."""
    from kernovad.cli import setup
    from kernovad.config.loader import from_assignments

    if type is None and not setup.is_interactive(options):
        raise click.UsageError("Give the channel's TYPE, such as telegram.")
    type = (type or setup.ask_for_channel_type(optional=False)).lower()
    given = from_assignments(assignments) | {key: value for key, value in flags.items() if value}
    channel = setup.add_channel(options, name or type, given | {"type": type})
    if channel is None:
        sys.exit(1)
    if options.json:
        print_json(channel)
    else:
        click.echo(setup.next_steps(channel))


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
    print_result(options, done, f"Removed the channel {name}.")


@channels.command()
@click.argument("code")
@click.option(
    "--owner", help="An existing owner, such as default, whose memories and threads the sender gets."
)
@with_options
def pair(options: Options, code: str, owner: str | None) -> None:
    """Admit the sender who was given CODE. An address, such as slack:U024BE7LH, also serves."""
    paired = options.run(lambda app: app.get_kernel().channels.pair(code, owner=owner))
    print_result(
        options, paired, f"{paired.sender} is now heard on {paired.channel}, as the owner {paired.owner}."
    )


@channels.command()
@click.argument("address")
@with_options
def unpair(options: Options, address: str) -> None:
    """Undo the pairing of the sender at ADDRESS, such as sms:+15550100."""
    done = options.run(lambda app: app.get_kernel().channels.unpair(address))
    print_result(options, done, f"{address} is no longer paired.")


@channels.command()
@with_options
def senders(options: Options) -> None:
    """List the senders who wait with a code, and those who are paired."""
    page = options.run(lambda app: app.get_kernel().channels.senders(limit=10_000))
    print_page(
        options,
        page,
        ("Address", "Owner", "State"),
        lambda each: (
            f"{each.channel}:{each.sender}",
            each.owner,
            f"waits with the code {each.code}" if each.code else "paired",
        ),
        "No sender is paired, or waits to be.",
    )
