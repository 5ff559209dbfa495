"""The `thread_log` table: a thread's turns in the order in which things happened, for `thread.follow`."""

import asyncio
import contextlib
import weakref
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import structs

from kernova_client.protocol.messages import Attachment, Message
from kernova_client.protocol.threads import CallResult, FollowThread, ThreadMessage, ThreadMessageType
from kernovad import attachments, clock
from kernovad.engine import Run
from kernovad.kinds.ask import AskInput
from kernovad.store import Reader, Store, Topic, Tx, dump, load
from kernovad.threads import threads, turns
from kernovad.threads.turns import Round

_APPENDED: Topic[tuple[str, str]] = Topic("this owner's thread has a new message")


def append(
    tx: Tx, owner: str, thread_id: str, run_id: str | None, type: ThreadMessageType, **fields: object
) -> None:
    """Add an entry, unless the thread has been removed."""
    # For INSERT ... SELECT, SQLite would first copy each page that it touches to a statement journal.
    tx.execute(
        """INSERT OR IGNORE INTO thread_log (thread, run_id, created_at, body)
        VALUES ((SELECT id FROM threads WHERE owner = ? AND name = ?), ?, ?, ?)""",
        (owner, thread_id, run_id, tx.now, dump({"type": type, **fields})),
    )
    tx.notify(_APPENDED, (owner, thread_id))


def append_messages(
    tx: Tx, owner: str, thread_id: str, run_id: str | None, messages: Iterable[Message]
) -> None:
    """Log what a user or an assistant said. The thread keeps their attachments from now on."""
    for message in messages:
        if message.role == "user" or (message.role == "assistant" and message.content.strip()):
            type: ThreadMessageType = "input" if message.role == "user" else "reply"
            files = (
                {"attachments": _kept(tx, owner, thread_id, message.attachments)}
                if message.attachments
                else {}
            )
            append(tx, owner, thread_id, run_id, type, text=message.content, **files)


def catch_up(tx: Tx, run: Run, ask: AskInput, rounds: Iterable[Round]) -> None:
    """Log whatever a turn has got to that is not logged yet, up to its answer. It is safe to call at any time."""
    thread_id = ask.thread_id or ""
    logged = [
        type for (type,) in tx.all("SELECT body ->> 'type' FROM thread_log WHERE run_id = ?", (run.id,))
    ]
    logged_calls, logged_results = logged.count("tool_calls"), logged.count("tool_results")
    if not logged and not ask.is_waking:
        append_messages(tx, run.owner, thread_id, run.id, turns.opening(ask))

    with_calls = ((round.reply.message, round.results) for round in rounds if round.reply and round.results)
    for number, (message, results) in enumerate(with_calls):
        if number >= logged_calls:
            append_messages(tx, run.owner, thread_id, run.id, [message])
            calls = [structs.replace(call, extra={}) for call in message.tool_calls]
            append(tx, run.owner, thread_id, run.id, "tool_calls", calls=calls)
        if number >= logged_results and None not in results:
            entries = [
                CallResult(
                    call_id=call.id,
                    name=call.name,
                    output=result.output,
                    error=result.error,
                    attachments=_kept(tx, run.owner, thread_id, result.attachments),
                )
                for call, result in zip(message.tool_calls, filter(None, results), strict=True)
            ]
            append(tx, run.owner, thread_id, run.id, "tool_results", results=entries)


def has_run(db: Reader, run_id: str) -> bool:
    return first_of(db, run_id) > 0


def _kept(tx: Tx, owner: str, thread_id: str, files: list[Attachment]) -> list[Attachment]:
    if files and (thread := threads.find(tx, owner, thread_id)):
        attachments.keep(tx, owner, files, thread=thread)
    return files


def first_of(db: Reader, run_id: str) -> int:
    return int(db.value("SELECT min(seq) FROM thread_log WHERE run_id = ?", (run_id,)) or 0)


class Followers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._news = weakref.WeakValueDictionary[tuple[str, str], asyncio.Event]()
        store.listen(_APPENDED, self._wake_followers)

    async def next_messages(self, owner: str, query: FollowThread) -> list[ThreadMessage]:
        deadline = asyncio.get_running_loop().time() + query.timeout_ms / 1000
        while True:
            # Taken before the read, so that a message which the read just misses still ends the wait.
            news = self._news.setdefault((owner, query.thread_id), asyncio.Event())
            messages = await self._store.read(lambda db: _read(db, owner, query))
            if messages or query.before is not None:
                return messages
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await news.wait()
            if not news.is_set():
                return []

    def _wake_followers(self, thread: tuple[str, str]) -> None:
        if news := self._news.pop(thread, None):
            news.set()


def _read(db: Reader, owner: str, query: FollowThread) -> list[ThreadMessage]:
    before, order = (2**62, "ASC") if query.before is None else (query.before, "DESC")
    rows = db.all(
        f"""SELECT seq, run_id, created_at, body FROM thread_log WHERE thread = ? AND seq > ? AND seq < ?
        ORDER BY seq {order} LIMIT ?""",
        (threads.find(db, owner, query.thread_id), query.after, before, query.limit),
    )
    return [
        msgspec.convert(
            load(body, dict[str, Any]) | {"seq": seq, "runId": run_id, "timestamp": clock.moment(time)},
            ThreadMessage,
        )
        for seq, run_id, time, body in sorted(rows)
    ]
