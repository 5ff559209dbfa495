"""The `thread_log` table: a thread's turns in the order in which things happened, for `thread.follow`."""

import asyncio
import contextlib
import weakref
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import structs

from kernova_client.protocol.base import Failure
from kernova_client.protocol.messages import Message
from kernova_client.protocol.threads import CallResult, FollowThread, ThreadMessage, ThreadMessageType
from kernovad import attachments, clock
from kernovad.engine import Run
from kernovad.kinds.ask import Answer, AskInput
from kernovad.store import Reader, Store, Topic, Tx, dump, load
from kernovad.threads import threads, turns
from kernovad.threads.turns import Round

_APPENDED: Topic[tuple[str, str]] = Topic("this owner's thread has a new message")


_Entry = dict[str, Any]
"""Its `type`, and the fields of a `ThreadMessage` of that type."""


def append(
    tx: Tx, owner: str, thread_id: str, run_id: str | None, type: ThreadMessageType, **fields: object
) -> None:
    _insert(tx, owner, thread_id, run_id, [{"type": type, **fields}])


def append_messages(
    tx: Tx, owner: str, thread_id: str, run_id: str | None, messages: Iterable[Message]
) -> None:
    """Log what a user or an assistant said."""
    _insert(tx, owner, thread_id, run_id, _said(messages))


def catch_up(tx: Tx, run: Run, ask: AskInput, rounds: Iterable[Round]) -> None:
    """Log whatever a turn has got to that is not logged yet, up to its answer. It is safe to call at any time."""
    _insert(tx, run.owner, ask.thread_id or "", run.id, _unlogged(tx, run, ask, rounds))


def finish(tx: Tx, run: Run, ask: AskInput, rounds: Iterable[Round], answer: Answer | None) -> None:
    """Log the rest of a turn that has ended, and how it ended."""
    entries = _unlogged(tx, run, ask, rounds)
    if run.error:
        entries.append({"type": "error", "error": load(run.error, Failure)})
    elif answer:
        entries.append({"type": "reply", "text": answer.answer, "output": answer.output})
    _insert(tx, run.owner, ask.thread_id or "", run.id, entries)


def _unlogged(db: Reader, run: Run, ask: AskInput, rounds: Iterable[Round]) -> list[_Entry]:
    logged = [
        type for (type,) in db.all("SELECT body ->> 'type' FROM thread_log WHERE run_id = ?", (run.id,))
    ]
    logged_calls, logged_results = logged.count("tool_calls"), logged.count("tool_results")
    new = [] if logged or ask.is_waking else _said(turns.opening(ask))

    with_calls = ((round.reply.message, round.results) for round in rounds if round.reply and round.results)
    for number, (message, results) in enumerate(with_calls):
        if number >= logged_calls:
            calls = [structs.replace(call, extra={}) for call in message.tool_calls]
            new += [*_said([message]), {"type": "tool_calls", "calls": calls}]
        if number >= logged_results and None not in results:
            shown = [
                CallResult(
                    call_id=call.id,
                    name=call.name,
                    output=result.output,
                    error=result.error,
                    attachments=result.attachments,
                )
                for call, result in zip(message.tool_calls, filter(None, results), strict=True)
            ]
            new.append({"type": "tool_results", "results": shown})
    return new


def _said(messages: Iterable[Message]) -> list[_Entry]:
    return [
        {"type": "input" if message.role == "user" else "reply", "text": message.content}
        | ({"attachments": message.attachments} if message.attachments else {})
        for message in messages
        if message.role == "user" or (message.role == "assistant" and message.content.strip())
    ]


def _insert(tx: Tx, owner: str, thread_id: str, run_id: str | None, entries: list[_Entry]) -> None:
    """Add entries, unless the thread has been removed. It keeps their attachments from now on."""
    thread = threads.find(tx, owner, thread_id) if entries else None
    if thread is None:
        return
    rows, files = [], []
    for entry in entries:
        rows.append((thread, run_id, tx.now, dump(entry)))
        files += entry.get("attachments", ())
        for result in entry.get("results", ()):
            files += result.attachments
    tx.execute_many("INSERT INTO thread_log (thread, run_id, created_at, body) VALUES (?, ?, ?, ?)", rows)
    if files:
        attachments.keep(tx, owner, files, thread=thread)
    tx.notify(_APPENDED, (owner, thread_id))


def has_run(db: Reader, run_id: str) -> bool:
    return first_of(db, run_id) > 0


def first_of(db: Reader, run_id: str) -> int:
    return int(db.value("SELECT min(seq) FROM thread_log WHERE run_id = ?", (run_id,)) or 0)


class Followers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._appended = weakref.WeakValueDictionary[tuple[str, str], asyncio.Event]()
        store.listen(_APPENDED, self._wake_followers)

    async def next_messages(self, owner: str, query: FollowThread) -> list[ThreadMessage]:
        deadline = asyncio.get_running_loop().time() + query.timeout_ms / 1000
        while True:
            # Taken before the read, so that a message which the read just misses still ends the wait.
            appended = self._appended.setdefault((owner, query.thread_id), asyncio.Event())
            messages = await self._store.read(lambda db: _read(db, owner, query))
            if messages or query.before is not None:
                return messages
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await appended.wait()
            if not appended.is_set():
                return []

    def _wake_followers(self, thread: tuple[str, str]) -> None:
        if appended := self._appended.pop(thread, None):
            appended.set()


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
