"""Changing `kernova.toml`, and leaving the rest of it as its author wrote it."""

import contextlib
import os
import tempfile
import tomllib
from collections.abc import Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from kernova_client.errors import ConfigError, StorageError
from kernovad.config import last_start
from kernovad.config.loader import Tree, load_settings, merge, read_toml, to_settings
from kernovad.config.section import Secret
from kernovad.config.settings import Settings


def key_path(key: str) -> list[str]:
    """The parts of a dotted key. As in TOML, a part that holds a dot is quoted."""
    try:
        node = tomllib.loads(f"{key} = 0")
    except tomllib.TOMLDecodeError:
        return key.strip().split(".")
    path = []
    while isinstance(node, dict) and node:
        name, node = next(iter(node.items()))
        path.append(name)
    return path or [key]


def value_at(tree: Any, path: Sequence[str]) -> Any:
    for name in path:
        tree = tree.get(name) if isinstance(tree, Mapping) else None
    return tree


def edit_settings(file: Path, values: Mapping[str, Any], environ: Mapping[str, str]) -> list[str]:
    """Set these keys, or remove those whose value is None. Return the keys that a variable overrides."""
    folder, file = file.parent, file.resolve()
    tree = read_toml(file) if file.exists() else {}
    paths = {key: key_path(key) for key in values}
    is_in_file = {key: value_at(tree, path) is not None for key, path in paths.items()}
    for key, value in values.items():
        if value is None:
            _remove(tree, paths[key])
        else:
            tree = merge(tree, _nested(paths[key], value))
    # A flag gives every value as text. The file gets each in the type that its setting has.
    typed = _revealed(to_settings(tree, "the change"))
    for key, path in paths.items():
        table = value_at(typed, path[:-1])
        if (
            values[key] is None
            and not is_in_file[key]
            and not (isinstance(table, dict) and path[-1] in table)
        ):
            raise ConfigError(f"`{key}` is not set in {file}.", key=key)

    try:
        original = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
        document = tomlkit.parse(original.replace("\r\n", "\n"))
        for key, value in values.items():
            _put(document, paths[key], value, typed)
        text = document.as_string()
        if _revealed(to_settings(tomllib.loads(text), str(file))) != typed:
            raise ConfigError(f"The change does not fit the layout of {file}. Make it in an editor.")
        _replace(file, text.replace("\n", "\r\n") if "\r\n" in original else text)
    except OSError as error:
        raise StorageError(f"Cannot write to {file}: {error.strerror}.") from None
    last_start.forget_flags(folder, list(paths.values()))
    in_force = _revealed(load_settings([file], environ, {}))
    return [key for key, path in paths.items() if value_at(in_force, path) != value_at(typed, path)]


def _revealed(settings: Settings) -> Tree:
    tree: Tree = msgspec.to_builtins(settings, enc_hook=Secret.reveal)
    return tree


def _nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _remove(tree: MutableMapping[str, Any], path: Sequence[str]) -> None:
    table = value_at(tree, path[:-1])
    if isinstance(table, MutableMapping):
        table.pop(path[-1], None)


def _put(document: MutableMapping[str, Any], path: list[str], given: Any, typed: Tree) -> None:
    if given is None:
        _remove(document, path)
    elif isinstance(given, dict) and given:
        for name, value in given.items():
            _put(document, [*path, name], value, typed)
    elif given != {} or value_at(document, path) is None:
        _assign(document, path, {} if given == {} else value_at(typed, path))


def _assign(table: MutableMapping[str, Any], path: list[str], value: Any) -> None:
    if len(path) > 1 and path[0] in table:
        _assign(table[path[0]], path[1:], value)
    else:
        table[path[0]] = _nested(path[1:], value)


def _replace(file: Path, text: str) -> None:
    """A crash leaves the old file or the new one. A file that is new is private, since it may hold keys."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(prefix=f".{file.name}.", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            template = (file if file.exists() else file.parent).stat()
            # Root may edit a service's file, which its own user must still be able to read.
            with contextlib.suppress(PermissionError):
                os.fchown(descriptor, template.st_uid, template.st_gid)
            if file.exists():
                os.fchmod(descriptor, template.st_mode)
            stream.write(text.encode())
            stream.flush()
            os.fsync(descriptor)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
