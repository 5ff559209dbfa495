from kernova_client.protocol import triggers as rpc
from kernova_client.protocol.base import Defined, Done, Listing, Page, Remove
from kernova_client.protocol.rules import Firing, ListFirings
from kernovad.api.caller import Caller, serves
from kernovad.automation import history
from kernovad.automation.rules import TRIGGERS, note_origin
from kernovad.automation.triggers import Triggers, view
from kernovad.store import Store, Tx


class TriggerApi:
    def __init__(self, store: Store, triggers: Triggers) -> None:
        self._store = store
        self._triggers = triggers

    @serves(rpc.DEFINE)
    async def define(self, caller: Caller, params: rpc.DefineTrigger) -> Defined:
        spec = self._triggers.specify(params, caller.app)

        def define(tx: Tx) -> Defined:
            defined = self._triggers.define(tx, spec)
            note_origin(tx, TRIGGERS.kind, spec, caller.parent)
            return defined

        return await caller.write(define)

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(
            lambda tx: TRIGGERS.catalog.remove(tx, caller.app, params.name, only_there=caller.chose_app)
        )
        return Done()

    @serves(rpc.HISTORY)
    async def history(self, caller: Caller, params: ListFirings) -> Page[Firing]:
        rule = TRIGGERS.require(self._store.reader, caller.app, params.name, only_there=caller.chose_app)
        return await self._store.read(lambda db: history.search(db, rule.id, params))

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Trigger]:
        return await self._store.read(lambda db: TRIGGERS.page(db, params, view))
