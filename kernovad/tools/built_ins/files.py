"""`file-read`, `file-write` and `database-query`."""

import asyncio
from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.tools import ToolFailed
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Folder, Jobs, Workspace
from kernovad.tools.source import Call

_MAX_BYTES = 8 * 2**20


class FileRead(Arguments):
    """Read a text file, or list a folder, in the workspace. `offset` skips characters."""

    path: str
    offset: Annotated[int, Meta(ge=0)] = 0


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


def read_text(folder: Folder, path: str) -> str:
    data = folder.read(path, _MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise ToolFailed(f"`{path}` is larger than {_MAX_BYTES // 2**20} MiB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ToolFailed(f"`{path}` is not UTF-8 text.") from None


def file_tools(workspace: Workspace, jobs: Jobs, query_timeout_ms: int) -> list[BuiltIn[Any]]:
    async def read(call: Call, arguments: FileRead) -> str | list[str]:
        def look() -> str | list[str]:
            folder = workspace.of(call.run.owner)
            names = folder.list(arguments.path)
            return read_text(folder, arguments.path)[arguments.offset :] if names is None else names

        return await asyncio.to_thread(look)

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
