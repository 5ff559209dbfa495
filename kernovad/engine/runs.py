"""The `runs` table, with the `waits` of those that are parked."""

import functools
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct

from kernova_client.errors import NotFound
from kernova_client.protocol.runs import ListRuns, RunStatus
from kernovad.kinds import BUILT_IN_APP
from kernovad.store import Reader, Row, Topic, Tx, dump

READY: Topic[str] = Topic("a lane has a run to claim")
CLAIMED: Topic[str] = Topic("a run was claimed as it was started")
DUE: Topic[int] = Topic("a run wakes or expires at this time")
WOKEN: Topic[tuple[str, int]] = Topic("a running run was signalled")
ENDED: Topic["Run"] = Topic("a run ended")


class Run(Struct, frozen=True, gc=False):
    """A row of `runs`, as it was when read. The schema explains the columns."""

    seq: int
    id: str
    kind: str
    version: int
    name: str
    status: RunStatus
    owner: str
    app: str
    instance: str | None
    fingerprint: bytes | None
    lane: str
    priority: int
    background: int
    parent_id: str | None
    parent_key: str | None
    root_id: str
    level: int
    caused_by: int | None
    joins_triggers: int
    chain_id: str
    depth: int
    created_at: int
    started_at: int | None
    ended_at: int | None
    deadline: int | None
    wakeups: int
    interruptions: int
    failed_step: str | None
    usage: str | None
    error: str | None
    output: str | None
    input: str
    guest: str | None
    user_app: str | None
    shared_only: int
    exposed: int
    retries: int

    @property
    def memory_owner(self) -> str:
        """Whose memories and documents it searches. No owner has the empty name, so that finds only shared ones."""
        return "" if self.shared_only else self.owner


_COLUMNS = ", ".join(Run.__struct_fields__)
_BY_ID = f"SELECT {_COLUMNS} FROM runs WHERE id = ?"
_BY_SEQ = f"SELECT {_COLUMNS} FROM runs WHERE seq = ?"
_HAS_METADATA = """ AND kind = 'ask' AND EXISTS (
    SELECT 1 FROM json_each(input, '$.metadata') AS entry WHERE entry.key = ? AND input -> entry.fullkey = json(?))"""
_UNFINISHED = "status IN ('pending', 'running', 'waiting')"
_STILL_RUNNING = "id = ? AND retries = ? AND status = 'running'"


TREE = """WITH RECURSIVE tree (id, depth, agent) AS (
    SELECT id, depth, name FROM runs WHERE id = :run
    UNION ALL SELECT runs.id, runs.depth, iif(kind = 'ask', name, tree.agent)
    FROM runs JOIN tree ON parent_id = tree.id WHERE parent_key IS NOT NULL OR runs.depth = tree.depth)"""
"""Opens a query on `tree`: the run `:run` and those that work for it, but not what an agent leaves for later."""


def _runs(rows: list[Row]) -> list[Run]:
    return [Run(*row) for row in rows]


def insert(tx: Tx, columns: dict[str, Any]) -> None:
    tx.execute(_insert_sql(tuple(columns)), tuple(columns.values()))


@functools.cache
def _insert_sql(columns: tuple[str, ...]) -> str:
    return f"INSERT INTO runs ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def get(db: Reader, run_id: str) -> Run | None:
    row = db.one(_BY_ID, (run_id,))
    return Run(*row) if row else None


def require(db: Reader, run_id: str, owner: str | None = None) -> Run:
    """The run, if it exists and, where an owner is given, is theirs."""
    run = get(db, run_id)
    if run is None or owner not in (None, run.owner):
        raise NotFound(f"There is no run `{run_id}`. See run.list.")
    return run


def by_seq(db: Reader, seq: int) -> Run | None:
    row = db.one(_BY_SEQ, (seq,))
    return Run(*row) if row else None


def by_key(db: Reader, owner: str, key: str) -> Run | None:
    row = db.one(f"SELECT {_COLUMNS} FROM runs WHERE owner = ? AND key = ?", (owner, key))
    return Run(*row) if row else None


