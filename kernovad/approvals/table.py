"""The `approvals` table."""

import shlex
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from kernova_client.errors import Conflict, NotFound
from kernova_client.protocol.approvals import Approval, ApprovalStatus, Decide, DecideUnknown, ListApprovals
from kernova_client.protocol.base import Page, new_id
from kernova_client.protocol.daemon import Problem
from kernovad import clock
from kernovad.approvals import grants
from kernovad.approvals.programs import EXPIRE, Decision, wait_key
from kernovad.engine import Effect, Engine, Run, StepCall, emit_event, expect, runs, signal
from kernovad.store import Reader, Row, Topic, Tx, dump, load, page

REQUESTED: Topic[tuple[Run, Approval]] = Topic("approval requested")

_MAX_PROBLEMS = 20
_SELECT = """SELECT seq, id, run_id, owner, app, tool, arguments, reason, message, status, decision_reason,
    created_at, expires_at, decided_at, requested_arguments, decided_by FROM approvals"""


class Question(Struct, frozen=True, kw_only=True):
    step_key: str
    tool: str
    arguments: dict[str, Any]
    reason: str
    message: str
    timeout_ms: int
    subject: bytes | None = None
    parameters: dict[str, Any] | None = None
    """The JSON Schema that edited arguments must fit."""


Requester = Callable[[Tx, Run, Question], str]
"""`request`, or a function that does more in the same transaction."""


def bind(engine: Engine) -> None:
    engine.bind(EXPIRE, _expire)


def request(tx: Tx, run: Run, question: Question) -> str:
    """Store a question, for the run to wait on with `await_decision`."""
    id, expires_at = new_id("apr"), tx.now + question.timeout_ms
    tx.execute(
        """INSERT INTO approvals (id, run_id, step_key, owner, app, tool, arguments, subject, reason, message,
        status, created_at, expires_at, parameters) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'pending', ?, ?, ?)""",
        (
            *(id, run.id, question.step_key, run.owner, run.app, question.tool, dump(question.arguments)),
            *(question.subject, question.reason, question.message, tx.now, expires_at),
            None if question.parameters is None else dump(question.parameters),
        ),
    )
    _start_waiting(tx, run, get(tx, id), expires_at)
    return id


def decide(tx: Tx, params: Decide, owner: str | None) -> Approval:
    approval = get(tx, params.id, owner)
    status: ApprovalStatus = "approved" if params.decision == "approve" else "denied"
    edited = None if params.arguments == approval.arguments else params.arguments
    decision = Decision(status, edited, params.reason)
    is_open = approval.status == "pending" and clock.moment(tx.now) < approval.expires_at
    if not is_open or not signal(tx, approval.run_id, wait_key(approval.id), decision):
        already = "expired" if approval.status == "pending" else approval.status
        raise Conflict(f"Approval {approval.id} is already {already}.", status=already)
    if params.always and status == "approved":
        grants.accept(tx, approval, decision.arguments, params.by)
    return _close(tx, approval, decision, params.by)


def decide_unknown(tx: Tx, params: DecideUnknown, owner: str | None) -> int:
    """Decide every pending unknown outcome of one handler, and return how many there were."""
    rows = tx.all(
        """SELECT id FROM approvals WHERE status = 'pending' AND reason = 'outcome_unknown' AND tool = ?1
        AND expires_at > ?2 AND (?3 IS NULL OR owner = ?3) AND (?4 IS NULL OR app = ?4) ORDER BY seq""",
        (params.handler, tx.now, owner, params.app),
    )
    for (id,) in rows:
        decide(tx, Decide(id, params.decision, reason=params.reason, by=params.by), owner)
    return len(rows)


def resolve(tx: Tx, run_id: str, step_key: str) -> None:
    """Close the question about a step, because its result has arrived after all."""
    decision = Decision("resolved")
    for approval in _select(tx, "run_id = ? AND step_key = ?", (run_id, step_key)):
        if approval.status == "pending" and signal(tx, run_id, wait_key(approval.id), decision):
            _close(tx, approval, decision)


def has_unknown_outcome(db: Reader, subject: bytes) -> bool:
    """Whether the latest identical call has an unknown outcome that nobody approved."""
    sql = "SELECT reason, status FROM approvals WHERE subject = ? ORDER BY seq DESC LIMIT 1"
    last = db.one(sql, (subject,))
    return last is not None and last[0] != "requires_approval" and last[1] not in ("approved", "resolved")


def get(db: Reader, id: str, owner: str | None = None) -> Approval:
    found = _select(db, "id = ?", (id,))
    if not found or owner not in (None, found[0].owner):
        raise NotFound(f"There is no approval `{id}`. See approval.list.")
    return found[0]


