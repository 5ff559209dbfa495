from kernova_client.protocol import watchers as rpc
from kernova_client.protocol.base import Defined, Done, Listing, Page, Remove
from kernova_client.protocol.rules import Firing, ListFirings
from kernovad.api.caller import Caller, serves
from kernovad.automation import history
from kernovad.automation.rules import WATCHERS, note_origin
from kernovad.automation.watchers import Watchers, view
from kernovad.store import Store, Tx


class WatcherApi:
    def __init__(self, store: Store, watchers: Watchers) -> None:
        self._store = store
        self._watchers = watchers

    @serves(rpc.DEFINE)
    async def define(self, caller: Caller, params: rpc.DefineWatcher) -> Defined:
        spec, known = await self._watchers.specify(params, caller.app)

        def define(tx: Tx) -> Defined:
            defined = self._watchers.define(tx, spec, known)
            note_origin(tx, WATCHERS.kind, spec, caller.parent)
            return defined

        return await caller.write(define)

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(
            lambda tx: WATCHERS.catalog.remove(tx, caller.app, params.name, only_there=caller.chose_app)
        )
        return Done()

    @serves(rpc.HISTORY)
    async def history(self, caller: Caller, params: ListFirings) -> Page[Firing]:
        rule = WATCHERS.require(self._store.reader, caller.app, params.name, only_there=caller.chose_app)
        return await self._store.read(lambda db: history.search(db, rule.id, params))

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Watcher]:
        return await self._store.read(lambda db: WATCHERS.page(db, params, view))