def with_key_prefix(db: Reader, owner: str, prefix: str, ended_since: int, limit: int) -> list[str]:
    """Among the last few runs whose keys start so, those that are unfinished or have ended lately."""
    sql = """SELECT id, ended_at FROM runs INDEXED BY runs_by_key
        WHERE owner = ?1 AND key > ?2 AND key < ?2 || char(1114111) ORDER BY key DESC LIMIT ?3"""
    return [id for id, ended in db.all(sql, (owner, prefix, limit)) if ended is None or ended >= ended_since]


def may_have_had_effects(db: Reader, run_id: str) -> bool:
    """Whether a run has called a tool or users' code, or has started another run."""
    sql = """SELECT EXISTS (SELECT 1 FROM runs WHERE parent_id = ?1) OR EXISTS (
        SELECT 1 FROM steps WHERE run_id = ?1 AND (name GLOB 'tool.*' OR name = 'agent.execute' OR note IS NOT NULL))"""
    return bool(db.value(sql, (run_id,)))


def fired_by(db: Reader, seq: int, kind: str, app: str, name: str) -> Run | None:
    """The run of this kind and name that an event itself started. A deferred message's two events count as one."""
    row = db.one(
        f"""SELECT {_COLUMNS} FROM runs WHERE caused_by IN (
            SELECT ?1 UNION ALL
            SELECT published.seq FROM events AS deferred CROSS JOIN events AS published USING (run_id)
            WHERE deferred.seq = ?1 AND deferred.type = 'channel.deferred' AND published.type GLOB 'channel.message.*'
        ) AND parent_id IS NULL AND kind = ?2 AND app = ?3 AND name = ?4 ORDER BY seq LIMIT 1""",
        (seq, kind, app, name),
    )
    return Run(*row) if row else None


def is_running(db: Reader, run: Run) -> bool:
    """Whether the execution that was given `run` still has it. After a cancel and a retry, another has."""
    return bool(db.value(f"SELECT 1 FROM runs WHERE {_STILL_RUNNING}", (run.id, run.retries)))


def children(db: Reader, run_id: str) -> list[Run]:
    return _runs(db.all(f"SELECT {_COLUMNS} FROM runs WHERE parent_id = ?", (run_id,)))


def lineage(db: Reader, run: Run) -> list[Run]:
    """The run and its ancestors, nearest first."""
    line = [run]
    while line[-1].parent_id:
        line.append(require(db, line[-1].parent_id))
    return line


def chain_length(db: Reader, chain_id: str) -> int:
    """Runs that a hop started in this chain. Their ordinary children do not count."""
    sql = """SELECT count(*) FROM runs AS run WHERE chain_id = ? AND depth > 0
        AND depth IS NOT (SELECT depth FROM runs WHERE id = run.parent_id)"""
    return int(db.value(sql, (chain_id,)))


def provenance(db: Reader, run_id: str) -> tuple[bool, bool]:
    """Whether a run is exposed by now, and whether a model may have written what it passes on."""
    sql = "SELECT exposed, from_model OR usage IS NOT NULL FROM runs WHERE id = ?"
    exposed, from_model = db.one(sql, (run_id,)) or (False, False)
    return bool(exposed), bool(from_model)


def expose(tx: Tx, run_id: str) -> None:
    tx.execute("UPDATE runs SET exposed = 1 WHERE id = ? AND NOT exposed", (run_id,))


def sources(db: Reader, run_id: str) -> list[Run]:
    """The run, the one that started or caused it, and so on back."""
    sql = f"""WITH RECURSIVE line (run, source) AS (
            SELECT id, source_id FROM runs WHERE id = ?
            UNION ALL SELECT id, source_id FROM runs JOIN line ON id = source)
        SELECT {_COLUMNS} FROM line CROSS JOIN runs ON id = run"""
    return _runs(db.all(sql, (run_id,)))


def count_waiting_on(db: Reader, topic: str) -> int:
    return int(db.value("SELECT count(*) FROM waits WHERE topic = ?", (topic,)))


