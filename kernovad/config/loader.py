"""Reading settings. Flags and arguments beat the environment, which beats files."""

import contextlib
import difflib
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from kernova_client._choices import convert
from kernova_client.errors import ConfigError
from kernovad.config.durations import duration_ms
from kernovad.config.env_files import with_env_files
from kernovad.config.section import Secret
from kernovad.config.settings import Settings
from kernovad.config.zone_names import zone_name
from kernovad.redaction import redact_arguments, redact_url, redact_value

CONFIG_NAME = "kernova.toml"

Tree = dict[str, Any]

_VARIABLES = {
    "KERNOVA_ENV": "env",
    "KERNOVA_DEBUG": "debug",
    "KERNOVA_THREAD_HISTORY": "thread_history",
    "KERNOVA_MODEL": "models.default",
    "LLM_PROVIDER": "models.default",
    "KERNOVA_EMBEDDER": "memory.embedder",
}
# Likely guesses, for which the nearest spelling is the wrong setting.
_COMMON_GUESSES = {
    "model": "models.default",
    "api_key": "providers.<provider>.api_key",
    "port": "gateway.port",
}
_UNKNOWN = re.compile(r"unknown field `(?P<name>.*?)`(?: - at `\$\.(?P<table>.*)`)?$", re.DOTALL)


def load_settings(
    files: Sequence[Path], environ: Mapping[str, str], overrides: Tree, defaults: Tree | None = None
) -> Settings:
    """The settings, in which later files win, and last of them that of the project, if they name one."""
    data_dir = files[0].parent if files else Path()
    variables = with_env_files(environ, data_dir) if files else environ
    settings = _settings_from(files, variables, overrides, defaults or {})
    if not settings.project:
        return settings
    project = (data_dir / os.path.expanduser(settings.project)).resolve()  # noqa: PTH111
    variables = with_env_files(environ, data_dir, str(project)) if files else environ
    return _settings_from(
        [*files, project / CONFIG_NAME], variables, overrides | {"project": str(project)}, defaults or {}
    )


def _settings_from(
    files: Sequence[Path], environ: Mapping[str, str], overrides: Tree, tree: Tree
) -> Settings:
    """Each source is checked as it joins, so an error names its source."""
    sources = [(str(file), read_toml(file)) for file in files if file.exists()]
    sources += environment_layers(environ)
    sources.append(("the arguments", overrides))
    for source, layer in sources:
        tree = merge(tree, layer)
        settings = to_settings(tree, source)
    return settings


def check_shared(settings: Settings, wanted: Tree) -> None:
    """Refuse a client whose settings this daemon does not have, since they would be silently ignored."""
    if not wanted:
        return
    ours = msgspec.to_builtins(settings, enc_hook=Secret.reveal)
    theirs = msgspec.to_builtins(to_settings(merge(ours, wanted), "the arguments"), enc_hook=Secret.reveal)
    running = dict(_leaves(ours))
    for key, value in _leaves(theirs):
        if running.get(key) != value:
            raise ConfigError(
                f"The running daemon has another value for `{key}`. Leave the setting out, "
                "use another data folder, or change it in kernova.toml and run `kernovad restart`.",
                key=key,
            )


def public_settings(settings: Settings) -> Tree:
    tree: Tree = redact_value(msgspec.to_builtins(settings, enc_hook=repr))
    for server in tree["mcp"]["servers"].values():
        server["args"], server["url"] = (
            redact_arguments(server["args"]),
            server["url"] and redact_url(server["url"]),
        )
    return tree


def nest(key: str, value: object) -> Tree:
    """`{"a": {"b": value}}` for the key `a.b`."""
    name, _, rest = key.partition(".")
    return {name: nest(rest, value) if rest else value}


def parse_value(text: str) -> object:
    """A value typed on a command line or in a variable: a TOML list, table or string, or else the text itself."""
    if text.startswith(('"', "'")):
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"value = {text}")["value"]
    if not text.startswith(("[", "{")):
        return text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"A value that starts with `{text[0]}` must be TOML: {error}.") from None


def from_assignments(assignments: Sequence[str]) -> Tree:
    """The settings in flags of the form `key=value`."""
    tree: Tree = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise ConfigError(f"`{assignment}` needs a value: write it as key=value.")
        tree = merge(tree, nest(key.strip(), parse_value(text.strip())))
    return tree


def read_toml(file: Path) -> Tree:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ConfigError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(f"Cannot read {file}: {error}.") from None


def environment_layers(environ: Mapping[str, str]) -> Iterator[tuple[str, Tree]]:
    """`KERNOVA_ENGINE__CLIENT_GRACE_MS` sets `engine.client_grace_ms`. An empty variable is an unset one."""
    # Our own variables come last, and so win.
    for name, text in sorted(environ.items(), key=lambda item: (item[0].startswith("KERNOVA_"), item[0])):
        key = _VARIABLES.get(name)
        if key is None and name.startswith("KERNOVA_") and "__" in name:
            key = name.removeprefix("KERNOVA_").lower().replace("__", ".")
        if key and text.strip():
            yield f"the variable {name}", nest(key, parse_value(text.strip()))


def merge(base: Tree, layer: Tree) -> Tree:
    merged = dict(base)
    for key, value in layer.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both_tables else value
    return merged


def _leaves(tree: Tree, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _normalized(tree: Tree) -> Tree:
    """The tree with durations such as `5m` in milliseconds, and with time zones by their proper names."""

    def read(key: str, value: object) -> object:
        if isinstance(value, dict):
            return _normalized(value)
        if key == "timezone" and isinstance(value, str):
            return zone_name(value)
        ms = duration_ms(value) if isinstance(value, str) and str(key).endswith("_ms") else None
        return value if ms is None else ms

    return {key: read(key, value) for key, value in tree.items()}


def _secret(_type: type, value: object) -> Secret:
    if not isinstance(value, str):
        raise TypeError("Expected `str`")
    return Secret(value)


def _choices(fault: str) -> str:
    """What the setting at fault may be, if it is one of a few words."""
    info: Any = msgspec.inspect.type_info(Settings)
    for name in fault.rpartition(" - at ")[2].strip("`").replace("[...]", "").split("."):
        fields = {field.name: field.type for field in getattr(info, "fields", ())}
        info = fields.get(name)
        info = getattr(info, "type", info)
        info = getattr(info, "value_type", info)
    words = [str(word) for each in getattr(info, "types", [info]) for word in getattr(each, "values", ())]
    return f" Choose from: {', '.join(words)}." if words else ""


def to_settings(tree: Tree, source: str) -> Settings:
    try:
        # Not strict, because variables and flags give numbers and booleans as text.
        settings: Settings = convert(_normalized(tree), Settings, strict=False, dec_hook=_secret)
        return settings
    except msgspec.ValidationError as error:
        unknown = _UNKNOWN.search(str(error))
        if unknown is None:
            fault = str(error).replace("`$.", "`")
            raise ConfigError(f"Bad setting in {source}: {fault}.{_choices(fault)}") from None
        key = ".".join(filter(None, (unknown["table"], unknown["name"])))
        known = [name for name, _ in _leaves(public_settings(Settings()))] + list(Settings.__struct_fields__)
        close = difflib.get_close_matches(key, known, n=1)
        close = [_COMMON_GUESSES[key]] if key in _COMMON_GUESSES else close
        hint = f"Did you mean `{close[0]}`?" if close else "docs/reference/settings.md lists them all."
        raise ConfigError(f"Unknown setting `{key}` in {source}. {hint}", key=key) from None
