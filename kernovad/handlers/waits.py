"""The sleeps and signals of durable code. Each wait is a record of its run, and signals are kept in the run's inbox."""

from typing import Any

from kernova_client.protocol.base import Failure, Value
from kernova_client.protocol.durable import Poll, Polled, Recorded, Suspension, Wait
from kernovad.engine import Run, post, runs, steps
from kernovad.engine.steps import Record
from kernovad.handlers import replay
from kernovad.store import Reader, Tx, dump, load

_KEY_PREFIXES = ("sleep:", "receive:")
# Steps beyond this are replayed by a call each.
_MAX_RECORDS_CHARS = 8 * 2**20


class _Signal(Value):
    sent_at: int
    data: Any


def send_signal(tx: Tx, run: Run, name: str, data: object) -> None:
    post(tx, run.id, _inbox(name), _Signal(tx.now, data))
    runs.wake(tx, run.id)


def poll(tx: Tx, run: Run, params: Poll) -> Polled:
    """Start the waits that are new, and end the one that was ready first, if any is."""
    records = [steps.get(tx, run.id, wait.key) or _start(tx, run, wait) for wait in params.waits]
    children = [runs.get(tx, id) for id in params.run_ids]
    ready = {
        at: record for record in reversed(records) if (at := _ready_at(tx, run, record, tx.now)) is not None
    }
    first = ready[min(ready)] if ready else None
    if first and first.status == "completed":
        return Polled(ended=_recorded(first))
    # The result of a child that has ended is on its way, and a wait that races with it has lost.
    if any(child and child.ended_at is not None for child in children):
        return Polled()
    if first:
        return Polled(ended=_end(tx, run, first))
    due = _earliest_due(records)
    return Polled(
        is_idle=all(child and child.parent_id == run.id and child.status != "running" for child in children),
        due_in_ms=None if due is None else due - tx.now,
    )


def can_resume(db: Reader, run: Run, suspension: Suspension, now: int) -> bool:
    records = [steps.get(db, run.id, key) for key in suspension.waits]
    children = [runs.get(db, id) for id in suspension.run_ids]
    return (
        not (records or children)
        or any(record is None or _ready_at(db, run, record, now) is not None for record in records)
        or any(child is None or child.ended_at is not None for child in children)
    )


def next_due(db: Reader, run: Run, suspension: Suspension) -> int | None:
    return _earliest_due([record for key in suspension.waits if (record := steps.get(db, run.id, key))])


def describe(suspension: Suspension) -> str:
    """What a run shows that it is waiting on."""
    waits = ("{} `{}`".format(*kind_and_name(key)) for key in suspension.waits)
    return " or ".join([*waits, *(f"run `{id}`" for id in suspension.run_ids)][:10])


def kind_and_name(key: str) -> tuple[str, str]:
    kind, _, name = key.rpartition(":")[0].partition(":")
    return kind, name


def of_run(db: Reader, run_id: str) -> list[Record]:
    return [record for key, record in steps.of_run(db, run_id).items() if key.startswith(_KEY_PREFIXES)]


def recorded(db: Reader, run: Run, scope: str) -> list[Recorded]:
    """Every wait that has ended, and the steps that a replay is given back as they ended."""
    items, size = [_recorded(record) for record in of_run(db, run.id) if record.status == "completed"], 0
    for id, ended_at, output, error in replay.ended_steps(db, scope):
        size += len(output or error)
        if size > _MAX_RECORDS_CHARS:
            break
        items.append(Recorded(id, ended_at, load(output), load(error, Failure)))
    return items


def _inbox(name: str) -> str:
    return f"signal:{name}"


def _start(tx: Tx, run: Run, wait: Wait) -> Record:
    due = None if wait.timeout_ms is None else tx.now + wait.timeout_ms
    record = Record(
        wait.key, steps.WAIT, "started", 1, tx.now, due_at=due, note=wait.signal and dump(wait.signal)
    )
    steps.save(tx, run.id, record)
    return record


def _signal_for(db: Reader, run: Run, record: Record) -> tuple[int, _Signal] | None:
    """The oldest signal of the wait's name, if it came in time. Its worker may have been away since."""
    posted = steps.first_posted(db, run.id, _inbox(load(record.note))) if record.note else None
    if posted is None:
        return None
    signal = load(posted[1], _Signal)
    return (posted[0], signal) if record.due_at is None or signal.sent_at <= record.due_at else None


def _ready_at(db: Reader, run: Run, record: Record, now: int) -> int | None:
    if record.status == "completed":
        return 0
    if found := _signal_for(db, run, record):
        return found[1].sent_at
    return record.due_at if record.due_at is not None and record.due_at <= now else None


def _end(tx: Tx, run: Run, record: Record) -> Recorded:
    data = None
    if found := _signal_for(tx, run, record):
        steps.remove_posted(tx, found[0])
        data = found[1].data
    steps.settle(tx, run.id, record.key, steps.WAIT, dump(data))
    return Recorded(record.key, tx.now, data)


def _recorded(record: Record) -> Recorded:
    return Recorded(record.key, record.ended_at or 0, load(record.result))


def _earliest_due(records: list[Record]) -> int | None:
    return min((record.due_at for record in records if record.due_at is not None), default=None)
