import asyncio
from pathlib import Path

from kernova_client.errors import Conflict, InvalidParams
from kernova_client.protocol import operations as rpc
from kernova_client.protocol.base import Listing, Page
from kernova_client.protocol.runs import Run
from kernovad.api.caller import Caller, serves
from kernovad.backups.archive import write_backup
from kernovad.engine import Engine, holds, runs
from kernovad.engine.views import run_view
from kernovad.store import Reader, Store, Tx, page

_BATCH_SIZE = 256


class BackupApi:
    def __init__(self, store: Store, engine: Engine, data_dir: Path) -> None:
        self._store = store
        self._engine = engine
        self._data_dir = data_dir
        self._writing = asyncio.Lock()

    @serves(rpc.BACKUP)
    async def backup(self, caller: Caller, params: rpc.TakeBackup) -> rpc.Backup:
        destination = self._data_dir / params.path if params.path else None
        async with self._writing:
            return await asyncio.to_thread(write_backup, self._data_dir, destination)

    @serves(rpc.HELD)
    async def held(self, caller: Caller, params: Listing) -> Page[Run]:
        def read(db: Reader) -> Page[Run]:
            rows = holds.listed(db, params)
            return page(
                rows, params.limit, lambda row: run_view(db, runs.require(db, row[1]), self._engine.is_closed)
            )

        return await self._store.read(read)

    @serves(rpc.RELEASE)
    async def release(self, caller: Caller, params: rpc.Release) -> rpc.Released:
        if params.all == (params.run_id is not None):
            raise InvalidParams("Give either `runId` or `all`.", field="runId")

        def release_tree(tx: Tx) -> rpc.Released:
            run = runs.require(tx, str(params.run_id), caller.scope)
            if count := holds.release(tx, run.root_id, None):
                return rpc.Released(count)
            raise Conflict(f"Run {run.id} is not held. See run.held.")

        if params.run_id:
            return await caller.write(release_tree)
        total = 0
        while count := await self._store.write(lambda tx: holds.release(tx, None, caller.scope, _BATCH_SIZE)):
            total += count
        return await caller.write(lambda _tx: rpc.Released(total))
