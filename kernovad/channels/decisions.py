"""Approvals in chat: who is asked, and what a button or a word decides."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any, cast, get_args

from msgspec import json

from kernova_client.errors import Conflict, InvalidParams, NotFound
from kernova_client.protocol.approvals import Approval, Decide, ListApprovals
from kernova_client.protocol.base import run_id_for
from kernovad import approvals
from kernovad.approvals import table
from kernovad.channels import conversations, pairing
from kernovad.channels.adapter import Adapter, Choice, ClickOutcome
from kernovad.channels.conversations import Conversation
from kernovad.channels.formatting import fenced
from kernovad.channels.hub import Hub
from kernovad.engine import Run, RunOptions, runs
from kernovad.kinds.send import SEND, Outgoing
from kernovad.store import Reader, Store, Tx, dump

NOT_AN_APPROVER = "You are not one of those who may decide approvals."

_ANNOUNCEMENT = "ann_"
_WAITING = "This needs approval, which has been asked for. I will go on once it is decided."


def may_decide(db: Reader, adapter: Adapter[Any], sender: str | None) -> bool:
    return sender in adapter.approvers or pairing.is_operator(db, adapter.channel.name, sender)


def choices_for(approval: Approval) -> list[Choice]:
    """A standing grant never covers an unknown outcome, or a limit."""
    return ["approve", "always", "deny"] if approval.reason == "requires_approval" else ["approve", "deny"]


def buttons_for(db: Reader, approval_id: str | None) -> list[Choice]:
    with contextlib.suppress(NotFound):
        return choices_for(table.get(db, approval_id)) if approval_id else []
    return []


def decide(tx: Tx, approval_id: str, choice: Choice, by: str, reason: str = "") -> str:
    """Decide an approval, and say what came of that."""
    decision = Decide(
        approval_id,
        "deny" if choice == "deny" else "approve",
        reason=reason or None,
        by=by,
        always=choice == "always",
    )
    try:
        with tx.savepoint():
            if choice not in choices_for(table.get(tx, approval_id)):
                return "This can be approved only for this once. Send /approve or /deny."
            approvals.decide(tx, decision, None)
    except (Conflict, InvalidParams, NotFound) as error:
        return error.message
    return {"approve": "Approved.", "always": "Approved, now and from now on.", "deny": "Denied."}[choice]


def click(tx: Tx, adapter: Adapter[Any], sender: str, approval_id: str, choice: str) -> ClickOutcome:
    if choice not in get_args(Choice) or not may_decide(tx, adapter, sender):
        return ClickOutcome(NOT_AN_APPROVER, is_settled=False)
    text = decide(tx, approval_id, cast(Choice, choice), f"{adapter.channel.name}:{sender}")
    return ClickOutcome(text, is_settled=True)


def asked_at(db: Reader, address: str) -> list[Approval]:
    """The pending approvals that were announced at an address."""
    return [each for each in _pending(db) if runs.get(db, _announcement_id(each, address))]


def asked_last_at(db: Reader, address: str) -> Approval | None:
    """The one approval that waits at an address, if its question has arrived there and nothing has followed it."""
    sql = """SELECT 1 FROM runs AS question WHERE id = ? AND status = 'completed' AND NOT EXISTS (
        SELECT 1 FROM runs WHERE seq > question.seq AND kind = 'send' AND input ->> 'address' = ?)"""
    match asked_at(db, address):
        case [approval] if db.value(sql, (_announcement_id(approval, address), address)):
            return approval
    return None


def asked_by(db: Reader, address: str, message_id: str) -> str | None:
    """The id of the approval that a message at an address asked about, whether or not it still waits."""
    sql = f"""SELECT input ->> 'approvalId' FROM runs WHERE id GLOB '{_ANNOUNCEMENT}*'
        AND input ->> 'address' = ? AND ? IN (SELECT value FROM json_each(output, '$.messageIds'))"""
    approval_id: str | None = db.value(sql, (address, message_id))
    return approval_id


class ApprovalAnnouncer:
    """Each announcement's run is named after its approval, so after a crash the pending ones are enough to go on."""

    def __init__(self, store: Store, hub: Hub, address: str | None) -> None:
        self._store = store
        self._hub = hub
        self._address = address
        self._requested = asyncio.Queue[Approval]()
        store.listen(approvals.REQUESTED, lambda news: self._requested.put_nowait(news[1]))

    async def serve(self) -> None:
        if self._is_needed():
            for approval in await self._store.read(lambda db: list(_pending(db))):
                self._requested.put_nowait(approval)
        while True:
            approval = await self._requested.get()
            if self._is_needed():
                await self._store.write_with_retry(lambda tx, each=approval: self._announce(tx, each))  # type: ignore[misc]

    def reaches_someone(self, run: Run) -> bool:
        """Whether a run's approvals are sent to a person. A chat is told, even if none there may decide."""
        db = self._store.reader
        is_operator_asked = run.background and conversations.of_operator(db)
        return bool(self._address or is_operator_asked or conversations.of_run(db, run))

    def _is_needed(self) -> bool:
        return bool(self._address or self._hub.has_any())

    def _announce(self, tx: Tx, approval: Approval) -> None:
        run = runs.get(tx, approval.run_id)
        # An announcement's own unknown outcome is not announced, or a failing service would be sent them for ever.
        if run is None or run.id.startswith(_ANNOUNCEMENT) or table.get(tx, approval.id).status != "pending":
            return
        for outgoing in self._messages(tx, run, approval):
            run_id = _announcement_id(approval, outgoing.address)
            if runs.get(tx, run_id) is None:
                conversations.send(tx, outgoing, RunOptions(run_id=run_id, owner=run.owner, app=run.app))

    def _messages(self, db: Reader, run: Run, approval: Approval) -> Iterator[Outgoing]:
        def question(outgoing: Outgoing) -> Outgoing:
            outgoing.approval_id, outgoing.markdown, outgoing.is_aside = approval.id, True, True
            return outgoing

        text = _question(approval)
        chat = conversations.of_run(db, run) if run.kind != SEND.kind else None
        is_asked_there = chat is not None and self._has_decider(db, chat)
        if chat and is_asked_there:
            yield question(chat.message(text))
        if self._address:
            yield question(Outgoing(self._address, text, "Approval needed"))
        elif not is_asked_there and run.background and run.kind != SEND.kind:
            # Whoever waits for a run in the foreground is asked by their own client.
            yield from (question(each.message(text)) for each in self._deciders(db, chat))
        # A wait that began before an upgrade, in a chat that has been silent since, is not announced afresh.
        if (
            chat
            and not is_asked_there
            and (not chat.thread_id or conversations.find(db, chat.owner, chat.thread_id))
        ):
            yield chat.message(_WAITING, is_aside=True)

    def _has_decider(self, db: Reader, chat: Conversation) -> bool:
        """Only then is a chat shown the call's arguments."""
        if not self._hub.has(chat.channel):
            return False
        adapter = self._hub.connection(chat.channel).adapter
        if chat.sender is not None:
            return may_decide(db, adapter, chat.sender)
        return bool(adapter.approvers) or pairing.has_operator(db, chat.channel)

    def _deciders(self, db: Reader, chat: Conversation | None) -> Iterator[Conversation]:
        """The direct chats of the operator, and of the approvers of the channel that asked."""
        if operator := conversations.of_operator(db):
            yield operator
        if chat and self._hub.has(chat.channel):
            for approver in self._hub.connection(chat.channel).adapter.approvers:
                if not (operator and (operator.channel, operator.sender) == (chat.channel, approver)):
                    yield conversations.with_sender(db, chat.channel, approver)


def _question(approval: Approval) -> str:
    arguments = [fenced(json.format(dump(approval.arguments)))] if approval.arguments else []
    *others, last = (f"/{choice}" for choice in choices_for(approval))
    how = f"Reply {', '.join(others)} or {last}. This is `{approval.id}`, for `{approval.owner}`."
    return "\n".join([approval.message, *arguments, how])


def _announcement_id(approval: Approval, address: str) -> str:
    return _ANNOUNCEMENT + run_id_for(approval.id, f"{address} {approval.expires_at}").removeprefix("run_")


def _pending(db: Reader) -> Iterator[Approval]:
    query = ListApprovals()
    while True:
        page = table.search(db, query, None)
        yield from page.items
        if page.next_cursor is None:
            return
        query.cursor = page.next_cursor
