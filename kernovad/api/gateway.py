from kernova_client.errors import Conflict, InvalidParams
from kernova_client.protocol import gateway as rpc
from kernova_client.protocol.base import Done, Listing, Page, Params
from kernovad.api.caller import Caller, serves
from kernovad.gateway import Gateway, tokens
from kernovad.store import Store, Tx


class GatewayApi:
    def __init__(self, store: Store, gateway: Gateway) -> None:
        self._store = store
        self._gateway = gateway

    @serves(rpc.STATUS)
    async def status(self, caller: Caller, params: Params) -> rpc.GatewayStatus:
        return self._gateway.status()

    @serves(rpc.CREATE_TOKEN)
    async def create_token(self, caller: Caller, params: rpc.CreateToken) -> rpc.NewToken:
        if (params.role == "user") != (params.owner is not None):
            raise InvalidParams("A user's token needs an `owner`, and no other takes one.", field="owner")
        if (params.role == "worker") != bool(params.handlers):
            raise InvalidParams(
                "A worker's token needs `handlers`, such as `tool:search`, and no other takes them.",
                field="handlers",
            )
        if params.role == "admin" and params.app is not None:
            raise InvalidParams("An admin's token cannot be confined to an app.", field="app")
        if params.role == "worker":
            params.app = caller.app
        secrets: list[str] = []

        def create(tx: Tx) -> rpc.NewToken:
            # The result of a keyed call is stored, so the secret must not be in it.
            created = tokens.create(tx, params)
            secrets.append(created.token)
            created.token = ""
            return created

        created = await caller.write(create)
        if not secrets:
            raise Conflict(
                f"This call has already made {created.id}, shown only once. Revoke it, and make another."
            )
        created.token = secrets[0]
        return created

    @serves(rpc.LIST_TOKENS)
    async def list_tokens(self, caller: Caller, params: Listing) -> Page[rpc.AccessToken]:
        return await self._store.read(lambda db: tokens.search(db, params))

    @serves(rpc.REVOKE_TOKEN)
    async def revoke_token(self, caller: Caller, params: rpc.RevokeToken) -> Done:
        def revoke(tx: Tx) -> Done:
            tokens.revoke(tx, params.id)
            tx.after_commit(self._gateway.close_revoked)
            return Done()

        return await caller.write(revoke)
