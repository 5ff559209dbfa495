"""`kernovad memory export` and `import`: JSON Lines, one entry a line."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from kernova_client import Kernova
from kernova_client.errors import Conflict, InvalidParams, StorageError
from kernova_client.protocol.base import Listing
from kernova_client.protocol.transfer import EXPORT, IMPORT, ImportMemories, IncomingMemory, PortableMemory
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import json_line, print_result

_BATCH_ENTRIES = 100
_BATCH_BYTES = 2**20


@click.command("export")
@click.argument("file", default="-", type=click.Path(path_type=Path, allow_dash=True, dir_okay=False))
@click.option("--owner", help="Only this owner's entries. Default: everyone's.")
@with_options
def export_memory(options: Options, file: Path, owner: str | None) -> None:
    """Write the entries as JSON Lines, to a new FILE or to standard output."""
    if str(file) == "-":
        options.run(lambda app: _write(app, owner, sys.stdout.buffer))
        return
    if file.exists():
        raise Conflict(f"{file} exists, and an export replaces nothing. Choose another name.")
    draft = file.with_name(f"{file.name}.partial")
    try:
        draft.touch(0o600)
        with draft.open("wb") as stream:
            count = options.run(lambda app: _write(app, owner, stream))
        draft.rename(file)
    except OSError as error:
        raise StorageError(f"Cannot write to {file}: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()
    print_result(options, {"path": str(file), "exported": count}, f"Exported {_entries(count)} to {file}.")


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--owner", help="Give every entry to this owner.")
@with_options
def import_memory(options: Options, file: BinaryIO, owner: str | None) -> None:
    """Store the entries of a JSON Lines FILE, or of -, that are not there yet. A bad line stops all of it."""
    entries = _read(file)
    counts = options.run(lambda app: _store(app, entries, owner))
    skipped = f"{counts['present']} there already, {counts['expired']} expired"
    print_result(options, counts, f"Imported {_entries(counts['added'])} ({skipped}).")


async def _write(app: Kernova, owner: str | None, stream: BinaryIO) -> int:
    query, count = Listing(owner=owner, limit=1000), 0
    while True:
        page = await app._client.call(EXPORT, query)
        stream.writelines(f"{json_line(entry)}\n".encode() for entry in page.items)
        count += len(page.items)
        if page.next_cursor is None:
            return count
        query.cursor = page.next_cursor


def _read(file: BinaryIO) -> list[PortableMemory]:
    entries = []
    for number, line in enumerate(file, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                entries.append(msgspec.json.decode(text, type=PortableMemory))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            cause = "It is not UTF-8 text" if isinstance(error, UnicodeError) or b"\0" in line else error
            message = f"Line {number} of {file.name}: {cause}. Each line must be one JSON object. Nothing was imported."
            raise InvalidParams(message, line=number) from None
    return entries


async def _store(app: Kernova, entries: list[PortableMemory], owner: str | None) -> dict[str, int]:
    counts = {"added": 0, "present": 0, "expired": 0}
    copies: Counter[tuple[object, ...]] = Counter()
    originals: defaultdict[str, list[str]] = defaultdict(list)
    for batch in _batches(entries):
        incoming = []
        for entry in batch:
            identity = (owner or entry.owner, entry.shared, entry.created_at, entry.content)
            incoming.append(IncomingMemory(entry, copies[identity], originals.pop(entry.id or "", [])))
            copies[identity] += 1
        imported = await app._client.call(IMPORT, ImportMemories(incoming, owner=owner))
        for entry, id in zip(batch, imported.ids, strict=True):
            if entry.summary and id:
                originals[entry.summary].append(id)
        expired = imported.ids.count(None)
        counts["added"] += imported.added
        counts["expired"] += expired
        counts["present"] += len(batch) - imported.added - expired
    return counts


def _batches(entries: list[PortableMemory]) -> Iterator[list[PortableMemory]]:
    """Split entries into batches. A summary goes in a later batch than its sources, since it needs their new ids."""
    batch: list[PortableMemory] = []
    size = 0
    for entry in entries:
        is_summary = entry.id is not None and any(each.summary == entry.id for each in batch)
        if is_summary or len(batch) == _BATCH_ENTRIES or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += len(msgspec.json.encode(entry))
    if batch:
        yield batch


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count} entries"
