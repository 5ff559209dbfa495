import click

from kernova_client.errors import StorageError
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json
from kernovad.cli.starter import starter_files


@click.command()
@click.option("--provider", help="The default model's provider.")
@click.option("--model", help="The default model, as provider/model or with --provider.")
@with_options
def init(options: Options, provider: str | None, model: str | None) -> None:
    """Make a data folder, with settings and skills to edit. Files that exist are left alone."""
    folder = options.folder()
    created, kept = [], []
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, text in starter_files("/".join(filter(None, (provider, model)))).items():
            path = folder / name
            if path.exists():
                kept.append(name)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            created.append(name)
    except OSError as error:
        raise StorageError(f"Cannot write to the data folder {folder}: {error.strerror}.") from None
    if options.json:
        print_json({"dataDir": str(folder), "created": created, "kept": kept})
        return
    for verb, names in (("Created", created), ("Kept", kept)):
        for name in names:
            click.echo(f"{verb} {folder / name}")
