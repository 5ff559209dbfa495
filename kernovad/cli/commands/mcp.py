import click

from kernovad.cli.options import Options, with_options


@click.command()
@click.option("--owner", help="Whose memory and threads the client uses.")
@with_options
def mcp(options: Options, owner: str | None) -> None:
    """Offer the agents and memory to an MCP client, on standard input and output."""
    from kernovad.cli.mcp_server import mcp_server

    options.run(lambda app: mcp_server(app, owner).run_stdio_async())
