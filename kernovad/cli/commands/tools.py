import sys
from typing import Any

import click

from kernova_client import Kernova
from kernova_client.protocol.base import new_id
from kernovad.cli.approval_prompts import with_approval_prompts
from kernovad.cli.options import Options, json_object, with_options
from kernovad.cli.output import plain, print_json, print_page, print_result, print_table


@click.group()
def tools() -> None:
    """List and call tools."""


@tools.command("list")
@click.option("--app", help="Leave out the tools of other apps.")
@click.option("--owner", help="Whose made tools to show.")
@with_options
def list_tools(options: Options, app: str | None, owner: str | None) -> None:
    """List the built-in tools that are on, and those of apps, agents and MCP servers."""
    page = options.run(lambda client: client.get_kernel().tools.list(app=app, owner=owner, limit=10_000))
    print_page(
        options,
        page,
        ["Name", "From", "Approval", "Description"],
        lambda tool: (
            tool.name,
            tool.app or tool.source,
            "needed" if tool.requires_approval else "",
            tool.description.partition("\n")[0],
        ),
        "No tools.",
    )


@tools.command()
@click.argument("name")
@click.argument("arguments", type=json_object, default="{}", metavar="[JSON]")
@click.option("--app", help="The tool's app, where several have one of that name.")
@click.option("--owner", help="Whom the call is for.")
@click.option("--dry-run", is_flag=True, help="Check and log the call, but do not execute it.")
@with_options
def invoke(options: Options, **call: Any) -> None:
    """Call a tool, under the same policy and approvals as an agent's call."""
    call["run_id"] = new_id("run")
    result = options.run(
        with_approval_prompts(call["run_id"], lambda app: app.get_kernel().tools.invoke(**call))
    )
    if options.json:
        print_json(result)
    elif result.error:
        click.echo(f"Error: {plain(result.error.message)}", err=True)
    elif isinstance(result.output, str):
        click.echo(plain(result.output))
    else:
        print_json(result.output)
    sys.exit(0 if result.success else 1)


@tools.command()
@click.argument("name")
@click.option("--app", help="The tool's app, where several have one of that name.")
@click.option("--owner", help="The owner of a made tool.")
@with_options
def remove(options: Options, **which: Any) -> None:
    """Remove an app's tool, or one that an agent made."""
    done = options.run(lambda app: app.get_kernel().tools.remove(**which))
    print_result(options, done, f"Removed {which['name']}.")


@tools.command()
@with_options
def servers(options: Options) -> None:
    """Show whether each MCP server is up."""

    async def report(app: Kernova) -> Any:
        # A listing waits for the servers that are still starting.
        await app.get_kernel().tools.list(limit=1)
        return (await app.get_kernel().daemon.status()).components.get("mcp", {})

    found = options.run(report)
    if options.json:
        print_json(found)
        return
    rows = ((name, server["state"], server["tools"], server["problem"]) for name, server in found.items())
    print_table(["Server", "State", "Tools", "Problem"], rows, empty="No MCP server is configured.")
