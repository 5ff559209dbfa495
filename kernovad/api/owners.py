from kernova_client.protocol import owners as rpc
from kernovad.api.caller import Caller, serves
from kernovad.store import Store, Tx
from kernovad.timezones import Timezones


class OwnerApi:
    def __init__(self, store: Store, timezones: Timezones) -> None:
        self._store = store
        self._timezones = timezones

    @serves(rpc.UPDATE)
    async def update(self, caller: Caller, params: rpc.UpdateOwner) -> rpc.Owner:
        def update(tx: Tx) -> None:
            if params.timezone is not None:
                self._timezones.set(tx, caller.owner, params.timezone or None)

        await self._store.write(update)
        return rpc.Owner(caller.owner, self._timezones.name_of(caller.owner))
