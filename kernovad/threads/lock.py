"""A thread's lock, in the `turns` table: its runs hold it one at a time, in the order in which they were asked."""

import itertools

from kernova_client.errors import ThreadDeadlock
from kernovad.engine import Effect, Run, Step, StepCall, runs, signal, steps
from kernovad.kinds.ask import AskInput
from kernovad.kinds.process import PROCESS
from kernovad.kinds.task import TASK
from kernovad.store import Reader, Tx, dump
from kernovad.threads import threads, turns

SIGNAL = "turn"
"""Tells a run that the lock is now its own."""

ACQUIRE_KEY = "queue"
ACQUIRE = Step("thread.queue", AskInput, bool)
"""Joins the queue for the lock, and says whether the run has it already."""


async def acquire(call: StepCall, ask: AskInput) -> Effect[bool]:
    def join(tx: Tx) -> bool:
        run = call.run
        holder = _enqueue(tx, run.owner, run.app, run.id, ask)
        if holder != run.id and run.parent_id and any(holder == each.id for each in runs.lineage(tx, run)):
            raise ThreadDeadlock(
                "This ask was made from inside a run on the same thread, and would wait for it for ever. "
                "Use another thread, or none."
            )
        return holder == run.id

    return join


def acquire_at_start(tx: Tx, owner: str, app: str, run_id: str, ask: AskInput) -> None:
    """Join the queue in the transaction that starts a run, which keeps runs in order and saves them a commit."""
    has_lock = _enqueue(tx, owner, app, run_id, ask) == run_id
    if not ask.sent:
        steps.save(
            tx,
            run_id,
            steps.Record(ACQUIRE_KEY, ACQUIRE.name, "completed", 1, tx.now, tx.now, result=dump(has_lock)),
        )
    elif has_lock:
        signal(tx, run_id, SIGNAL, True)


def requeue(tx: Tx, run: Run) -> None:
    """A run that ended while it waited for the lock lost its place, so a retry must give it one."""
    ask = turns.ask_on_thread(run)
    if ask is None or steps.get(tx, run.id, turns.PREPARE_KEY):
        return
    if ask.sent or steps.get(tx, run.id, ACQUIRE_KEY):
        # Its earlier records about the lock are out of date.
        steps.forget(tx, run.id, ACQUIRE_KEY)
        steps.forget(tx, run.id, SIGNAL)
        acquire_at_start(tx, run.owner, run.app, run.id, ask)


def queued_behind(db: Reader, run_id: str, limit: int) -> list[str]:
    """The next runs in the queue, if this one has the lock."""
    sql = """SELECT run_id FROM turns WHERE thread = (SELECT thread FROM turns WHERE run_id = ?)
        ORDER BY id LIMIT ? + 1"""
    queue = [queued for (queued,) in db.all(sql, (run_id, limit))]
    return queue[1:] if queue[:1] == [run_id] else []


def is_queued(db: Reader, run_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM turns WHERE run_id = ?", (run_id,)))


def is_held(db: Reader, thread: int) -> bool:
    return _holder(db, thread) is not None


def release(tx: Tx, run_id: str) -> None:
    """Give up the lock, or a place in its queue, and pass the lock on."""
    following = queued_behind(tx, run_id, 1)
    tx.execute("DELETE FROM turns WHERE run_id = ?", (run_id,))
    if following:
        signal(tx, following[0], SIGNAL, True)


def runs_blocked_by(db: Reader, run: Run) -> list[Run]:
    """A run, and those of its ancestors that cannot go on until it does."""
    blocked = [run]
    for child, parent in itertools.pairwise(runs.lineage(db, run)):
        is_detached = child.depth != parent.depth or child.kind in (TASK.kind, PROCESS.kind)
        if child.parent_key is None and is_detached:
            break
        blocked.append(parent)
    return blocked


def _enqueue(tx: Tx, owner: str, app: str, run_id: str, ask: AskInput) -> str | None:
    """Returns the run that has the lock."""
    thread = threads.assign(tx, owner, ask.thread_id or "", app, ask.agent)
    tx.execute("INSERT OR IGNORE INTO turns (thread, run_id) VALUES (?, ?)", (thread, run_id))
    return _holder(tx, thread)


def _holder(db: Reader, thread: int) -> str | None:
    holder: str | None = db.value("SELECT run_id FROM turns WHERE thread = ? ORDER BY id LIMIT 1", (thread,))
    return holder