def search(db: Reader, query: ListRuns, owner: str | None, user_app: str | None = None) -> list[Row]:
    """With `user_app`, only the runs that `user` tokens started: those of that app, or with '' of any."""
    filters = {
        "status": query.status,
        "kind": query.kind,
        "name": query.name,
        "parent_id": query.parent_id,
        "app": query.app,
        "owner": owner,
        "user_app": user_app or None,
        "iif(kind = 'ask', input ->> 'threadId', NULL)": query.thread_id,
    }
    given = {column: value for column, value in filters.items() if value is not None}
    conditions = "".join(f" AND {column} = ?" for column in given)
    if user_app == "":
        conditions += " AND user_app IS NOT NULL"
    if not given.keys() & {"app", "kind", "name", "parent_id"}:
        conditions += f" AND app != '{BUILT_IN_APP}'"
    conditions += _HAS_METADATA * len(query.metadata)
    entries = [part for name, value in query.metadata.items() for part in (name, dump(value))]
    return db.all(
        f"SELECT {_COLUMNS} FROM runs WHERE seq < ?{conditions} ORDER BY seq DESC LIMIT ? + 1",
        (int(query.cursor or 2**62), *given.values(), *entries, query.limit),
    )


def unfinished_counts(db: Reader) -> dict[str, int]:
    counts = db.all(f"SELECT status, count(*) FROM runs WHERE {_UNFINISHED} GROUP BY status")
    return {"pending": 0, "running": 0, "waiting": 0} | dict(counts)


def users_unfinished(db: Reader) -> int:
    return int(db.value(f"SELECT count(*) FROM runs WHERE {_UNFINISHED} AND app != ?", (BUILT_IN_APP,)))


def waiting_of_kind(db: Reader, kind: str) -> list[Run]:
    return _runs(db.all(f"SELECT {_COLUMNS} FROM runs WHERE status = 'waiting' AND kind = ?", (kind,)))


def parked_on(db: Reader, topic: str) -> list[Run]:
    sql = (
        f"SELECT {_COLUMNS} FROM waits CROSS JOIN runs ON id = run_id WHERE topic = ? AND +status = 'waiting'"
    )
    return _runs(db.all(sql, (topic,)))


def parked_counts(db: Reader, prefix: str) -> dict[str, int]:
    """How many runs are parked on each topic that starts with a prefix."""
    sql = "SELECT topic, count(*) FROM waits WHERE topic >= ?1 AND topic < ?1 || char(1114111) GROUP BY topic"
    return dict(db.all(sql, (prefix,)))


def ready_count(db: Reader, lane: str, limit: int) -> int:
    sql = """SELECT count(*) FROM (SELECT 1 FROM runs INDEXED BY runs_ready
        WHERE lane = ? AND status = 'pending' AND wake_at IS NULL LIMIT ?)"""
    return int(db.value(sql, (lane, limit)))


def unfinished_of_owner(db: Reader, owner: str) -> list[str]:
    return [id for (id,) in db.all("SELECT id FROM runs WHERE owner = ? AND ended_at IS NULL", (owner,))]


def unfinished_on_thread(db: Reader, owner: str, thread_id: str, but: str | None = None) -> list[Run]:
    sql = f"""SELECT {_COLUMNS} FROM runs INDEXED BY runs_unfinished_by_thread
        WHERE owner = ? AND input ->> 'threadId' = ? AND kind = 'ask' AND ended_at IS NULL AND id IS NOT ?
        ORDER BY seq"""
    return _runs(db.all(sql, (owner, thread_id, but)))


def errors_caused_by(db: Reader, owner: str, seq: int | None, kind: str) -> list[str]:
    """The errors of the runs of one kind that an event led to."""
    sql = "SELECT error FROM runs WHERE owner = ? AND caused_by = ? AND kind = ? AND error IS NOT NULL"
    return [error for (error,) in db.all(sql, (owner, seq, kind))]


def answers_a_chat(db: Reader, run: Run) -> bool:
    """Whether someone who wrote on a two-way channel is waiting for this run."""
    sql = """SELECT 1 FROM events CROSS JOIN runs AS message ON message.id = events.run_id
        CROSS JOIN runs AS root ON root.id = ?
        WHERE events.seq = ? AND message.kind = 'message' AND message.input ->> 'twoWay'
        AND (root.id = message.id OR root.input ->> 'threadId' IS NOT NULL)"""
    return bool(db.value(sql, (run.root_id, run.caused_by)))


