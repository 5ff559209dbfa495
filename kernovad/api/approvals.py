"""Listing and deciding approvals, and the standing grants that a decision can make."""

from typing import Any

from msgspec import structs

from kernova_client.errors import InvalidParams, ToolInputValidationError
from kernova_client.protocol import approvals as rpc
from kernova_client.protocol.base import Done, Listing, Page
from kernovad.api.caller import Caller, serves
from kernovad.approvals import grants, table
from kernovad.approvals.claims import Claims
from kernovad.engine import runs
from kernovad.store import Store, Tx
from kernovad.tools import ClientTools
from kernovad.tools.arguments import check_edit


class ApprovalApi:
    def __init__(self, store: Store, claims: Claims, client_tools: ClientTools) -> None:
        self._claims = claims
        self._client_tools = client_tools
        self._store = store

    @serves(rpc.LIST)
    async def list_approvals(self, caller: Caller, params: rpc.ListApprovals) -> Page[rpc.Approval]:
        return await self._store.read(lambda db: table.search(db, params, caller.scope))

    @serves(rpc.DECIDE, rpc.RESPOND)
    async def decide(self, caller: Caller, params: rpc.Decide) -> rpc.Approval:
        if params.arguments is not None and params.decision == "approve":
            await self._check_edit(table.get(self._store.reader, params.id, caller.scope), params.arguments)
        signed = structs.replace(params, by=params.by or _name_of(caller))
        return await caller.write(lambda tx: table.decide(tx, signed, caller.scope))

    @serves(rpc.CLAIM)
    async def claim(self, caller: Caller, params: rpc.Claim) -> rpc.Claimed:
        table.get(self._store.reader, params.id, caller.scope)
        if params.finished:
            self._claims.finish(params.id)
            return rpc.Claimed(granted=False)
        return rpc.Claimed(await self._claims.take(caller.peer, params.id))

    @serves(rpc.DECIDE_UNKNOWN)
    async def decide_unknown(self, caller: Caller, params: rpc.DecideUnknown) -> rpc.Decided:
        signed = structs.replace(params, by=params.by or _name_of(caller))
        return await caller.write(lambda tx: rpc.Decided(table.decide_unknown(tx, signed, caller.scope)))

    @serves(rpc.LIST_GRANTS)
    async def list_grants(self, caller: Caller, params: Listing) -> Page[rpc.Grant]:
        return await self._store.read(lambda db: grants.search(db, params, caller.scope))

    @serves(rpc.REVOKE_GRANT)
    async def revoke_grant(self, caller: Caller, params: rpc.RevokeGrant) -> Done:
        def revoke(tx: Tx) -> Done:
            grants.revoke(tx, params.id, caller.scope)
            return Done()

        return await caller.write(revoke)

    async def _check_edit(self, approval: rpc.Approval, edited: dict[str, Any]) -> None:
        db = self._store.reader
        schema = table.parameters_of(db, approval.id)
        if schema is None or approval.status != "pending":
            return
        try:
            check_edit(edited, approval.arguments, schema)
            await self._client_tools.check_edit(
                runs.require(db, approval.run_id), approval.tool, schema, edited
            )
        except ToolInputValidationError as error:
            raise InvalidParams(
                f"{error.message} The approval is still pending.", field="arguments", errors=error.errors
            ) from None


def _name_of(caller: Caller) -> str:
    token_id = caller.peer.identity.token_id
    return f"token:{token_id}" if token_id else "admin"
