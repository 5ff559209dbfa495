"""Removing a thread, with the copies of it in its runs and their events.

The runs keep their rows, without their text. Their ids and keys are what stops a repeated message or call from
being handled again.
"""

from typing import Any

from kernova_client.protocol.base import Failure
from kernovad.erasure import scrubber
from kernovad.kinds import REMOVED
from kernovad.store import Tx, dump, load
from kernovad.threads import threads

# The fields, at any depth of a run's input or output or of an event, that hold what was said or done.
_CONTENT = {
    *(
        "goal",
        "answer",
        "content",
        "text",
        "title",
        "subject",
        "task",
        "feedback",
        "description",
        "instructions",
    ),
    *("messages", "attachments", "metadata", "arguments", "requestedArguments", "decisionReason", "sources"),
    *("input", "output", "payload", "data", "route", "senderName"),
}
_TABLES_OF_RUN = ("steps", "inbox", "approvals", "prompts", "feed_texts", "attachment_uses")

_RUNS = """WITH RECURSIVE tree (id) AS (
        SELECT id FROM runs WHERE owner = :owner AND ended_at IS NOT NULL
        AND :name IN (input ->> 'threadId', input ->> '$.message.threadId', input ->> '$.fork.threadId')
        AND kind IN ('ask', 'message', 'process')
        UNION SELECT runs.id FROM runs JOIN tree ON parent_id = tree.id WHERE ended_at IS NOT NULL)
    SELECT id, kind, input, output, error FROM tree JOIN runs USING (id)"""


def remove(tx: Tx, owner: str, name: str) -> None:
    """Work that has not ended, such as a task that the thread's agent left for later, is not touched."""
    erased = tx.all(_RUNS, {"owner": owner, "name": name})
    for id, kind, input, output, error in erased:
        # A handler's result has no fields that we know.
        output = output and dump(None if kind in ("task", "process", "step") else _blanked(load(output)))
        error = error and dump(Failure(load(error, Failure).code, REMOVED, {"erased": True}))
        sql = "UPDATE runs SET input = ?, output = ?, error = ? WHERE id = ?"
        tx.execute(sql, (dump(_blanked(load(input))), output, error, id))
        for table in _TABLES_OF_RUN:
            tx.execute(f"DELETE FROM {table} WHERE run_id = ?", (id,))
        if kind == "process":
            tx.execute("DELETE FROM processes WHERE run_id = ?", (id,))
        for seq, data in tx.all("SELECT seq, data FROM events WHERE run_id = ?", (id,)):
            tx.execute("UPDATE events SET data = ? WHERE seq = ?", (dump(_blanked(load(data))), seq))
    # A keyed call, such as a decision on an approval, keeps its result.
    sql = """SELECT rowid, result FROM calls
        WHERE coalesce(result ->> '$.runId', result ->> '$.id') IN (SELECT value FROM json_each(?))"""
    for rowid, result in tx.all(sql, (dump([row[0] for row in erased]),)):
        tx.execute("UPDATE calls SET result = ? WHERE rowid = ?", (dump(_blanked(load(result))), rowid))
    threads.remove(tx, owner, name)
    scrubber.request(tx)


def _blanked(value: Any) -> Any:
    if isinstance(value, list):
        return [_blanked(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        name: _emptied(each)
        if name in _CONTENT or (name == "message" and isinstance(each, str))
        else _blanked(each)
        for name, each in value.items()
    }


def _emptied(value: Any) -> Any:
    return REMOVED if isinstance(value, str) else type(value)() if isinstance(value, list | dict) else None