def roots_with_events(db: Reader, after: int, through: int) -> list[str]:
    sql = """SELECT DISTINCT root_id FROM events CROSS JOIN runs ON runs.id = run_id
        WHERE events.seq > ? AND events.seq <= ?"""
    return [id for (id,) in db.all(sql, (after, through))]


def awaited_topics(db: Reader, kind: str) -> list[str]:
    """What the parked runs of one kind wait on."""
    sql = "SELECT DISTINCT topic FROM waits JOIN runs ON runs.id = run_id WHERE kind = ?"
    return [topic for (topic,) in db.all(sql, (kind,))]


def prune(tx: Tx, after: int, before: int, limit: int) -> int | None:
    """Remove the trees that ended before a time, among the next few runs. Return where to go on from.

    A tree with a failed task stays until that task is retried or dismissed.
    """
    rows = tx.all(
        "SELECT seq, created_at, id, parent_id IS NULL AND ended_at < ? FROM runs WHERE seq > ? ORDER BY seq LIMIT ?",
        (before, after, limit),
    )
    sql = """WITH RECURSIVE tree (id, ended_at) AS (
            SELECT id, ended_at FROM runs WHERE parent_id = ?1
            UNION ALL SELECT runs.id, runs.ended_at FROM runs JOIN tree ON runs.parent_id = tree.id)
        DELETE FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM tree WHERE ended_at IS NULL OR ended_at >= ?2)
        AND NOT EXISTS (SELECT 1 FROM failed_runs WHERE root_id = ?1 AND kind = 'task')"""
    for _, _, run_id, is_old_root in rows:
        if is_old_root:
            tx.execute(sql, (run_id, before))
    return rows[-1][0] if len(rows) == limit and rows[-1][1] < before else None


def ready_lanes(db: Reader) -> list[str]:
    sql = "SELECT DISTINCT lane FROM runs INDEXED BY runs_ready WHERE status = 'pending' AND wake_at IS NULL"
    return [lane for (lane,) in db.all(sql)]


def claim(tx: Tx, lane: str, count: int) -> list[Run]:
    """Mark the first runs of a lane as running, and return them as they were."""
    claimed = _runs(
        tx.all(
            f"""SELECT {_COLUMNS} FROM runs INDEXED BY runs_ready
            WHERE lane = ? AND status = 'pending' AND wake_at IS NULL ORDER BY rank, seq LIMIT ?""",
            (lane, count),
        )
    )
    for run in claimed:
        sql = "UPDATE runs SET status = 'running', started_at = coalesce(started_at, ?) WHERE seq = ?"
        tx.execute(sql, (tx.now, run.seq))
        if run.started_at is not None:
            _clear_waits(tx, run.id)
    return claimed


def park(tx: Tx, run: Run, wakeups_seen: int, topics: Collection[str], due: int | None) -> None:
    """Set a running run aside; or requeue it, if a signal has come that it has not seen."""
    sql = f"""UPDATE runs SET status = 'waiting', wake_at = ?, interruptions = 0, trials = 0
        WHERE {_STILL_RUNNING} AND wakeups = ?"""
    if not tx.execute(sql, (due, run.id, run.retries, wakeups_seen)):
        release(tx, run)
        return
    for topic in topics:
        tx.execute("INSERT OR IGNORE INTO waits VALUES (?, ?)", (run.id, topic))
    if due is not None:
        tx.notify(DUE, due)


def release(tx: Tx, run: Run) -> None:
    _requeue(tx, _STILL_RUNNING, (run.id, run.retries))


def waiting_on(db: Reader, run_id: str) -> list[str]:
    return [topic for (topic,) in db.all("SELECT topic FROM waits WHERE run_id = ?", (run_id,))]


def wake(tx: Tx, run_id: str) -> None:
    row = tx.one("UPDATE runs SET wakeups = wakeups + 1 WHERE id = ? RETURNING status, wakeups", (run_id,))
    if row and row[0] == "running":
        tx.notify(WOKEN, (run_id, row[1]))
    elif row and row[0] == "waiting":
        _requeue(tx, "id = ?", (run_id,))


def move_to_app(tx: Tx, run: Run, app: str) -> None:
    tx.execute("UPDATE runs SET app = ? WHERE seq = ?", (app, run.seq))
    wake(tx, run.id)


