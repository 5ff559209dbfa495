import os
import sys
from typing import Any

import click

from kernova_client import Kernova
from kernova_client.errors import NotFound
from kernova_client.protocol.base import Done
from kernova_client.protocol.rag import Passage
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import plain, print_json, print_page, print_result

_owner = click.option("--owner", help="Whose documents. Default: default")


@click.group()
def rag() -> None:
    """Ingest documents, and search them."""


@rag.command()
@click.argument("paths", nargs=-1, required=True)
@_owner
@click.option("--shared", is_flag=True, help="Let every owner find them.")
@with_options
def ingest(options: Options, paths: tuple[str, ...], **fields: Any) -> None:
    """Ingest files or folders: text, HTML, PDF, Office, mail and more. Exits with 1 if it could ingest none."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, disable=options.json) as progress:
        task = progress.add_task("Ingesting", total=None)

        def advance(done: int, total: int) -> None:
            progress.update(task, completed=done, total=total)

        report = options.run(
            lambda app: app.get_kernel().rag.ingest_files(*paths, on_progress=advance, **fields)
        )
    if options.json:
        print_json(report)
    else:
        for skipped in report.skipped:
            click.echo(plain(f"Skipped: {skipped.reason}"), err=True)
        for document in report.documents:
            for warning in document.warnings:
                click.echo(plain(f"Warning: {document.source}: {warning}"), err=True)
        chunks = sum(document.chunks for document in report.documents)
        click.echo(
            f"Files ingested: {len(report.documents)}. Chunks: {chunks}. Skipped: {len(report.skipped)}."
        )
    sys.exit(0 if report.documents else 1)


@rag.command()
@click.argument("query")
@_owner
@click.option("--limit", default=5, show_default=True)
@with_options
def query(options: Options, query: str, **fields: Any) -> None:
    """Find passages, best first, each with its source and position."""
    passages = options.run(lambda app: app.get_kernel().rag.query(query, **fields))
    if options.json:
        print_json(passages)
        return
    for passage in passages:
        click.secho(plain(f"{_location(passage)}  {passage.heading}  ({passage.score:.2f})"), bold=True)
        click.echo(plain(passage.content) + "\n")
    if not passages:
        click.echo("Nothing found.")


@rag.command("list")
@_owner
@click.option("--limit", default=100, show_default=True)
@click.option("--cursor", help="Where the last page left off.")
@with_options
def list_documents(options: Options, **fields: Any) -> None:
    """List documents."""
    page = options.run(lambda app: app.get_kernel().rag.list(**fields))
    print_page(
        options,
        page,
        ("Source", "Format", "Chunks", "Shared"),
        lambda each: (each.source, each.format, each.chunks, "yes" * each.shared),
        "No documents.",
    )


@rag.command()
@click.argument("source")
@_owner
@click.option("--shared", is_flag=True, help="It was ingested as shared.")
@with_options
def remove(options: Options, source: str, **fields: Any) -> None:
    """Delete a document, by its source or by the path that it was ingested from."""

    async def by_either_name(app: Kernova) -> Done:
        try:
            return await app.get_kernel().rag.remove(source, **fields)
        except NotFound:
            return await app.get_kernel().rag.remove(os.path.abspath(source), **fields)  # noqa: PTH100

    done = options.run(by_either_name)
    print_result(options, done, f"Removed {source}.")


def _location(passage: Passage) -> str:
    if passage.page:
        return f"{passage.source}, page {passage.page}"
    return f"{passage.source}:{passage.start_line}-{passage.end_line}"
