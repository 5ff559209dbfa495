"""What is sent when a rule's run ends: its answer, nothing if it had nothing to report, or a failure notice."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from kernovad.automation.rules import Stored
from kernovad.engine import Run, emit_event, runs
from kernovad.kinds.ask import ASK
from kernovad.kinds.send import is_silent
from kernovad.store import Reader, Tx, dump, load

JOB = "job"
"""The kind of target of a schedule that an agent made."""

_LATE_MS = 300_000


def report_of(tx: Tx, rule: Stored[Any], run: Run) -> str | None:
    """`rule` is as it was before this run ended."""
    if run.status == "failed":
        previous = runs.get(tx, rule.last_run or "")
        return None if previous and previous.status == "failed" else failure_report(rule)
    if run.status != "completed":
        return None
    output = load(run.output)
    answer = output["answer"] if run.kind == ASK.kind else output
    text = answer if isinstance(answer, str) else dump(answer)
    if answer is None or not text.strip() or is_silent(text):
        emit_event(tx, run, f"{rule.kind}.quiet", {"name": rule.spec.name, "app": rule.spec.app})
        return None
    return text + _lateness(tx, rule, run, tx.now)


def failure_report(rule: Stored[Any]) -> str:
    """It names no cause, since its reader may not be the operator. A reminder's goal still gets through."""
    spec = rule.spec
    if spec.target.kind != JOB:
        return f"The {rule.kind} `{spec.name}` failed. `kernovad status` has the cause."
    again = (
        "\n\nIt stays scheduled. I will not report further failures until it has worked." if spec.cron else ""
    )
    return f"This was due, but my run for it failed: {spec.description}{again}"


def _lateness(db: Reader, rule: Stored[Any], run: Run, now: int) -> str:
    is_job = rule.spec.target.kind == JOB
    due_at = db.value("SELECT due_at FROM firings WHERE run_id = ?", (run.id,)) if is_job else None
    if due_at is None or now - due_at < _LATE_MS:
        return ""
    due = datetime.fromtimestamp(due_at / 1000, ZoneInfo(rule.spec.timezone) if rule.spec.timezone else UTC)
    return f"\n\n(This is late. It was due on {due:%A %-d %B at %H:%M %Z}.)"
