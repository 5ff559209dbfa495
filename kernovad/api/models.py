from kernova_client.errors import InvalidParams
from kernova_client.protocol import models as rpc
from kernova_client.protocol import spend
from kernova_client.protocol.base import Defined, Done, Listing, Page, Remove
from kernovad.api.caller import Caller, serves
from kernovad.budgets import ledger
from kernovad.handlers import Peers
from kernovad.models import client_providers
from kernovad.models.client_providers import PROVIDERS, ClientProviders
from kernovad.store import Store


class ModelApi:
    def __init__(self, store: Store, peers: Peers, clients: ClientProviders) -> None:
        self._store = store
        self._peers = peers
        self._clients = clients

    @serves(rpc.DEFINE)
    async def define(self, caller: Caller, params: rpc.DefineProvider) -> Defined:
        if params.api_key and not params.extends:
            raise InvalidParams("Only a provider that `extends` another takes a key.", field="apiKey")
        provider = rpc.Provider(
            name=params.name,
            app=caller.app,
            extends=params.extends,
            default_model=params.default_model,
            context_size=params.context_size,
            preferred=params.preferred,
            mock=params.mock,
        )
        key = (params.api_key or "").strip()
        result = await caller.write(lambda tx: client_providers.define(tx, provider, key))
        if not provider.extends:
            self._peers.offer(caller.peer, client_providers.handler_of(provider))
        return result

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Provider]:
        return await self._store.read(lambda db: PROVIDERS.page(db, params))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(
            lambda tx: PROVIDERS.remove(tx, caller.app, params.name, only_there=caller.chose_app)
        )
        return Done()

    @serves(rpc.TOKEN)
    async def token(self, caller: Caller, params: rpc.ProviderToken) -> Done:
        self._clients.take(caller.peer, params)
        return Done()

    @serves(spend.LIST)
    async def list_spend(self, caller: Caller, params: spend.ListSpend) -> Page[spend.SpendEntry]:
        return await self._store.read(lambda db: ledger.search(db, params, caller.scope))
