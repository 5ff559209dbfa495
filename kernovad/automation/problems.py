"""What keeps rules from doing their work, for the problem list."""

from collections.abc import Iterator

from kernova_client.protocol.base import Failure
from kernova_client.protocol.daemon import Problem
from kernovad.store import Reader, load

_MAX_LISTED = 20


def rule_problems(db: Reader) -> Iterator[Problem]:
    yield from _blocked_by_approvals(db)
    yield from _cannot_start(db)


def _blocked_by_approvals(db: Reader) -> Iterator[Problem]:
    """A schedule or a watcher starts nothing while its last run waits. Unknown outcomes are listed apart."""
    sql = """SELECT rules.kind, rules.name, min(approvals.id) FROM approvals
        CROSS JOIN runs ON runs.id = approvals.run_id
        CROSS JOIN firings INDEXED BY firings_by_run ON firings.run_id = root_id
        CROSS JOIN rules ON rules.id = rule
        WHERE approvals.status = 'pending' AND reason NOT IN ('outcome_unknown', 'replay_mismatch')
        AND open AND rules.kind != 'trigger' GROUP BY rules.id LIMIT ?"""
    for kind, name, approval_id in db.all(sql, (_MAX_LISTED,)):
        yield Problem(
            "approval_unanswered",
            f"A run of the {kind} `{name}` waits for an approval, which may hold up its later runs.",
            f"Decide with `kernovad approvals approve {approval_id}`, or `deny`.",
        )


def _cannot_start(db: Reader) -> Iterator[Problem]:
    sql = """SELECT kind, name, error
        FROM (SELECT DISTINCT rule AS id FROM firings INDEXED BY firings_errors WHERE outcome = 'error')
        CROSS JOIN rules USING (id)
        CROSS JOIN firings ON firings.id = (SELECT max(id) FROM firings WHERE rule = rules.id)
        WHERE outcome = 'error' LIMIT ?"""
    for kind, name, error in db.all(sql, (_MAX_LISTED,)):
        yield Problem(
            "rule_failing",
            f"The {kind} `{name}` could not start its last run. {load(error, Failure).message}",
            f"Fix that, or remove the {kind}. Its history shows what it missed.",
        )
