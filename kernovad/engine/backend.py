"""The `engine` table: which database this is, and whether it has left workflows in Temporal."""

from kernova_client.errors import ConfigError
from kernovad.engine import runs
from kernovad.store import Reader, Tx


def may_have_workflows(db: Reader) -> bool:
    """Whether release 0.1.0 served this folder on Temporal, where it kept a workflow open for each unfinished run."""
    return bool(db.value("SELECT backend = 'temporal' FROM engine"))


def forget_workflows(tx: Tx) -> None:
    tx.execute("UPDATE engine SET backend = 'sqlite'")


def leave_temporal(tx: Tx) -> None:
    """Serve such a folder without Temporal, unless that would leave workflows open for ever."""
    if runs.users_unfinished(tx):
        raise ConfigError(
            "Kernova 0.1.0 left this folder's unfinished runs open as workflows in Temporal. To end those, run the "
            "daemon for a minute with `--set engine.backend=temporal`. If that server is gone, any other will do."
        )
    forget_workflows(tx)


def folder_id(db: Reader) -> str:
    return str(db.value("SELECT id FROM engine"))


def database_id(db: Reader) -> str:
    return str(db.value("SELECT database_id FROM engine"))


def restored_at(db: Reader) -> int | None:
    time: int | None = db.value("SELECT restored_at FROM engine")
    return time


def note_restored(tx: Tx) -> None:
    tx.execute("UPDATE engine SET database_id = lower(hex(randomblob(8))), restored_at = ?", (tx.now,))
