"""All that is stored for an owner, as pages of records."""

import base64
from typing import Any

from kernova_client.errors import NotFound
from kernova_client.protocol.base import Page
from kernova_client.protocol.erasure import ExportOwner, OwnerRecord
from kernovad import clock
from kernovad.auth import owner_exists
from kernovad.store import Reader, dump, load
from kernovad.tools.sandbox import Workspace

_PAGE_CHARS = 2**20
_PAGE_ROWS = 1000
# Bytes are given in pieces, so that no record outgrows a message.
_PIECE_BYTES = 2**20
_TIMES = ("created_at", "ended_at", "time")
_JSON = (
    "body",
    "input",
    "output",
    "error",
    "result",
    "data",
    "arguments",
    "metadata",
    "tags",
    "recipe",
    "scope",
)

_ENTRIES = "entries JOIN spaces ON spaces.id = entries.space"
# For each type of record: the number that orders them, their fields, and their tables.
_QUERIES = {
    "memory": (
        "entries.id",
        "content, layer, tags, source, shared, metadata, created_at",
        f"{_ENTRIES} JOIN memories ON memories.id = entries.id",
    ),
    "passage": (
        "entries.id",
        "source, position, title, content, metadata",
        f"{_ENTRIES} JOIN chunks ON chunks.id = entries.id JOIN documents ON documents.id = document",
    ),
    "journal": ("seq", "type, content, metadata, created_at", "journal JOIN entries ON entries.id = entry"),
    "session": ("rowid", "id, goal, status", "journal_sessions"),
    "thread": ("id", "name, agent, summary, created_at", "threads"),
    "message": (
        "messages.id",
        "name AS thread, run_id, body, messages.created_at",
        "messages JOIN threads ON threads.id = messages.thread",
    ),
    "run": ("seq", "id, parent_id, kind, name, status, input, output, error, created_at, ended_at", "runs"),
    "step": ("steps.rowid", "run_id, steps.key, result, steps.error", "steps JOIN runs ON runs.id = run_id"),
    "approval": ("seq", "id, run_id, tool, arguments, status, decision_reason, created_at", "approvals"),
    "grant": ("seq", "id, scope, created_at", "grants"),
    "event": ("seq", "type, run_id, data, time", "events"),
    "rule": ("id", "kind, body", "rules JOIN contents USING (hash)"),
    "tool": ("id", "recipe", "made_tools"),
    "spend": (
        "id",
        "date(day * 86400, 'unixepoch') AS day, model, input_tokens, output_tokens, usd",
        "spend",
    ),
}
_TYPES = [*_QUERIES, "attachment", "file"]


def export(db: Reader, workspace: Workspace, query: ExportOwner) -> Page[OwnerRecord]:
    """A cursor is the number of a type, the number of its last record, and an offset in that record's bytes."""
    if not owner_exists(db, query.owner):
        raise NotFound(f"There is no owner `{query.owner}`. See owner.list.")
    index, after, offset = map(int, (query.cursor or "0.0.0").split("."))
    if index >= len(_TYPES):
        return Page([])
    type = _TYPES[index]
    if type in _QUERIES:
        records, last = _rows(db, type, query.owner, after)
        return Page(records, f"{index}.{last}.0" if records else f"{index + 1}.0.0")

    found = (
        _attachment(db, query.owner, after, offset)
        if type == "attachment"
        else _file(workspace, query.owner, after, offset)
    )
    if found is None:
        return Page([], f"{index + 1}.0.0" if index + 1 < len(_TYPES) else None)
    number, name, piece = found
    record = OwnerRecord(type, {"name": name, "offset": offset, "base64": base64.b64encode(piece).decode()})
    is_last = len(piece) < _PIECE_BYTES
    return Page([record], f"{index}.{number}.0" if is_last else f"{index}.{after}.{offset + len(piece)}")


def _rows(db: Reader, type: str, owner: str, after: int) -> tuple[list[OwnerRecord], int]:
    number, fields, tables = _QUERIES[type]
    names = [
        field.rpartition(" AS ")[2].rpartition(".")[2] for field in fields.replace(", '", ",'").split(", ")
    ]
    sql = f"SELECT {number}, {fields} FROM {tables} WHERE owner = ? AND {number} > ? ORDER BY 1 LIMIT {_PAGE_ROWS}"
    records, chars = [], 0
    cursor = db.connection.execute(sql, (owner, after))
    for after, *values in cursor:  # noqa: B007
        records.append(
            OwnerRecord(
                type, {name: _exported_value(name, value) for name, value in zip(names, values, strict=True)}
            )
        )
        if (chars := chars + len(dump(values))) > _PAGE_CHARS:
            break
    cursor.close()
    return records, after


def _exported_value(name: str, value: Any) -> Any:
    return load(value) if name in _JSON else clock.optional_moment(value) if name in _TIMES else value


def _attachment(db: Reader, owner: str, after: int, offset: int) -> tuple[int, str, bytes] | None:
    sql = (
        "SELECT id, hash, substr(data, ?, ?) FROM attachments WHERE owner = ? AND id > ? ORDER BY id LIMIT 1"
    )
    row = db.one(sql, (offset + 1, _PIECE_BYTES, owner, after))
    return (row[0], row[1], row[2] or b"") if row else None


def _file(workspace: Workspace, owner: str, after: int, offset: int) -> tuple[int, str, bytes] | None:
    folder = workspace.of(owner)
    paths = folder.files()
    return (
        (after + 1, paths[after], folder.read(paths[after], _PIECE_BYTES, offset))
        if after < len(paths)
        else None
    )
