"""Looking after a daemon: its settings, its checks and its backups."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import Keyed, Listing, Method, Name, Page, Params, Value
from kernova_client.protocol.runs import Run


class BadBackup(KernovaError):
    """The backup or the replica is damaged, or is not one."""

    code = "bad_backup"


class SetConfig(Params):
    values: Annotated[dict[Name, Any], Meta(min_length=1)]
    """By dotted key. A null removes the key from the file."""


class ConfigChange(Value):
    path: str
    restart_needed: bool
    overridden: list[str]
    """Keys for which a variable beats the file."""


class Check(Value):
    name: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str | None = None


class TakeBackup(Params, kw_only=True):
    path: Name | None = None
    """On the daemon's machine: absolute, or in the data folder. Default: a new file in `backups/`."""


class Backup(Value):
    path: str
    bytes: int
    taken_at: datetime
    left_out: list[str]
    """Links, special files and unreadable files among the skills and in the workspace."""


class Release(Keyed, kw_only=True):
    run_id: Name | None = None
    all: bool = False


class Released(Value):
    count: int


SET_CONFIG = Method(
    "config.set", SetConfig, ConfigChange, "admin", "Change keys in kernova.toml, all or none."
)
CHECK = Method("daemon.check", Params, list[Check], "admin", "Try the database, model, embedder and sandbox.")
BACKUP = Method("daemon.backup", TakeBackup, Backup, "admin", "Write a backup, while work goes on.")
HELD = Method(
    "run.held",
    Listing,
    Page[Run],
    "admin",
    "List the runs held after a restore or in a loop.",
)
RELEASE = Method(
    "run.release", Release, Released, "admin", "Let a held run and its tree go on, or `all` of them."
)
