"""Sending approvals and notifications to the addresses that the settings name."""

import asyncio

from msgspec import json, structs

from kernova_client.errors import CursorExpired
from kernova_client.protocol.approvals import Approval, ListApprovals
from kernova_client.protocol.base import DEFAULT, run_id_for
from kernova_client.protocol.events import Event
from kernovad import approvals, events
from kernovad.approvals import table
from kernovad.channels.hub import Hub
from kernovad.channels.inbound import message_behind
from kernovad.engine import Run, RunOptions, runs, start
from kernovad.events.cursor import Cursor
from kernovad.kinds.send import SEND, Outgoing
from kernovad.store import Store, Tx, dump

CURSOR = Cursor("notifications")

_ANNOUNCEMENT = "ann_"


class ApprovalAnnouncer:
    """Each announcement's run is named after its approval, so after a crash the pending ones are enough to go on."""

    def __init__(self, store: Store, hub: Hub, address: str | None) -> None:
        self._store = store
        self._hub = hub
        self._address = address
        self._requested = asyncio.Queue[Approval]()
        store.listen(approvals.REQUESTED, lambda news: self._requested.put_nowait(news[1]))

    async def serve(self) -> None:
        query = ListApprovals()
        while self._address or self._hub.takes_decisions():
            page = await self._store.read(lambda db: table.search(db, query, None))
            for approval in page.items:
                self._requested.put_nowait(approval)
            if page.next_cursor is None:
                break
            query.cursor = page.next_cursor
        while True:
            await self._announce(await self._requested.get())

    def reaches_someone(self, run: Run) -> bool:
        """Whether a run's approvals are sent to a person."""
        found = message_behind(self._store.reader, run)
        return bool(self._address or (found and self._hub.takes_decisions(found[1].message.channel)))

    async def _announce(self, approval: Approval) -> None:
        def emit_event(tx: Tx) -> None:
            run = runs.get(tx, approval.run_id)
            # A doubt about an announcement is not announced, or a failing service would be sent them for ever.
            if run is None or run.id.startswith(_ANNOUNCEMENT):
                return
            for outgoing in self._messages(tx, run, approval):
                name = f"{outgoing.address} {approval.expires_at}"
                run_id = _ANNOUNCEMENT + run_id_for(approval.id, name).removeprefix("run_")
                if runs.get(tx, run_id) is None:
                    _send(tx, outgoing, RunOptions(run_id=run_id, owner=run.owner, app=run.app))

        if self._address or self._hub.takes_decisions():
            await self._store.write_with_retry(emit_event)

    def _messages(self, tx: Tx, run: Run, approval: Approval) -> list[Outgoing]:
        arguments = json.format(dump(approval.arguments))
        text = f"{approval.message}\n{arguments}\nApproval {approval.id}, for {approval.owner}."
        messages = [Outgoing(self._address, text, "Approval needed")] if self._address else []
        found = message_behind(tx, run) if run.kind != SEND.kind else None
        if found and self._hub.takes_decisions(found[1].message.channel):
            messages.append(found[1].answer(text))
        for message in messages:
            message.approval_id = approval.id
        return messages


async def forward_notifications(store: Store, feed: events.EventFeed, address: str) -> None:
    while True:
        try:
            after = await CURSOR.open(store)
            async for event in feed.follow(after, "notification"):
                await store.write_with_retry(lambda tx, event=event: _forward(tx, event, address))  # type: ignore[misc]
        except CursorExpired as error:
            horizon = error.data["horizon"]
            await store.write_with_retry(lambda tx, seq=horizon: CURSOR.save(tx, seq))  # type: ignore[misc]


def _forward(tx: Tx, event: Event, address: str) -> None:
    title, message = event.data.get("title"), event.data.get("message")
    outgoing = Outgoing(address, "\n".join(str(text) for text in (title, message) if text), title)
    _send(tx, outgoing, RunOptions(owner=event.owner or DEFAULT, caused_by=event.seq))
    CURSOR.save(tx, event.seq)


def deliver_answer(tx: Tx, run: Run, address: str, text: str) -> None:
    """Send what a schedule's or a trigger's run has answered."""
    _send(tx, Outgoing(address, text), RunOptions(app=run.app, parent=run))


def _send(tx: Tx, outgoing: Outgoing, options: RunOptions) -> None:
    channel = outgoing.address.partition(":")[0]
    start(tx, SEND, outgoing, structs.replace(options, name=channel, background=True))
