import asyncio

import click

from kernova_client import Kernova
from kernova_client.errors import NotFound
from kernova_client.protocol.erasure import OwnerRemoved
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import plain, print_json, print_json_line, print_table


@click.group(invoke_without_command=True)
@with_options
def owners(options: Options) -> None:
    """List owners, export all that one has, or erase it. Alone, it lists."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        context.invoke(list_owners)


@owners.command("list")
@with_options
def list_owners(options: Options) -> None:
    """List owners, with how much each has."""
    page = options.run(lambda app: app.get_kernel().owners.list(limit=10_000))
    if options.json:
        print_json(page)
        return
    rows = ((each.owner, each.memories, each.documents, each.threads, each.runs) for each in page.items)
    print_table(("Owner", "Memories", "Documents", "Threads", "Runs"), rows, empty="There are no owners.")


@owners.command()
@click.argument("owner")
@with_options
def export(options: Options, owner: str) -> None:
    """Print all that is stored for OWNER, as one JSON record a line."""

    async def print_all(app: Kernova) -> None:
        cursor = None
        while True:
            page = await app.get_kernel().owners.export(owner=owner, cursor=cursor)
            for record in page.items:
                print_json_line(record)
            if (cursor := page.next_cursor) is None:
                return

    options.run(print_all)


@owners.command()
@click.argument("names", nargs=-1, required=True, metavar="OWNER...")
@with_options
def remove(options: Options, names: tuple[str, ...]) -> None:
    """Erase each OWNER for good: its memories, documents, threads, runs, rules, tokens and files."""

    async def erase(app: Kernova, owner: str) -> bool:
        existed = (await app.get_kernel().owners.list(owner=owner)).items
        # It is removed in any case, which finishes a removal that a crash cut short.
        removed = await app.get_kernel().owners.remove(owner=owner)
        if is_found := bool(existed or removed.backups):
            _report(options, owner, removed)
        return is_found

    async def erase_all(app: Kernova) -> list[bool]:
        # Removals that overlap share their rebuilds of the database.
        return await asyncio.gather(*(erase(app, owner) for owner in names))

    names = tuple(dict.fromkeys(names))
    found = options.run(erase_all)
    if missing := [f"`{owner}`" for owner, is_found in zip(names, found, strict=True) if not is_found]:
        raise NotFound(f"There is no owner {' or '.join(missing)}. `kernovad owners` lists them.")


def _report(options: Options, owner: str, removed: OwnerRemoved) -> None:
    if options.json:
        print_json(removed)
        return
    click.echo(f"Removed {plain(owner)}.")
    if removed.kept_workspace:
        click.echo(f"Its workspace is outside the data folder, and was left: {plain(removed.kept_workspace)}")
    if removed.backups:
        click.echo("These earlier copies still have it. Delete those that you need not keep:")
        click.echo("\n".join(f"  {plain(path)}" for path in removed.backups))
