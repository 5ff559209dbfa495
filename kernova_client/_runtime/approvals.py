"""Lets an app decide approvals in code."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from typing import Literal

import msgspec

from kernova_client._functions import call_function
from kernova_client._runtime.client import Client
from kernova_client._runtime.subscriptions import Subscriptions
from kernova_client.errors import Conflict, DaemonUnavailable, NotFound
from kernova_client.protocol import approvals as rpc
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.base import new_id
from kernova_client.protocol.events import Event

Verdict = Literal["approve", "deny"] | None
ApprovalHandler = Callable[[Approval], Verdict | Awaitable[Verdict]]

log = logging.getLogger("kernova")


class Approvals:
    """Passes this app's approvals to its `on_approval` handler."""

    def __init__(self, client: Client, subscriptions: Subscriptions) -> None:
        self._client = client
        self._connection = client.connection
        self._subscriptions = subscriptions
        self._approval_handler: ApprovalHandler | None = None
        self._approvals_seen: dict[str, asyncio.Task[None]] = {}

    def set_handler(self, handler: ApprovalHandler) -> None:
        if self._approval_handler is None:
            self._subscriptions.subscribe(
                "approval.*", self._approval_event, None, None, self._connection.app
            )
            self._client.notices.muted.add("approval")
            self._connection.on_reconnect.append(lambda: self._client.spawn(self._consider_pending()))
            self._client.spawn(self._consider_pending())
        self._approval_handler = handler

    async def _approval_event(self, event: Event) -> None:
        if event.type == "approval.requested":
            self._consider(msgspec.convert(event.data, Approval))
        else:
            self._approvals_seen.pop(event.data["id"], None)

    async def _consider_pending(self) -> None:
        query = rpc.ListApprovals(app=self._connection.app)
        with contextlib.suppress(DaemonUnavailable):
            while True:
                page = await self._connection.send(rpc.LIST, query)
                for approval in page.items:
                    self._consider(approval)
                if page.next_cursor is None:
                    return
                query.cursor = page.next_cursor

    def _consider(self, approval: Approval) -> None:
        if approval.app == self._connection.app and approval.id not in self._approvals_seen:
            self._approvals_seen[approval.id] = self._client.spawn(self._decide(approval))

    async def handler_decides(self, pending: list[Approval]) -> bool:
        """Call the handler, if there is one. Return whether any of these approvals is then no longer pending."""
        if self._approval_handler is None:
            return False
        for approval in pending:
            if await self._is_pending(approval):
                self._consider(approval)
            if deciding := self._approvals_seen.get(approval.id):
                await asyncio.wait([deciding])
            if not await self._is_pending(approval):
                return True
        return False

    async def _is_pending(self, approval: Approval) -> bool:
        page = await self._connection.send(rpc.LIST, rpc.ListApprovals(run_id=approval.run_id))
        return any(each.id == approval.id for each in page.items)

    async def _decide(self, approval: Approval) -> None:
        """Of all the app's processes, only the one whose claim is granted calls its handler."""
        if self._connection.welcome.role != "admin":
            await self._call_handler(approval)
            return
        with contextlib.suppress(DaemonUnavailable, NotFound):
            if (await self._connection.send(rpc.CLAIM, rpc.Claim(approval.id))).granted:
                await self._call_handler(approval)
                await self._connection.send(rpc.CLAIM, rpc.Claim(approval.id, finished=True))

    async def _call_handler(self, approval: Approval) -> None:
        assert self._approval_handler
        try:
            verdict = await call_function(self._approval_handler, approval)
            if isinstance(verdict, bool):
                raise TypeError(f'It returned {verdict}. Return "approve", "deny" or None.')
            if verdict is None:
                log.warning("%s To approve it: kernovad approvals approve %s", approval.message, approval.id)
            else:
                # Someone else may have decided first.
                with contextlib.suppress(Conflict):
                    await self._connection.send(
                        rpc.DECIDE, rpc.Decide(approval.id, verdict, by="on_approval", key=new_id("key"))
                    )
        except Exception:
            log.exception("The approval handler failed, so %s is still pending", approval.id)
