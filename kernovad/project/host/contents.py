"""Imports the user's modules, and finds what they define and on which line."""

import ast
import contextlib
import importlib
import importlib.metadata
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any, NamedTuple

from kernova_client.app import Definition
from kernova_client.errors import KernovaError
from kernovad.project.host import importer
from kernovad.project.messages import Code, Folder, LoadError

_MAX_MESSAGE = 2000


class DefinitionError(Exception):
    def __init__(self, problem: LoadError) -> None:
        self.problem = problem


class Place(NamedTuple):
    file: str
    line: int | None = None


class Found(NamedTuple):
    value: Definition | Callable[..., Any]
    """A definition, or a `setup` function."""
    place: Place


@dataclass
class Contents:
    root: Path | None
    """The project's folder."""
    found: dict[int, Found] = field(default_factory=dict)
    """Keyed by identity, since one file may import what another defines."""
    warnings: list[str] = field(default_factory=list)

    @contextlib.contextmanager
    def locating_errors(self, place: Place) -> Iterator[None]:
        """Attribute any error to the innermost line of the user's own code, or else to `place`."""
        try:
            yield
        except (Exception, SystemExit) as error:
            lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
            text = error.message if isinstance(error, KernovaError) else f"{type(error).__name__}: {error}"
            if isinstance(error, SyntaxError) and error.filename:
                lines.append((error.filename, error.lineno))
                text = f"{type(error).__name__}: {error.msg}"
            own = [Place(name, line) for file, line in lines if (name := self._own_name(file, place))]
            text = text[:_MAX_MESSAGE].encode(errors="backslashreplace").decode()
            raise DefinitionError(LoadError(text, *(own[-1] if own else place))) from None

    def _own_name(self, file: str, place: Place) -> str | None:
        path = Path(file)
        if self.root is None:
            module = place.file.partition(":")[0].partition(".")[0]
            return file if module in path.with_suffix("").parts else None
        is_own = path.is_relative_to(self.root) and "site-packages" not in path.relative_to(self.root).parts
        return path.relative_to(self.root).as_posix() if is_own else None

    def take_module(self, module: ModuleType, file: str, lines: dict[str, int]) -> None:
        for name, value in list(vars(module).items()):
            place = Place(file, lines.get(name))
            if name == "setup" and getattr(value, "__module__", None) == module.__name__:
                self.take(value, place)
            elif not name.startswith("_"):
                for each in value if isinstance(value, list | tuple) else [value]:
                    if is_definition(each):
                        self.take(each, place)

    def take(self, value: Any, place: Place) -> None:
        earlier = self.found.get(id(value))
        if earlier is None or (place.line and not earlier.place.line):
            self.found[id(value)] = Found(value, place)


def is_definition(value: object) -> bool:
    """Checks the type and not the value, because a lazy proxy may have any attribute, or raise."""
    return issubclass(type(value), Definition)


def gather(code: Code) -> Contents:
    return _project(code) if isinstance(code, Folder) else _plugin(code.target)


def _project(version: Folder) -> Contents:
    contents = Contents(Path(version.path))
    importer.install(version)
    for path, source in version.sources.items():
        if _is_helper(path):
            continue
        with contents.locating_errors(Place(path)):
            module = importlib.import_module(importer.module_name(path))
            statements = ast.parse(source).body
            contents.take_module(module, path, _lines_of(statements))
        contents.warnings += [
            f"{path}:{line}: This definition is not loaded. Assign it to a name."
            for line in _discarded_definitions(module, statements)
        ]
    _refuse_duplicate_names(contents)
    return contents


def _plugin(target: str) -> Contents:
    contents, place = Contents(None), Place(target)
    with contents.locating_errors(place):
        loaded = importlib.metadata.EntryPoint("", target, "").load()
        if isinstance(loaded, ModuleType):
            contents.take_module(loaded, target, {})
            return contents
        for each in loaded if isinstance(loaded, list | tuple) else [loaded]:
            if not is_definition(each) and not callable(each):
                raise TypeError(f"{each!r} is not a module, a definition or a function of the app.")
            contents.take(each, place)
    return contents


def _is_helper(path: str) -> bool:
    return any(part.startswith("_") and part != "__init__.py" for part in PurePosixPath(path).parts)


def _lines_of(statements: list[ast.stmt]) -> dict[str, int]:
    """The line on which a module defines each of its names. Imported names are left out."""
    lines = {}
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            lines[statement.name] = min(each.lineno for each in (statement, *statement.decorator_list))
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            lines |= {name.id: statement.lineno for name in names if isinstance(name.ctx, ast.Store)}
        else:
            lines |= _lines_of(
                [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.stmt)]
            )
    return lines


def _discarded_definitions(module: ModuleType, statements: list[ast.stmt]) -> Iterator[int]:
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name(name))):
                if getattr(vars(module).get(name), "__module__", "").startswith("kernova_client."):
                    yield statement.lineno


def _refuse_duplicate_names(contents: Contents) -> None:
    """Refuse two definitions of one name, as when a file is copied. One would silently replace the other."""
    seen: dict[tuple[type, object], Place] = {}
    for value, place in contents.found.values():
        name = getattr(value, "id", None) or getattr(value, "name", None)
        if is_definition(value) and name:
            if first := seen.get((type(value), name)):
                raise DefinitionError(
                    LoadError(f"`{name}` is also defined in {first.file}. Rename one.", *place)
                )
            seen[type(value), name] = place
