import click

from kernova_client.protocol.approvals import Grant
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import json_line, print_page, print_result


@click.group(invoke_without_command=True)
@with_options
def grants(options: Options) -> None:
    """List and revoke what was approved with --always. Alone, it lists."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        context.invoke(list_grants)


@grants.command("list")
@click.option("--owner", help="Only this owner's.")
@with_options
def list_grants(options: Options, owner: str | None) -> None:
    """List standing grants, oldest first."""
    page = options.run(lambda app: app.get_kernel().grants.list(owner=owner, limit=10_000))
    print_page(
        options,
        page,
        ("Id", "Owner", "By", "Made", "Allows"),
        lambda each: (each.id, each.owner, each.granted_by, f"{each.created_at:%Y-%m-%d}", _scope(each)),
        "There are no grants.",
    )


@grants.command()
@click.argument("id")
@with_options
def revoke(options: Options, id: str) -> None:
    """Remove a grant, so that its calls need approval again."""
    done = options.run(lambda app: app.get_kernel().grants.revoke(id))
    print_result(options, done, f"Revoked {id}.")


def _scope(grant: Grant) -> str:
    if grant.host:
        return f"any request to {grant.host}"
    return (
        f"any call to {grant.tool}"
        if grant.arguments is None
        else f"{grant.tool} {json_line(grant.arguments)}"
    )