def parameters_of(db: Reader, id: str) -> dict[str, Any] | None:
    stored: str | None = db.value("SELECT parameters FROM approvals WHERE id = ?", (id,))
    return load(stored, dict[str, Any])


def search(db: Reader, query: ListApprovals, owner: str | None) -> Page[Approval]:
    status = None if query.status == "all" else query.status
    filters = {"status": status, "run_id": query.run_id, "app": query.app, "owner": owner}
    given = {column: value for column, value in filters.items() if value is not None}
    rows = db.all(
        f"{_SELECT} WHERE seq > ?{''.join(f' AND {column} = ?' for column in given)} ORDER BY seq LIMIT ? + 1",
        (int(query.cursor or 0), *given.values(), query.limit),
    )
    return page(rows, query.limit, _approval)


def pending_under(db: Reader, run_id: str) -> list[Approval]:
    """The pending approvals of a run, and of the runs that work for it."""
    sql = f"""{runs.TREE} SELECT approvals.id FROM tree CROSS JOIN approvals ON run_id = tree.id
        WHERE +status = 'pending' ORDER BY seq"""
    return [get(db, id) for (id,) in db.all(sql, {"run": run_id})]


def pending_count(db: Reader) -> int:
    return int(db.value("SELECT count(*) FROM approvals WHERE status = 'pending'"))


def problems(db: Reader) -> Iterator[Problem]:
    """The approvals that an interruption raised, which nobody is expecting."""
    sql = """SELECT reason, tool, count(*), min(id) FROM approvals
        WHERE status = 'pending' AND reason IN ('outcome_unknown', 'replay_mismatch') GROUP BY 1, 2 LIMIT ?"""
    for reason, tool, count, id in db.all(sql, (_MAX_PROBLEMS,)):
        calls = "A call" if count == 1 else f"{count} calls"
        if reason == "replay_mismatch":
            message = f"Replayed code would make {calls.lower()} to `{tool}` in place of earlier ones."
        else:
            message = f"{calls} to `{tool}` may or may not have taken effect."
        which = id if count == 1 or reason == "replay_mismatch" else f"--unknown {shlex.quote(tool)}"
        yield Problem(reason, message, f"Decide with `kernovad approvals approve {which}`, or `deny`.")


def _start_waiting(tx: Tx, run: Run, approval: Approval, expires_at: int) -> None:
    expect(tx, run.id, wait_key(approval.id), expires_at)
    emit_event(tx, run, "approval.requested", approval)
    tx.notify(REQUESTED, (run, approval))


def _close(tx: Tx, approval: Approval, decision: Decision, by: str | None = None) -> Approval:
    arguments = approval.arguments if decision.arguments is None else decision.arguments
    tx.execute(
        """UPDATE approvals SET status = ?1, decision_reason = ?2, requested_arguments = nullif(arguments, ?3),
        arguments = ?3, decided_at = ?4, decided_by = ?5 WHERE id = ?6""",
        (decision.status, decision.reason, dump(arguments), tx.now, by, approval.id),
    )
    closed = get(tx, approval.id)
    emit_event(tx, runs.require(tx, approval.run_id), "approval.decided", closed)
    return closed


async def _expire(_call: StepCall, approval_id: str) -> Effect[Decision]:
    def expire(tx: Tx) -> Decision:
        decision = Decision("expired")
        _close(tx, get(tx, approval_id), decision)
        return decision

    return expire


def cancel_pending(tx: Tx, run: Run) -> None:
    if run.status != "completed":
        for approval in _select(tx, "run_id = ? AND +status = 'pending'", (run.id,)):
            _close(tx, approval, Decision("cancelled"))


def reopen_cancelled(tx: Tx, run: Run) -> None:
    reopened = tx.all(
        """UPDATE approvals SET status = 'pending', decided_at = NULL, created_at = ?1,
        expires_at = ?1 + expires_at - created_at WHERE run_id = ?2 AND +status = 'cancelled'
        RETURNING id, expires_at""",
        (tx.now, run.id),
    )
    for id, expires_at in reopened:
        _start_waiting(tx, run, get(tx, id), expires_at)


def _select(db: Reader, condition: str, bindings: Row) -> list[Approval]:
    return [_approval(row) for row in db.all(f"{_SELECT} WHERE {condition}", bindings)]


def _approval(row: Row) -> Approval:
    _, id, run_id, owner, app, tool, arguments, reason, message, status, why, *rest = row
    created, expires, decided, requested, by = rest
    return Approval(
        id=id,
        run_id=run_id,
        owner=owner,
        app=app,
        tool=tool,
        arguments=load(arguments),
        requested_arguments=load(requested or arguments),
        reason=reason,
        message=message,
        status=status,
        decision_reason=why,
        created_at=clock.moment(created),
        expires_at=clock.moment(expires),
        decided_at=clock.optional_moment(decided),
        decided_by=by,
    )