def wake_topic(tx: Tx, topic: str) -> None:
    _requeue(tx, "id IN (SELECT run_id FROM waits WHERE topic = ?) AND +status = 'waiting'", (topic,))


def wake_due(tx: Tx, limit: int) -> None:
    _requeue(tx, "seq IN (SELECT seq FROM runs WHERE wake_at <= ? LIMIT ?)", (tx.now, limit))


def overdue(db: Reader, now: int, limit: int) -> list[Run]:
    return _runs(db.all(f"SELECT {_COLUMNS} FROM runs WHERE deadline <= ? LIMIT ?", (now, limit)))


def next_due(db: Reader) -> int | None:
    due: int | None = db.value(
        """SELECT min(due) FROM (SELECT min(wake_at) AS due FROM runs WHERE wake_at IS NOT NULL
        UNION ALL SELECT min(deadline) FROM runs WHERE deadline IS NOT NULL)"""
    )
    return due


def end(
    tx: Tx, run: Run, status: RunStatus, output: str | None, error: str | None, failed_step: str | None
) -> Run | None:
    """Return the ended run, or None if it had ended already."""
    # RETURNING would go through a temporary table, and cost more than reading the row again.
    has_ended = tx.execute(
        """UPDATE runs SET status = ?, output = ?, error = ?, failed_step = ?, ended_at = ?,
        wake_at = NULL, deadline = NULL WHERE seq = ? AND ended_at IS NULL""",
        (status, output, error, failed_step, tx.now, run.seq),
    )
    if status != "completed":
        _clear_waits(tx, run.id)
    return by_seq(tx, run.seq) if has_ended else None


def reopen(tx: Tx, run: Run) -> None:
    deadline = tx.value(
        """UPDATE runs SET error = NULL, failed_step = NULL, ended_at = NULL, interruptions = 0, trials = 0,
        retries = retries + 1, deadline = ? + timeout_ms WHERE seq = ? RETURNING deadline""",
        (tx.now, run.seq),
    )
    _requeue(tx, "seq = ?", (run.seq,))
    if deadline is not None:
        tx.notify(DUE, deadline)


def requeue_interrupted(tx: Tx, backoff_ms: Sequence[int]) -> list[Run]:
    """Requeue what a crash left running, and return those runs that have had all their trials."""
    sql = f"SELECT {_COLUMNS} FROM runs WHERE status = 'running' AND trials > ?"
    crash_loops = _runs(tx.all(sql, (len(backoff_ms),)))
    # A backoff that the crash cut short starts again.
    for trials, ms in enumerate(backoff_ms, 1):
        for unfinished in ("wake_at IS NOT NULL", "status = 'running'"):
            tx.execute(
                f"UPDATE runs SET wake_at = ? WHERE {unfinished} AND trials = ?", (tx.now + ms, trials)
            )
    tx.execute(
        "UPDATE runs SET status = 'pending', interruptions = interruptions + 1 WHERE status = 'running'"
    )
    return crash_loops


def count_trial(tx: Tx, run: Run) -> None:
    tx.execute("UPDATE runs SET trials = trials + 1 WHERE seq = ?", (run.seq,))


def note_progress(tx: Tx, run: Run) -> None:
    tx.execute("UPDATE runs SET interruptions = 0, trials = 0 WHERE seq = ?", (run.seq,))


def usage(db: Reader, run_id: str) -> tuple[str | None, str | None]:
    """A run's usage so far, and its parent."""
    spent, parent_id = db.one("SELECT usage, parent_id FROM runs WHERE id = ?", (run_id,)) or (None, None)
    return spent, parent_id


def set_usage(tx: Tx, run_id: str, usage: str) -> None:
    tx.execute("UPDATE runs SET usage = ? WHERE id = ?", (usage, run_id))


def _requeue(tx: Tx, condition: str, bindings: Row) -> None:
    sql = f"UPDATE runs SET status = 'pending', wake_at = NULL WHERE {condition} RETURNING lane"
    for (lane,) in set(tx.all(sql, bindings)):
        tx.notify(READY, lane)


def _clear_waits(tx: Tx, run_id: str) -> None:
    tx.execute("DELETE FROM waits WHERE run_id = ?", (run_id,))
