"""The files of a systemd service, with this installation's paths in them."""

import os
import sys
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import kernovad
from kernova_client.errors import ConfigError

_PROGRAM = "/usr/bin/env kernovad"
_USER_DATA = "%h/.local/state/kernova"
_HIDDEN_FROM_SYSTEM_SERVICE = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")
_HIDE_HOMES = "ProtectHome=tmpfs\n"
# The same, except that in systemd 257 only root may enter the /root that ProtectHome makes.
_HIDE_HOMES_BUT_ENTER_ROOT = "TemporaryFileSystem=/home:ro /root:ro /run/user:ro\n"


class Installation(NamedTuple):
    files: dict[Path, str]
    credentials: Path
    data_dir: Path


def for_system() -> Installation:
    service = _with_program(_shipped("system", "kernovad.service"))
    hidden = _hidden_code()
    shown = "".join(f"BindReadOnlyPaths={_quoted(folder)}\n" for folder in hidden)
    homes = (
        _HIDE_HOMES_BUT_ENTER_ROOT if any(each.is_relative_to("/root") for each in hidden) else _HIDE_HOMES
    )
    units = Path("/etc/systemd/system")
    files = {
        units / "kernovad.service": service.replace(_HIDE_HOMES, homes + shown),
        units / "kernovad.socket": _shipped("system", "kernovad.socket"),
        Path("/etc/sysusers.d/kernova.conf"): _shipped("system", "kernova.conf"),
    }
    return Installation(files, Path("/etc/kernova/credentials"), Path("/var/lib/kernova"))


def for_user() -> Installation:
    """A user's service. Its folders are those in which the client looks for one."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    data_dir = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser() / "kernova"
    # systemd expands variables in an argument, though not in the program's path.
    argument = _quoted(data_dir).replace("$", "$$")
    units = config / "systemd" / "user"
    files = {
        units / "kernovad.service": _with_program(_shipped("user", "kernovad.service")).replace(
            _USER_DATA, argument
        ),
        units / "kernovad.socket": _shipped("user", "kernovad.socket"),
    }
    return Installation(files, config / "kernova" / "credentials", data_dir)


def _shipped(scope: str, name: str) -> str:
    return (resources.files("kernovad") / "systemd" / scope / name).read_text("utf-8")


def _with_program(unit: str) -> str:
    return unit.replace(_PROGRAM, f"{_quoted(Path(sys.executable))} -P -m kernovad")


def _hidden_code() -> list[Path]:
    """The folders with Python or Kernova in them that the unit's hardening would hide."""
    named = [Path(sys.prefix), Path(sys.base_prefix), Path(kernovad.__file__).parents[1]]
    folders = {*named, *(folder.resolve() for folder in named)}
    return sorted(
        folder
        for folder in folders
        if any(map(folder.is_relative_to, _HIDDEN_FROM_SYSTEM_SERVICE)) and not folders & set(folder.parents)
    )


def _quoted(path: Path) -> str:
    text = str(path)
    if not text.isprintable() or set(text) & set("\"'\\:"):
        raise ConfigError(
            f"A unit cannot name {text}: it has a quote, a colon, a backslash or a control character."
        )
    return '"' + text.replace("%", "%%") + '"'
