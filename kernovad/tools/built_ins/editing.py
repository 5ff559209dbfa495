"""`file-edit` and `file-search`."""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import pathspec
from msgspec import Meta

from kernova_client.errors import KernovaError
from kernova_client.protocol.tools import ToolFailed
from kernovad.tools.built_ins.files import read_bytes
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Folder, Jobs, Workspace
from kernovad.tools.source import Call

_MAX_SEARCHED_BYTES = 64 * 2**20
_MAX_FILE_BYTES = 4 * 2**20
_MAX_FILES = 20_000
_MAX_LISTED = 200
_SEARCH_CPU_MS = 10_000
_NEVER_SEARCHED = [".git/", "node_modules/", ".venv/", "__pycache__/"]


class FileEdit(Arguments):
    """Replace exact text in a file of the workspace. `old` must occur once, unless `all`."""

    path: str
    old: Annotated[str, Meta(min_length=1)]
    new: str
    all: bool = False


class FileSearch(Arguments):
    """Find the lines that match a regular expression, in the workspace's files. With no `pattern`, list the files.
    `glob`, such as *.py, narrows them."""

    pattern: str = ""
    path: str = "."
    glob: str = ""
    ignore_case: bool = False


def editing_tools(workspace: Workspace, jobs: Jobs) -> list[BuiltIn[Any]]:
    # The calls of one reply run together, and each edit must see the one before.
    editing = asyncio.Lock()

    async def edit(call: Call, arguments: FileEdit) -> dict[str, Any]:
        async with editing:
            await call.begin(repeatable=False)
            return await asyncio.to_thread(lambda: _edit(workspace.of(call.run.owner), arguments))

    async def search(call: Call, arguments: FileSearch) -> str:
        folder = await asyncio.to_thread(workspace.of, call.run.owner)
        paths = await asyncio.to_thread(_paths, folder, arguments)
        lines, skipped = paths, 0
        if arguments.pattern:
            texts, skipped = await asyncio.to_thread(_texts, folder, paths)
            job = {"pattern": arguments.pattern, "ignore_case": arguments.ignore_case, "texts": texts}
            lines = await jobs.run("search", job | {"limit": _MAX_LISTED + 1}, _SEARCH_CPU_MS)
        notes = [f"[These are the first {_MAX_LISTED}. Narrow the search.]"] * (len(lines) > _MAX_LISTED)
        notes += [f"[{skipped} files were too large to search, or could not be read.]"] * bool(skipped)
        return "\n".join([*(lines[:_MAX_LISTED] or ["Nothing was found."]), *notes])

    return [
        BuiltIn("file-edit", FileEdit, edit, idempotent=False),
        BuiltIn("file-search", FileSearch, search),
    ]


def _edit(folder: Folder, edit: FileEdit) -> dict[str, Any]:
    """It works on bytes, so that the rest of the file stays exactly as it is."""
    data, old, new = read_bytes(folder, edit.path), edit.old.encode(), edit.new.encode()
    # A model writes `\n`, whatever the file's lines end with.
    if data.count(b"\r\n") * 2 > data.count(b"\n") and b"\r" not in old + new:
        old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
    count = data.count(old)
    if count == 0:
        raise ToolFailed(
            f"`old` is not in `{edit.path}`, so nothing changed. Read the file, and copy it exactly."
        )
    if count > 1 and not edit.all:
        raise ToolFailed(
            f"`old` occurs {count} times, so nothing changed. Add lines around it, or set `all`."
        )
    if not new.isascii() and data.decode(errors="replace").encode() != data:
        raise ToolFailed(f"`{edit.path}` is not UTF-8, so only ASCII can be put in it. Nothing changed.")
    folder.write(edit.path, data.replace(old, new), append=False)
    return {"path": edit.path, "replaced": count, "line": data.count(b"\n", 0, data.index(old)) + 1}


def _paths(folder: Folder, search: FileSearch) -> list[str]:
    if folder.list(search.path) is None:
        return [search.path]
    try:
        wanted = pathspec.GitIgnoreSpec.from_lines([search.glob or "*"])
    except ValueError:
        raise ToolFailed(f"`{search.glob}` is not a glob.") from None
    found = []
    for count, path in enumerate(_walk(folder, folder.resolve(search.path))):
        if count == _MAX_FILES:
            raise ToolFailed(f"There are over {_MAX_FILES} files. Give a `path` with fewer.")
        if wanted.match_file(path):
            found.append(path)
    return found


def _walk(folder: Folder, top: Path) -> Iterator[str]:
    """The files that Git would not ignore, by the workspace's own `.gitignore`. No link is followed."""
    try:
        rules = read_bytes(folder, ".gitignore").decode("utf-8-sig", "replace").splitlines()
        ignored = pathspec.GitIgnoreSpec.from_lines([*rules, *_NEVER_SEARCHED])
    except (KernovaError, ValueError):
        ignored = pathspec.GitIgnoreSpec.from_lines(_NEVER_SEARCHED)
    # A folder that was asked for by name is searched, ignored or not.
    if top != folder.root and ignored.match_file(f"{top.relative_to(folder.root)}/"):
        ignored = pathspec.GitIgnoreSpec.from_lines([])
    for here, folders, names in os.walk(top):
        inside = PurePosixPath(Path(here).relative_to(folder.root))
        folders[:] = sorted(
            name
            for name in folders
            if Path(here, name) != folder.hidden and not ignored.match_file(f"{inside / name}/")
        )
        for path in sorted(str(inside / name) for name in names if not Path(here, name).is_symlink()):
            if path.isprintable() and not ignored.match_file(path):
                yield path


def _texts(folder: Folder, paths: list[str]) -> tuple[dict[str, str], int]:
    """The text files among these, and how many had to be left out."""
    texts, skipped, room = {}, 0, _MAX_SEARCHED_BYTES
    for path in paths:
        try:
            data = folder.read(path, _MAX_FILE_BYTES + 1)
        except KernovaError:
            skipped += 1
            continue
        if b"\0" in data:
            continue
        if len(data) > min(_MAX_FILE_BYTES, room):
            skipped += 1
        else:
            texts[path], room = data.decode("utf-8-sig", "replace"), room - len(data)
    return texts, skipped
