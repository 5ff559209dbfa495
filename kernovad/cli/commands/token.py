import math

import click

from kernova_client.protocol.base import Role
from kernovad.cli.options import Choice, Options, with_options
from kernovad.cli.output import print_json, print_result, print_table


@click.group()
def token() -> None:
    """Make, list and revoke the tokens that the gateway asks for."""


@token.command()
@click.option("--role", type=Choice(["user", "worker", "admin"]), default="user", show_default=True)
@click.option("--owner", help="The owner that a user acts as.")
@click.option("--app", "app_name", help="The one app that it may use.")
@click.option("--handler", "handlers", multiple=True, metavar="KIND:NAME", help="What a worker may serve.")
@click.option("--name", default="", help="A label, for the list.")
@click.option(
    "--days", type=click.FloatRange(0, 100_000, min_open=True), help="Let it expire after this many days."
)
@with_options
def create(
    options: Options,
    role: Role,
    owner: str | None,
    app_name: str | None,
    handlers: tuple[str, ...],
    name: str,
    days: float | None,
) -> None:
    """Make a token, and print it. It is never shown again."""
    if role == "worker" and app_name is None:
        raise click.UsageError("A worker's token needs --app, the app whose handlers it serves.")
    ttl_ms = math.ceil(days * 86_400_000) if days else None
    created = options.run(
        lambda app: app.get_kernel().gateway.create_token(
            role=role, owner=owner, app=app_name, handlers=list(handlers), name=name, ttl_ms=ttl_ms
        )
    )
    if options.json:
        print_json(created)
    else:
        click.echo(created.token)
        click.echo(f"It will not be shown again. To revoke it: kernovad token revoke {created.id}", err=True)


@token.command("list")
@with_options
def list_tokens(options: Options) -> None:
    """List tokens, without their secrets."""
    page = options.run(lambda app: app.get_kernel().gateway.list_tokens(limit=10_000))
    if options.json:
        print_json(page)
        return
    rows = (
        (
            each.id,
            each.name,
            each.role,
            each.owner,
            each.app,
            " ".join(each.handlers),
            f"{each.created_at:%Y-%m-%d}",
            each.expires_at and f"{each.expires_at:%Y-%m-%d %H:%M} UTC",
        )
        for each in page.items
    )
    columns = ("ID", "Name", "Role", "Owner", "App", "Handlers", "Made", "Expires")
    print_table(columns, rows, empty="There are no tokens. Make one with `kernovad token create`.")


@token.command()
@click.argument("id")
@with_options
def revoke(options: Options, id: str) -> None:
    """Remove a token, and close its connections."""
    done = options.run(lambda app: app.get_kernel().gateway.revoke_token(id))
    print_result(options, done, f"Revoked {id}.")
