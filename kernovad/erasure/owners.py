"""Listing and removing owners. Most of what an owner has references `owners`, and goes with that one row."""

import asyncio
import functools
from pathlib import Path

from kernova_client.protocol.base import Listing, Page
from kernova_client.protocol.erasure import OwnerRemoved, OwnerSummary
from kernovad import clock
from kernovad.auth import OWNER_REMOVED
from kernovad.automation import contents
from kernovad.backups import inventory
from kernovad.engine import Engine, runs
from kernovad.erasure import scrubber
from kernovad.erasure.scrubber import Scrubber
from kernovad.memory.search import entries
from kernovad.store import Reader, Store, Tx, page
from kernovad.tools.sandbox import Workspace

_BATCH_SIZE = 500


def listed(db: Reader, query: Listing) -> Page[OwnerSummary]:
    rows = db.all(
        """SELECT ?2 + row_number() OVER (ORDER BY id), id,
            (SELECT total(size) FROM spaces WHERE owner = shown.id AND kind = 'memory'),
            (SELECT count(*) FROM documents JOIN spaces ON spaces.id = space WHERE owner = shown.id),
            (SELECT count(*) FROM threads WHERE owner = shown.id),
            (SELECT count(*) FROM runs WHERE owner = shown.id)
        FROM (SELECT id FROM owners WHERE ?3 IS NULL OR id = ?3 ORDER BY id LIMIT ?1 + 1 OFFSET ?2) AS shown""",
        (query.limit, int(query.cursor or 0), query.owner),
    )
    return page(rows, query.limit, lambda row: OwnerSummary(row[1], *map(int, row[2:])))


class OwnerRemoval:
    def __init__(
        self, store: Store, engine: Engine, scrubber: Scrubber, workspace: Workspace, data_dir: Path
    ) -> None:
        self._store = store
        self._engine = engine
        self._scrubber = scrubber
        self._workspace = workspace
        self._data_dir = data_dir

    async def remove(self, owner: str) -> OwnerRemoved:
        """It takes several commits. If it is cut short, calling it again finishes it."""
        store = self._store
        await store.write(functools.partial(self._cancel_runs, owner))
        # Entries can be many, and go in batches so as not to hold up the loop.
        while await store.write(functools.partial(_delete_some_entries, owner)):
            pass
        await store.write(functools.partial(self._delete_rows, owner))
        kept = await asyncio.to_thread(self._workspace.erase, owner, self._data_dir)
        await self._delete_unused_contents()
        await store.write(lambda tx: scrubber.request(tx, rebuild=True))
        await self._scrubber.scrub()

        backups = await asyncio.to_thread(inventory.copies_with_owner, self._data_dir, owner)
        return OwnerRemoved(
            backups=[str(path) for path in backups], kept_workspace=str(kept) if kept else None
        )

    def _cancel_runs(self, owner: str, tx: Tx) -> None:
        for run_id in runs.unfinished_of_owner(tx, owner):
            self._engine.finalizer.cancel(tx, runs.require(tx, run_id))

    def _delete_rows(self, owner: str, tx: Tx) -> None:
        self._cancel_runs(owner, tx)
        # These name the owner, or its rules, and belong to nobody.
        tx.execute(
            """DELETE FROM events WHERE owner IS NULL AND (
                type = 'channel.ignored' AND (data ->> 'channel') || ':' || (data ->> 'sender') = ?1
                OR (substr(type, 1, instr(type, '.') - 1), data ->> 'app', data ->> 'name')
                    IN (SELECT kind, app, name FROM rules WHERE owner = ?1))""",
            (owner,),
        )
        # An admin's keyed call keeps its result, which may be one of the owner's runs or approvals.
        tx.execute("DELETE FROM calls WHERE result ->> '$.owner' = ?", (owner,))
        tx.execute("DELETE FROM owners WHERE id = ?", (owner,))
        scrubber.request(tx)
        tx.notify(OWNER_REMOVED, owner)

    async def _delete_unused_contents(self) -> None:
        """A schedule's goal and a made tool are stored by hash, where nothing says whose they were."""
        while await self._store.write(lambda tx: contents.mark_unused(tx, _BATCH_SIZE)):
            pass
        verdicts = await self._store.read(lambda db: contents.find_uses(db, clock.now() + 1))
        await self._store.write(functools.partial(contents.prune, verdicts))


def _delete_some_entries(owner: str, tx: Tx) -> bool:
    ids = entries.of_owner(tx, owner, _BATCH_SIZE)
    entries.delete(tx, ids)
    return bool(ids)
