"""The `processes` table."""

from msgspec import Struct

from kernova_client.errors import NotFound
from kernova_client.protocol.base import Failure, run_id_for
from kernova_client.protocol.processes import APPLET, ListProcesses, ProcessInfo, ProcessStatus, Snapshot
from kernovad import clock
from kernovad.engine import Run, runs
from kernovad.kinds.process import ProcessInput
from kernovad.store import Reader, Row, Topic, Tx, dump, load

STARTED: Topic[str] = Topic("this process was started")
CHANGED: Topic[str] = Topic("this process was activated, released, suspended, resumed or ended")


class Process(Struct, frozen=True):
    """A row, with its run. The schema explains the columns."""

    seq: int
    run: Run
    input: ProcessInput
    ask_id: str | None
    thread: int | None
    suspended: bool
    host: str | None
    host_call: str | None
    saved_at: int
    snapshot: Snapshot

    @property
    def id(self) -> str:
        return self.run.id

    @property
    def is_applet(self) -> bool:
        return self.input.type == APPLET

    def status(self, *, is_hosted: bool) -> ProcessStatus:
        match self.run.status:
            case "completed" | "failed" | "cancelled" as ending:
                return ending
        return "suspended" if self.suspended else "running" if is_hosted else "waiting"

    def info(self, *, is_hosted: bool) -> ProcessInfo:
        run, input, snapshot = self.run, self.input, self.snapshot
        return ProcessInfo(
            id=run.id,
            type=input.type,
            tool=input.tool,
            arguments=input.arguments,
            call_id=input.call_id,
            status=self.status(is_hosted=is_hosted),
            description=snapshot.description,
            state=snapshot.state,
            revision=snapshot.revision,
            tools=[tool.name for tool in snapshot.tools],
            owner=run.owner,
            app=run.app,
            thread_id=input.thread_id,
            output=load(run.output),
            error=load(run.error, Failure),
            created_at=clock.moment(run.created_at),
            saved_at=clock.moment(self.saved_at),
            ended_at=clock.optional_moment(run.ended_at),
            window=snapshot.window,
        )


_SELECT = """SELECT processes.seq, run_id, ask_id, thread, suspended, host, host_call, saved_at, snapshot
    FROM processes CROSS JOIN runs ON runs.id = run_id"""


def id_for_call(owner: str, call_id: str) -> str:
    """The id of the process that a tool call starts, so that a repeat of the call finds it."""
    return run_id_for(owner, call_id).replace("run", "proc", 1)


def topic(id: str) -> str:
    """The topic on which a run waits for this process to change."""
    return f"process {id}"


def insert(tx: Tx, id: str, ask_id: str | None, thread: int | None, snapshot: Snapshot) -> None:
    sql = "INSERT INTO processes (run_id, ask_id, thread, saved_at, snapshot) VALUES (?, ?, ?, ?, ?)"
    tx.execute(sql, (id, ask_id, thread, tx.now, dump(snapshot)))
    tx.notify(STARTED, id)


def is_empty(db: Reader) -> bool:
    return not db.value("SELECT 1 FROM processes LIMIT 1")


def save(tx: Tx, id: str, snapshot: Snapshot, host: str | None, call_id: str) -> None:
    sql = "UPDATE processes SET snapshot = ?, saved_at = ?, host = ?, host_call = ? WHERE run_id = ?"
    tx.execute(sql, (dump(snapshot), tx.now, host, call_id, id))


def clear_host(tx: Tx, id: str) -> None:
    tx.execute("UPDATE processes SET host = NULL WHERE run_id = ?", (id,))
    tx.notify(CHANGED, id)


def set_suspended(tx: Tx, id: str, suspended: bool) -> None:
    tx.execute("UPDATE processes SET suspended = ? WHERE run_id = ?", (suspended, id))
    tx.notify(CHANGED, id)


def get(db: Reader, id: str) -> Process | None:
    row = db.one(f"{_SELECT} WHERE run_id = ?", (id,))
    return _process(db, row) if row else None


def require(db: Reader, id: str, owner: str | None = None) -> Process:
    process = get(db, id)
    if process is None or owner not in (None, process.run.owner):
        raise NotFound(f"There is no process `{id}`. See process.list.")
    return process


def visible_to(db: Reader, run: Run, thread_id: str | None) -> list[Process]:
    """The processes of an ask and of its thread, except those that ended before the ask was made."""
    rows = db.all(
        f"""{_SELECT} WHERE (ask_id = ?1 OR thread = (SELECT id FROM threads WHERE owner = ?2 AND name = ?3))
        AND (ended_at IS NULL OR ended_at > ?4) ORDER BY 1""",
        (run.id, run.owner, thread_id, run.created_at),
    )
    return [_process(db, row) for row in rows]


def search(db: Reader, query: ListProcesses, owner: str | None) -> list[tuple[int, Process]]:
    rows = db.all(
        f"""{_SELECT} WHERE processes.seq < ?1 AND (?2 IS NULL OR owner = ?2) AND (?3 IS NULL OR app = ?3)
        AND (?4 IS NULL OR input ->> 'threadId' = ?4) AND (?5 IS NULL OR (ended_at IS NOT NULL) = ?5)
        ORDER BY 1 DESC LIMIT ?6 + 1""",
        (int(query.cursor or 2**62), owner, query.app, query.thread_id, query.ended, query.limit),
    )
    return [(row[0], _process(db, row)) for row in rows]


def _process(db: Reader, row: Row) -> Process:
    seq, run_id, ask_id, thread, suspended, host, host_call, saved_at, snapshot = row
    run = runs.require(db, run_id)
    input = load(run.input, ProcessInput)
    return Process(
        seq, run, input, ask_id, thread, bool(suspended), host, host_call, saved_at, load(snapshot, Snapshot)
    )
