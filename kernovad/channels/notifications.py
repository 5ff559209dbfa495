"""Messages that answer no message: `notify`, and what schedules, tasks and processes have to say."""

import asyncio
from pathlib import PurePosixPath
from typing import Annotated, Literal

from msgspec import Meta

from kernova_client.errors import CursorExpired, ToolDenied
from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.events import Event
from kernova_client.protocol.messages import MAX_ATTACHMENT_BYTES, Attachment
from kernova_client.protocol.tools import ToolFailed
from kernovad import attachments, events
from kernovad.channels import conversations
from kernovad.channels.conversations import Conversation
from kernovad.channels.hub import Hub
from kernovad.channels.outbound import refusal_of_files
from kernovad.engine import Run, RunOptions, emit_event
from kernovad.events.cursor import Cursor
from kernovad.kinds.ask import ASK, AskInput
from kernovad.kinds.send import Outgoing
from kernovad.store import Reader, Store, Tx, load
from kernovad.tools.built_ins import Arguments, BuiltIn
from kernovad.tools.exposure import is_exposed
from kernovad.tools.sandbox import Workspace
from kernovad.tools.source import Call, Commit

CURSOR = Cursor("notifications")


class Notify(Arguments):
    """Send the user a message now, with any `files` from the workspace."""

    message: str
    title: str = ""
    level: Literal["info", "warning", "error"] = "info"
    files: Annotated[list[str], Meta(max_length=10)] = []


class Notifier:
    _hub: Hub

    def __init__(self, address: str | None) -> None:
        self._address = address
        """The setting `gateway.notifications_to`."""

    def bind(self, hub: Hub) -> None:
        self._hub = hub

    def tool(self, workspace: Workspace) -> BuiltIn[Notify]:
        async def notify(call: Call, notification: Notify) -> Commit:
            if notification.files and not call.offers("file-read"):
                raise ToolDenied("Sending a file needs the tool `file-read`. Nothing was sent.")
            files = [
                await asyncio.to_thread(_read, workspace, call.run.owner, path) for path in notification.files
            ]
            return Commit(lambda tx: self._notify(tx, call.run, notification, files))

        return BuiltIn("notify", Notify, notify)

    def deliver(self, tx: Tx, run: Run, address: str | None, text: str) -> None:
        """Send what a rule's run has to say: to an address, or else to whoever scheduled it."""
        if address:
            conversations.send(
                tx, Outgoing(address, text, markdown=True), RunOptions(app=run.app, parent=run)
            )
        elif chat := self._chat_of(tx, run):
            conversations.send(tx, chat.message(text), RunOptions(app=run.app, parent=run))
        else:
            emit_event(tx, run, "notification", {"message": text, "title": "", "level": "info"})

    def notify_owner(self, tx: Tx, owner: str, thread_id: str | None, text: str) -> None:
        """Send a message about a job that has no run to whoever scheduled it."""
        if chat := conversations.find(tx, owner, thread_id) or self._default_chat(tx, owner):
            conversations.send(tx, chat.message(text), RunOptions(owner=owner))
        else:
            events.append(tx, "notification", {"message": text, "title": "", "level": "info"}, owner=owner)

    def _notify(self, tx: Tx, run: Run, notification: Notify, files: list[Attachment]) -> str:
        data = {"message": notification.message, "title": notification.title, "level": notification.level}
        chat = self._chat_of(tx, run)
        if files and chat is None:
            raise ToolFailed("Files can be sent only to a chat, and none asked. Nothing was sent.")
        emit_event(tx, run, "notification", data | ({"address": chat.address} if chat else {}))
        if chat is None:
            return "Sent." if self._address else "Published as an event. No chat is set to receive it."

        # A turn on the chat's own thread holds the call already.
        is_in_thread = run.kind == ASK.kind and load(run.input, AskInput).thread_id == chat.thread_id
        outgoing = chat.message("\n".join(filter(None, (notification.title, notification.message))))
        outgoing.is_aside, outgoing.attachments = is_in_thread, attachments.store(tx, run.owner, files)
        if files and (refusal := refusal_of_files(self._hub.connection(chat.channel).adapter, outgoing)):
            raise ToolFailed(f"{refusal} Tell the user so.")
        run_id = conversations.send(
            tx, outgoing, RunOptions(owner=run.owner, app=run.app, exposed=is_exposed(tx, run))
        )
        attachments.keep(tx, run.owner, outgoing.attachments, run_id=run_id)
        return "Sent."

    def _chat_of(self, db: Reader, run: Run) -> Conversation | None:
        return conversations.of_run(db, run) or self._default_chat(db, run.owner)

    def _default_chat(self, db: Reader, owner: str) -> Conversation | None:
        return conversations.of_operator(db) if owner == DEFAULT and self._address is None else None


def _read(workspace: Workspace, owner: str, path: str) -> Attachment:
    data = workspace.of(owner).read(path, MAX_ATTACHMENT_BYTES + 1)
    if not 0 < len(data) <= MAX_ATTACHMENT_BYTES:
        fault = f"is larger than {MAX_ATTACHMENT_BYTES // 2**20} MiB" if data else "is empty"
        raise ToolFailed(f"`{path}` {fault}, so it cannot be sent. Nothing was sent.")
    return Attachment(PurePosixPath(path).name, data)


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
    if "address" not in event.data:
        text = "\n".join(str(each) for each in (title, message) if each)
        options = RunOptions(owner=event.owner or DEFAULT, caused_by=event.seq)
        conversations.send(tx, Outgoing(address, text, title, markdown=True), options)
    CURSOR.save(tx, event.seq)
