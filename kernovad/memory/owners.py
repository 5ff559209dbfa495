"""Removing an owner. Every owned row references `owners`, so one deletion takes them all."""

from kernovad.auth import OWNER_REMOVED
from kernovad.engine import Engine, runs
from kernovad.memory.search import entries
from kernovad.store import Store, Tx

_BATCH_SIZE = 500


async def remove_owner(store: Store, engine: Engine, owner: str) -> None:
    def cancel_runs(tx: Tx) -> None:
        for run_id in runs.unfinished_of_owner(tx, owner):
            engine.finalizer.cancel(tx, runs.require(tx, run_id))

    def delete_some(tx: Tx) -> bool:
        ids = entries.of_owner(tx, owner, _BATCH_SIZE)
        entries.delete(tx, ids)
        return bool(ids)

    def delete_rest(tx: Tx) -> None:
        cancel_runs(tx)
        tx.execute("DELETE FROM owners WHERE id = ?", (owner,))
        tx.notify(OWNER_REMOVED, owner)

    await store.write(cancel_runs)
    # Entries can be many, and go in batches so as not to hold up the loop.
    while await store.write(delete_some):
        pass
    await store.write(delete_rest)
