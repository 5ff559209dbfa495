import asyncio
import math
from datetime import datetime

from kernova_client.errors import InvalidParams
from kernova_client.protocol import schedules as rpc
from kernova_client.protocol.base import Defined, Done, Listing, Page, Remove
from kernova_client.protocol.rules import Firing, ListFirings
from kernovad import clock
from kernovad.api.caller import Caller, serves
from kernovad.automation import history
from kernovad.automation.cron import Cron, check_steps, due_times
from kernovad.automation.programs import SCHEDULED
from kernovad.automation.rules import SCHEDULES, Stored, note_origin
from kernovad.automation.schedules import Schedules, view
from kernovad.handlers import Handler, Peers
from kernovad.store import Store, Tx


class ScheduleApi:
    def __init__(self, store: Store, peers: Peers, schedules: Schedules) -> None:
        self._store = store
        self._peers = peers
        self._schedules = schedules

    @serves(rpc.DEFINE)
    async def define(self, caller: Caller, params: rpc.DefineSchedule) -> Defined:
        spec = self._schedules.specify(params, caller.app)
        check_steps(params.cron)

        def define(tx: Tx) -> Defined:
            defined = self._schedules.define(tx, spec, rearm=params.rearm)
            note_origin(tx, SCHEDULES.kind, spec, caller.parent)
            return defined

        defined = await caller.write(define)
        if spec.target.kind == SCHEDULED.kind:
            self._peers.offer(caller.peer, Handler(caller.app, SCHEDULES.kind, spec.name))
        return defined

    @serves(rpc.PAUSE)
    async def pause(self, caller: Caller, params: rpc.ChangeSchedule) -> rpc.Schedule:
        return await caller.write(lambda tx: self._schedules.set_paused(tx, _named(tx, caller, params), True))

    @serves(rpc.RESUME)
    async def resume(self, caller: Caller, params: rpc.ChangeSchedule) -> rpc.Schedule:
        return await caller.write(
            lambda tx: self._schedules.set_paused(tx, _named(tx, caller, params), False)
        )

    @serves(rpc.FIRE)
    async def fire(self, caller: Caller, params: rpc.ChangeSchedule) -> Firing:
        return await caller.write(lambda tx: self._schedules.fire_now(tx, _named(tx, caller, params)))

    @serves(rpc.PREVIEW)
    async def preview(self, caller: Caller, params: rpc.Preview) -> list[datetime]:
        check_steps(params.cron)
        cron = Cron(params.cron, self._schedules.timezone_for(params.timezone, caller.owner))
        after = int(params.after.timestamp() * 1000) if params.after else clock.now()
        try:
            times = await asyncio.to_thread(
                lambda: due_times(cron, cron.after(after), math.inf, params.count)
            )
            return [clock.moment(time) for time in times]
        except (OverflowError, ValueError):
            raise InvalidParams("Those times lie outside the years 1 to 9999.", field="after") from None

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(
            lambda tx: SCHEDULES.catalog.remove(tx, caller.app, params.name, only_there=caller.chose_app)
        )
        return Done()

    @serves(rpc.HISTORY)
    async def history(self, caller: Caller, params: ListFirings) -> Page[Firing]:
        rule = SCHEDULES.require(self._store.reader, caller.app, params.name, only_there=caller.chose_app)
        return await self._store.read(lambda db: history.search(db, rule.id, params))

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Schedule]:
        return await self._store.read(lambda db: SCHEDULES.page(db, params, view))


def _named(tx: Tx, caller: Caller, params: rpc.ChangeSchedule) -> Stored[rpc.Schedule]:
    return SCHEDULES.require(tx, caller.app, params.name, only_there=caller.chose_app)
