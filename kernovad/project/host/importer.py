"""Imports the package `agents` from a snapshot of its sources, and never from the disk.

This lets an old version start again. It also means that an import inside a handler gets the version that its host
serves, and that cached bytecode cannot hide a save made within the same second.
"""

import importlib.abc
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import ModuleType

from kernovad.project.folder import PACKAGE
from kernovad.project.messages import Folder


def module_name(path: str) -> str:
    *folders, name = PurePosixPath(path.removesuffix(".py")).parts
    parts = folders if name == "__init__" else [*folders, name]
    # A dot in a file's name would otherwise make it a package.
    return ".".join(part.replace(".", "\N{ONE DOT LEADER}") for part in parts)


def install(version: Folder) -> None:
    sys.meta_path.insert(0, _Importer(version))
    sys.path.insert(0, version.path)


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, version: Folder) -> None:
        implied = {
            f"{folder}/__init__.py": b""
            for path in version.sources
            for folder in PurePosixPath(path).parents[:-1]
        }
        sources = implied | version.sources
        self._modules = {
            module_name(path): (Path(version.path, path), source) for path, source in sources.items()
        }

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] != PACKAGE:
            return None
        if fullname not in self._modules:
            raise ModuleNotFoundError(f"No module named {fullname!r}", name=fullname)
        file, _ = self._modules[fullname]
        below = [str(file.parent)] if file.stem == "__init__" else None
        return importlib.util.spec_from_file_location(
            fullname, file, loader=self, submodule_search_locations=below
        )

    def exec_module(self, module: ModuleType) -> None:
        file, source = self._modules[module.__name__]
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
