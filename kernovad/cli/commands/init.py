import click

from kernova_client.errors import StorageError
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json
from kernovad.cli.templates import starter_files
from kernovad.daemon.private_files import make_private


@click.command()
@click.option("--name", help="What the agents call themselves. It goes in the constitution.")
@click.option("--provider", help="The default model's provider.")
@click.option("--model", help="The default model, as provider/model or with --provider.")
@click.option(
    "--vector-search/--no-vector-search",
    default=None,
    help="Embed memories, with the provider if it can; or search only their text. Default: embed on this machine.",
)
@with_options
def init(
    options: Options, name: str | None, provider: str | None, model: str | None, vector_search: bool | None
) -> None:
    """Make a data folder, with settings and skills to edit. Files that exist are left alone."""
    folder = options.folder()
    files = starter_files("/".join(filter(None, (provider, model))), name, vector_search)
    created, kept = [], []
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file, text in files.items():
            path = folder / file
            if path.exists():
                kept.append(file)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", errors="replace")
            created.append(file)
        make_private(folder)
    except OSError as error:
        raise StorageError(f"Cannot write to the data folder {folder}: {error.strerror}.") from None
    if options.json:
        print_json({"dataDir": str(folder), "created": created, "kept": kept})
        return
    for verb, names in (("Created", created), ("Kept", kept)):
        for file in names:
            click.echo(f"{verb} {folder / file}")
    if kept and (name or provider or model or vector_search is not None):
        click.echo("Flags change no file that was kept. Edit it, or use `kernovad config --set`.", err=True)
