from typing import Any, get_args

import click

from kernova_client.protocol.memory import Maintained, MemoryEntry, MemoryLayer
from kernovad.cli.memory_transfer import export_memory, import_memory
from kernovad.cli.options import Choice, Options, milliseconds, with_options
from kernovad.cli.output import plain, print_json, print_page, print_result, print_table

_layer = click.option("--layer", "--tier", type=Choice([*get_args(MemoryLayer), "system1", "system2"]))
_owner = click.option("--owner", help="Whose memory. Default: default")
_tags = click.option("--tag", "tags", multiple=True, help="May be given several times.")
_any_owner = click.option("--owner", help="Only this owner's. Default: everyone's")


@click.group()
def memory() -> None:
    """Store, find and look after memories."""


@memory.command()
@click.argument("content")
@_layer
@_tags
@_owner
@click.option("--importance", type=float, help="From 0 to 1. Default: the layer's")
@click.option("--source", help="Where it came from.")
@click.option("--shared", is_flag=True, help="Let every owner find it.")
@click.option("--ttl-ms", type=milliseconds, help="Delete it after this long.")
@click.option("--replaces", metavar="ID", help="An entry that is no longer true.")
@click.option("--pinned", is_flag=True, default=None, help="Show it in every prompt.")
@with_options
def add(options: Options, content: str, tags: tuple[str, ...], **fields: Any) -> None:
    """Store an entry, by default in longterm."""
    _print_entry(options, options.run(lambda app: app.remember(content, tags=list(tags), **fields)), "Stored")


@memory.command()
@click.argument("query")
@_layer
@_tags
@_owner
@click.option("--limit", default=10, show_default=True)
@with_options
def recall(options: Options, query: str, tags: tuple[str, ...], **fields: Any) -> None:
    """Find entries by words and by meaning, best first."""
    found = options.run(lambda app: app.recall(query, tags=list(tags), **fields))
    if options.json:
        print_json(found)
    else:
        rows = ((f"{entry.score:.2f}", entry.id, entry.layer, entry.content) for entry in found)
        print_table(("Score", "Id", "Layer", "Content"), rows, empty="Nothing found.")


memory.add_command(recall, "search")


@memory.command("list")
@_layer
@_tags
@_owner
@click.option("--shared", is_flag=True, help="List the shared entries.")
@click.option("--limit", default=20, show_default=True)
@click.option("--cursor", help="Where the last page left off.")
@with_options
def list_entries(options: Options, tags: tuple[str, ...], **fields: Any) -> None:
    """List entries, last stored first."""
    page = options.run(lambda app: app.get_kernel().memory.list(tags=list(tags), **fields))
    print_page(
        options,
        page,
        ("Id", "Layer", "Importance", "Tags", "Content"),
        lambda entry: (
            entry.id,
            entry.layer + _state(entry),
            f"{entry.importance:.2f}",
            ", ".join(entry.tags),
            entry.content,
        ),
        "No memories.",
    )


@memory.command()
@click.argument("id")
@with_options
def forget(options: Options, id: str) -> None:
    """Delete an entry."""
    done = options.run(lambda app: app.get_kernel().memory.forget(id))
    if options.json:
        print_json(done)
    else:
        click.echo(f"Forgot {plain(id)}.")
        if done.shown_for:
            click.echo("It was shown for the answers of these runs, which are kept and may repeat it:")
            rows = ((each.run_id, each.owner, each.thread_id) for each in done.shown_for)
            print_table(("Run", "Owner", "Thread"), rows, empty="")


@memory.command()
@click.argument("id")
@with_options
def pin(options: Options, id: str) -> None:
    """Show an entry in every prompt."""
    _print_entry(options, options.run(lambda app: app.get_kernel().memory.pin(id)), "Pinned")


@memory.command()
@click.argument("id")
@with_options
def unpin(options: Options, id: str) -> None:
    """Show an entry only where it is relevant."""
    _print_entry(options, options.run(lambda app: app.get_kernel().memory.pin(id, False)), "Unpinned")


@memory.command()
@click.argument("id")
@with_options
def restore(options: Options, id: str) -> None:
    """Put back an entry that was replaced."""
    _print_entry(options, options.run(lambda app: app.get_kernel().memory.restore(id)), "Restored")


@memory.command()
@click.argument("id")
@_layer
@with_options
def promote(options: Options, id: str, **fields: Any) -> None:
    """Move an entry to the next more lasting layer, or to the one named."""
    _print_entry(options, options.run(lambda app: app.get_kernel().memory.promote(id, **fields)), "Put")


@memory.command()
@_owner
@with_options
def stats(options: Options, owner: str | None) -> None:
    """Show how full each layer is, and the embedder's state."""
    report = options.run(lambda app: app.get_kernel().memory.stats(owner=owner))
    if options.json:
        print_json(report)
        return
    rows = (
        (name, layer.entries, layer.archived, f"{layer.tokens:,} of {layer.budget:,}")
        for name, layer in report.layers.items()
    )
    print_table(("Layer", "Entries", "Archived", "Active tokens"), rows, empty="")
    embedder = report.embedder
    line = f"Embedder: {embedder.name}, {embedder.state}, {embedder.pending} waiting. {embedder.detail or ''}"
    click.echo(plain(line.strip()))


@memory.command()
@_any_owner
@with_options
def decay(options: Options, owner: str | None) -> None:
    """Archive the entries that have faded."""
    _print_count(options, options.run(lambda app: app.get_kernel().memory.decay(owner=owner)), "Archived")


@memory.command()
@_any_owner
@with_options
def cleanup(options: Options, owner: str | None) -> None:
    """Delete the entries that have expired."""
    _print_count(options, options.run(lambda app: app.get_kernel().memory.cleanup(owner=owner)), "Deleted")


@memory.command()
@_any_owner
@with_options
def consolidate(options: Options, owner: str | None) -> None:
    """Summarise and archive the least important entries of nearly full layers."""
    _print_count(
        options, options.run(lambda app: app.get_kernel().memory.consolidate(owner=owner)), "Summarised"
    )


def _state(entry: MemoryEntry) -> str:
    if entry.replaced_by:
        return " (replaced)"
    return " (pinned)" if entry.pinned else " (archived)" * entry.archived


def _print_entry(options: Options, entry: MemoryEntry, verb: str) -> None:
    print_result(options, entry, f"{verb} {entry.id} in {entry.layer}.")


def _print_count(options: Options, result: Maintained, verb: str) -> None:
    print_result(options, result, f"{verb} {result.count} {'entry' if result.count == 1 else 'entries'}.")


memory.add_command(export_memory)
memory.add_command(import_memory)
