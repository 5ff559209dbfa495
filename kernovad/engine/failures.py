"""The `failed_runs` table: work that failed with nobody waiting for it, until it is retried or dismissed."""

from collections.abc import Iterator

from kernova_client.protocol.base import Failure
from kernova_client.protocol.daemon import Problem
from kernovad.engine import runs
from kernovad.engine.runs import Run
from kernovad.kinds import BUILT_IN_APP, preview
from kernovad.kinds.ask import ASK
from kernovad.kinds.send import SEND
from kernovad.kinds.task import TASK
from kernovad.store import Reader, Tx, load

_MAX_LISTED = 20


def run_ended(tx: Tx, run: Run) -> None:
    if run.status != "failed" or not run.background or run.parent_key or run.app == BUILT_IN_APP:
        return
    is_detached = (run.parent_id is None and run.caused_by is not None) or run.kind in (TASK.kind, SEND.kind)
    # A person in a chat is told that there is no answer, and asks again.
    if is_detached and not (run.kind == ASK.kind and runs.answers_a_chat(tx, run)):
        tx.execute("INSERT INTO failed_runs VALUES (?, ?, ?, ?)", (run.id, run.root_id, run.kind, run.name))


def run_retried(tx: Tx, run: Run) -> None:
    dismiss(tx, run.id)


def dismiss(tx: Tx, run_id: str) -> int:
    return tx.execute("DELETE FROM failed_runs WHERE run_id = ?", (run_id,))


def dismiss_all(tx: Tx, name: str | None, owner: str | None) -> int:
    sql = """DELETE FROM failed_runs WHERE (?1 IS NULL OR name = ?1)
        AND (?2 IS NULL OR ?2 = (SELECT owner FROM runs WHERE id = run_id))"""
    return tx.execute(sql, (name, owner))


def problems(db: Reader) -> Iterator[Problem]:
    sql = "SELECT kind, name, count(*), max(run_id) FROM failed_runs GROUP BY kind, name LIMIT ?"
    for kind, name, count, run_id in db.all(sql, (_MAX_LISTED,)):
        failure = load(db.value("SELECT error FROM runs WHERE id = ?", (run_id,)), Failure)
        what = f"The {kind} `{name}` has failed" + (f" {count} times" if count > 1 else "")
        yield Problem(
            "run_failed",
            f"{what}: {preview(failure.message, 200)}",
            f"Retry it with `kernovad runs retry {run_id}`, or give it up with `kernovad runs dismiss`.",
        )
