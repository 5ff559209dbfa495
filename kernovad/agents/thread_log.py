"""The `thread_log` table, and waiting for it to grow."""

import asyncio
import contextlib
import weakref
from typing import Any

import msgspec

from kernova_client.protocol.threads import FollowThread, ThreadMessage, ThreadMessageType
from kernovad import clock
from kernovad.memory import threads
from kernovad.store import Reader, Store, Topic, Tx, dump, load

_GROWN: Topic[tuple[str, str]] = Topic("this owner's thread has a new message")


def append(
    tx: Tx, owner: str, thread_id: str, run_id: str, type: ThreadMessageType, **fields: object
) -> None:
    thread = threads.find(tx, owner, thread_id)
    if thread is None:
        return
    row = (thread, run_id, tx.now, dump({"type": type, **fields}))
    tx.execute("INSERT INTO thread_log (thread, run_id, created_at, body) VALUES (?, ?, ?, ?)", row)
    tx.notify(_GROWN, (owner, thread_id))


def first_of(db: Reader, run_id: str) -> int:
    return int(db.value("SELECT min(seq) FROM thread_log WHERE run_id = ?", (run_id,)) or 0)


class Followers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._news = weakref.WeakValueDictionary[tuple[str, str], asyncio.Event]()
        store.listen(_GROWN, self._grown)

    async def next_messages(self, owner: str, query: FollowThread) -> list[ThreadMessage]:
        deadline = asyncio.get_running_loop().time() + query.timeout_ms / 1000
        while True:
            # Taken before the read, so that a message which the read just misses still ends the wait.
            news = self._news.setdefault((owner, query.thread_id), asyncio.Event())
            if messages := await self._store.read(lambda db: _after(db, owner, query)):
                return messages
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await news.wait()
            if not news.is_set():
                return []

    def _grown(self, thread: tuple[str, str]) -> None:
        if news := self._news.pop(thread, None):
            news.set()


def _after(db: Reader, owner: str, query: FollowThread) -> list[ThreadMessage]:
    rows = db.all(
        "SELECT seq, run_id, created_at, body FROM thread_log WHERE thread = ? AND seq > ? ORDER BY seq LIMIT ?",
        (threads.find(db, owner, query.thread_id), query.after, query.limit),
    )
    return [
        msgspec.convert(
            load(body, dict[str, Any]) | {"seq": seq, "runId": run_id, "timestamp": clock.moment(time)},
            ThreadMessage,
        )
        for seq, run_id, time, body in rows
    ]
