import click

from kernova_client import Kernova
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json, print_result, print_table


@click.command()
@click.argument("run_id", required=False)
@click.option("--all", "everything", is_flag=True, help="Release every held run.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=100, help="How many to list.")
@with_options
def release(options: Options, run_id: str | None, everything: bool, limit: int) -> None:
    """Let a run go on that is held since a restore, or as part of a loop. With no RUN_ID, list those that are held."""
    if not run_id and not everything:
        options.run(lambda app: _list(app, limit, options.json))
        return
    # A daemon that was started only for this command would exit before the runs had finished.
    released = options.run(
        lambda app: app.get_kernel().runs.release(run_id=run_id, all=everything), may_start=False
    )
    print_result(options, released, f"Released {released.count} run{'s' * (released.count != 1)}.")


async def _list(app: Kernova, limit: int, as_json: bool) -> None:
    held = await app.get_kernel().runs.held(limit=limit)
    if as_json:
        print_json(held)
        return
    rows = (
        (run.run_id, run.kind, run.name, run.owner, f"{run.created_at:%Y-%m-%d %H:%M:%S}", run.parent_id)
        for run in held.items
    )
    print_table(("Run", "Kind", "Name", "Owner", "Created (UTC)", "Parent"), rows, empty="No run is held.")
    if held.next_cursor:
        click.echo("There are more. Raise --limit to see them.")
    if held.items:
        click.echo(
            "\nOne from a backup may have gone further after it was taken, and would then repeat that work.\n"
            "Release one by its id, or all with --all. `kernovad runs cancel ID` drops one."
        )
