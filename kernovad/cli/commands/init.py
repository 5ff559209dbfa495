import os
import sys

import click

from kernova_client.errors import StorageError
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json
from kernovad.cli.templates import starter_files
from kernovad.config import CONFIG_NAME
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
@click.option(
    "--channel-url", help="The channel's service, if it is one of your own, such as a Bot API server."
)
@click.option("--no-input", is_flag=True, help="Ask no questions, even on a terminal.")
@with_options
def init(
    options: Options,
    name: str | None,
    provider: str | None,
    model: str | None,
    vector_search: bool | None,
    channel_url: str | None,
    no_input: bool,
) -> None:
    """Make a data folder, with settings and skills to edit. Files that exist are left alone.

    On a terminal, and with no model named, it asks for a provider, a time zone and a channel, and tries each.
    """
    folder = options.folder()
    is_new = not os.path.exists(folder / CONFIG_NAME)  # noqa: PTH110
    asks = is_new and sys.stdin.isatty() and not (no_input or options.json or provider or model)
    answers = _ask_for_settings() if asks else {}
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
    if answers:
        from kernovad.config.editor import edit_settings

        edit_settings(folder / CONFIG_NAME, answers, os.environ)
    if options.json:
        print_json({"dataDir": str(folder), "created": created, "kept": kept})
        return
    for verb, names in (("Created", created), ("Kept", kept)):
        for file in names:
            click.echo(f"{verb} {folder / file}")
    if kept and (name or provider or model or vector_search is not None):
        click.echo("Flags change no file that was kept. Edit it, or use `kernovad config --set`.", err=True)
    if asks:
        _set_up_channel(options, channel_url)


def _ask_for_settings() -> dict[str, object]:
    from kernovad.cli import setup

    return setup.ask_for_model() | {"timezone": setup.ask_for_timezone()}


def _set_up_channel(options: Options, url: str | None) -> None:
    from kernovad.cli import setup

    type = setup.ask_for_channel_type(optional=True)
    given = {"type": type} | ({"base_url": url} if url else {})
    channel = None if type == "none" else setup.add_channel(options, type, given)
    later = "Talk to it with `kernovad chat`. `kernovad channels add` adds a channel."
    click.echo(setup.next_steps(channel) if channel else later)
