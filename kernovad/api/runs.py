import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable

from kernova_client.errors import InvalidParams
from kernova_client.protocol import runs as rpc
from kernova_client.protocol.base import Page
from kernovad.api.caller import Caller, serves
from kernovad.engine import Engine, Run, failures, runs
from kernovad.engine.views import run_page, run_view
from kernovad.store import Store, Tx


class RunApi:
    def __init__(self, store: Store, engine: Engine) -> None:
        self._store = store
        self._engine = engine

    @serves(rpc.GET)
    async def get(self, caller: Caller, params: rpc.GetRun) -> rpc.Run:
        return await self._store.read(
            lambda db: run_view(
                db, runs.require(db, params.run_id, caller.scope), self._engine.is_closed, with_steps=True
            )
        )

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: rpc.ListRuns) -> Page[rpc.Run]:
        return await self._store.read(
            lambda db: run_page(db, params, caller.scope, self._engine.is_closed, caller.user_app)
        )

    @serves(rpc.WAIT)
    async def wait(self, caller: Caller, params: rpc.WaitRun) -> rpc.Run:
        db = self._store.reader
        if caller.scope:
            runs.require(db, params.run_id, caller.scope)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(params.timeout_ms / 1000 if params.timeout_ms else None):
                return run_view(db, await self._engine.wait(params.run_id))
        return run_view(db, runs.require(db, params.run_id), self._engine.is_closed)

    @serves(rpc.CANCEL)
    async def cancel(self, caller: Caller, params: rpc.CancelRun) -> rpc.Run:
        cancel = functools.partial(self._engine.finalizer.cancel, keep_queued=params.keep_queued)
        return await _change(caller, params.run_id, cancel)

    @serves(rpc.DISMISS)
    async def dismiss(self, caller: Caller, params: rpc.Dismiss) -> rpc.Dismissed:
        if sum(map(bool, (params.run_id, params.name, params.all))) != 1:
            raise InvalidParams("Give one of `runId`, `name` and `all`.", field="runId")

        def dismiss(tx: Tx) -> rpc.Dismissed:
            if params.run_id:
                return rpc.Dismissed(failures.dismiss(tx, runs.require(tx, params.run_id, caller.scope).id))
            return rpc.Dismissed(failures.dismiss_all(tx, params.name, caller.scope))

        return await caller.write(dismiss)

    @serves(rpc.RETRY)
    async def retry(self, caller: Caller, params: rpc.ChangeRun) -> rpc.Run:
        return await _change(caller, params.run_id, self._engine.finalizer.retry)


def _change(caller: Caller, run_id: str, change: Callable[[Tx, Run], None]) -> Awaitable[rpc.Run]:
    def transaction(tx: Tx) -> rpc.Run:
        change(tx, runs.require(tx, run_id, caller.scope))
        return run_view(tx, runs.require(tx, run_id))

    return caller.write(transaction)
