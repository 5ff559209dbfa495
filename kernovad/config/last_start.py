"""What a data folder remembers of how its daemon was started, so that the next start serves it in the same way."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from kernova_client.errors import ConfigError
from kernovad.config.atomic import write_atomically
from kernovad.config.loader import Tree, environment_layers, merge
from kernovad.config.settings import Settings

FILE_NAME = "kernova.flags"
HOW_TO_RESET = "`kernovad start --reset` forgets the flags and the model of earlier starts."


class LastStart(msgspec.Struct, omit_defaults=True):
    flags: Tree = {}
    """Those of every `start` and `restart` since the last `--reset`."""
    variables_with_flags: Tree = {}
    """The settings in the environment when flags were last given. A variable that is set later beats a flag."""
    arguments: Tree = {}
    """The last start's other settings that are in no file: a script's arguments, and variables."""
    model: str | None = None


def read(data_dir: Path) -> LastStart:
    file = data_dir / FILE_NAME
    try:
        return msgspec.json.decode(file.read_bytes(), type=LastStart)
    except (FileNotFoundError, NotADirectoryError):
        return LastStart()
    except (OSError, msgspec.DecodeError) as error:
        raise ConfigError(f"Cannot read {file}: {error}. {HOW_TO_RESET}") from None


def write(data_dir: Path, last: LastStart) -> None:
    write_atomically(data_dir / FILE_NAME, msgspec.json.encode(last))


def forget_flags(data_dir: Path, paths: Sequence[Sequence[str]]) -> None:
    """Drop the flags for keys that have just been changed in the file, which they would otherwise override."""
    last = read(data_dir)
    before = msgspec.json.encode(last)
    for *tables, name in paths:
        table = last.flags
        for each in tables:
            table = inner if isinstance(inner := table.get(each), dict) else {}
        table.pop(name, None)
    if msgspec.json.encode(last) != before:
        write(data_dir, last)


def variables(environ: Mapping[str, str]) -> Tree:
    return merged(*(tree for _, tree in environment_layers(environ)))


def merged(*layers: Tree) -> Tree:
    tree: Tree = {}
    for layer in layers:
        tree = merge(tree, layer)
    return tree


def changed(tree: Tree, earlier: Tree) -> Tree:
    """The part of a tree that an earlier one lacks, or has another value for."""
    differing = {}
    for name, value in tree.items():
        if isinstance(value, dict) and isinstance(earlier.get(name), dict):
            differing[name] = changed(value, earlier[name])
        elif value != earlier.get(name):
            differing[name] = value
    return {name: value for name, value in differing.items() if value != {}}


def without_secrets(tree: Tree, settings: Settings) -> Tree:
    def keep(part: Tree, masked: Tree) -> Tree:
        return {
            name: keep(value, masked[name]) if isinstance(value, dict) else value
            for name, value in part.items()
            if masked.get(name) is not None
        }

    return keep(tree, msgspec.to_builtins(settings, enc_hook=lambda _secret: None))
