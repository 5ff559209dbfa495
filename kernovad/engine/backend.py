"""The `engine` table: which backend serves this data folder, and which database it is."""

from kernova_client.errors import ConfigError
from kernovad.engine import runs
from kernovad.store import Reader, Tx


def adopt(tx: Tx, backend: str) -> None:
    """Take the folder over for a backend, unless another has runs to finish."""
    earlier = tx.value("SELECT backend FROM engine")
    if earlier == backend:
        return
    if count := runs.users_unfinished(tx):
        raise ConfigError(
            f"engine.backend cannot change to `{backend}` while runs are unfinished, and this folder has {count}. "
            f"To drain them, start with `--set engine.backend={earlier}`, and let them end or cancel them: "
            "`kernovad runs list` shows them."
        )
    tx.execute("UPDATE engine SET backend = ?", (backend,))


def folder_id(db: Reader) -> str:
    return str(db.value("SELECT id FROM engine"))


def database_id(db: Reader) -> str:
    return str(db.value("SELECT database_id FROM engine"))


def restored_at(db: Reader) -> int | None:
    time: int | None = db.value("SELECT restored_at FROM engine")
    return time


def note_restored(tx: Tx) -> None:
    tx.execute("UPDATE engine SET database_id = lower(hex(randomblob(8))), restored_at = ?", (tx.now,))
