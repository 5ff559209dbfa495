import asyncio
import contextlib

from kernova_client.errors import Forbidden
from kernova_client.protocol import daemon as rpc
from kernova_client.protocol.base import Done
from kernovad import clock
from kernovad.api.caller import Caller, serves
from kernovad.engine import Engine, runs
from kernovad.store import Store

_RECHECK_S = 0.005
# A schedule or a trigger starts its run a moment after its time or its event, so one check is not enough.
_IDLE_CHECKS = 4
# A handler may be waiting for the test itself.
_IDLE_TIMEOUT_S = 10


class ClockApi:
    def __init__(self, store: Store, engine: Engine, *, is_ephemeral: bool) -> None:
        self._store = store
        self._engine = engine
        self._is_ephemeral = is_ephemeral

    @serves(rpc.ADVANCE_CLOCK)
    async def advance(self, caller: Caller, params: rpc.AdvanceClock) -> Done:
        if not self._is_ephemeral:
            raise Forbidden("Only an ephemeral daemon's clock can be moved. See kernova_client.testing.")
        left = params.ms
        await self._until_idle()
        while left:
            due = runs.next_due(self._store.reader)
            jump = left if due is None else min(left, max(due - clock.now(), 1))
            clock.jump(jump)
            left -= jump
            await self._until_idle()
        return Done()

    async def _until_idle(self) -> None:
        idle_checks = 0
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_IDLE_TIMEOUT_S):
                while idle_checks < _IDLE_CHECKS:
                    await asyncio.sleep(_RECHECK_S)
                    idle_checks = idle_checks + 1 if await self._store.write(self._engine.is_idle) else 0
