"""`file-read`, `file-write` and `database-query`."""

import asyncio
from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.tools import ToolFailed
from kernovad.readers.pool import Readers
from kernovad.readers.values import File
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Folder, Jobs, Workspace
from kernovad.tools.source import Call

_MAX_BYTES = 20 * 2**20


class FileRead(Arguments):
    """Read a file as Markdown, unless `raw`, or list a folder, in the workspace. `offset` skips characters.
    `start_line` and `end_line` give those lines, as they are written."""

    path: str
    offset: Annotated[int, Meta(ge=0)] = 0
    raw: bool = False
    start_line: Annotated[int, Meta(ge=0)] = 0
    end_line: Annotated[int, Meta(ge=0)] = 0


class FileWrite(Arguments):
    """Write a text file in the workspace."""

    path: str
    content: str
    append: bool = False


class DatabaseQuery(Arguments):
    """Run a read-only SQL query on a SQLite file in the workspace."""

    path: str
    query: str
    params: list[str | int | float | None] = []


def read_bytes(folder: Folder, path: str) -> bytes:
    data = folder.read(path, _MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise ToolFailed(f"`{path}` is larger than {_MAX_BYTES // 2**20} MiB.")
    return data


def _lines(text: str, wanted: FileRead) -> str:
    lines = text.removesuffix("\n").split("\n")
    chosen = lines[max(wanted.start_line - 1, 0) : wanted.end_line or None]
    if not chosen:
        raise ToolFailed(f"That range is empty. `{wanted.path}` has the lines 1 to {len(lines)}.")
    return "\n".join(chosen)


def file_tools(
    workspace: Workspace, jobs: Jobs, readers: Readers, query_timeout_ms: int
) -> list[BuiltIn[Any]]:
    async def read(call: Call, arguments: FileRead) -> str | list[str]:
        def read_or_list() -> bytes | list[str]:
            folder = workspace.of(call.run.owner)
            names = folder.list(arguments.path)
            return read_bytes(folder, arguments.path) if names is None else names

        found = await asyncio.to_thread(read_or_list)
        if isinstance(found, list):
            return found
        has_range = bool(arguments.start_line or arguments.end_line)
        is_raw = arguments.raw or (has_range and b"\0" not in found and not found.startswith(b"%PDF"))
        text = (await readers.read(File(found, arguments.path, raw=is_raw))).markdown
        return (_lines(text, arguments) if has_range else text)[arguments.offset :]

    async def write(call: Call, arguments: FileWrite) -> dict[str, Any]:
        data = arguments.content.encode()
        await call.begin(repeatable=not arguments.append)
        folder = await asyncio.to_thread(workspace.of, call.run.owner)
        await asyncio.to_thread(folder.write, arguments.path, data, append=arguments.append)
        return {"path": arguments.path, "bytes": len(data)}

    async def query(call: Call, arguments: DatabaseQuery) -> Any:
        await call.begin(repeatable=True)
        path = await asyncio.to_thread(lambda: workspace.of(call.run.owner).locate(arguments.path))
        job = {"path": str(path), "sql": arguments.query, "params": arguments.params}
        return await jobs.run("query", job, query_timeout_ms)

    return [
        BuiltIn("file-read", FileRead, read),
        BuiltIn("file-write", FileWrite, write, idempotent=False),
        BuiltIn("database-query", DatabaseQuery, query),
    ]
