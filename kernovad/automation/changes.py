"""Starts a watcher's runs for changed files, in the transaction that records them as reported."""

import re
from typing import Literal, NamedTuple

import msgspec

from kernova_client.protocol.rules import Target
from kernova_client.protocol.watchers import Watcher
from kernovad import events
from kernovad.automation import history, snapshots
from kernovad.automation.dispatcher import RuleDispatcher
from kernovad.automation.history import Cause
from kernovad.automation.rules import Stored
from kernovad.engine import Run, runs
from kernovad.kinds.ask import ASK
from kernovad.kinds.files import FileChange
from kernovad.kinds.task import TASK
from kernovad.store import Tx

_PLACEHOLDER = re.compile(r"\{(path|event|basename)\}")
_DOUBLED = re.compile(r"(?=(.{2,64}?)\1)")
_MAX_AGENT_RUNS = 10
_MAX_NAMED = 100
_RECENT_RUNS = 50
# The kernel stamps files by a clock that it advances only at each tick.
_FILE_TIME_LAG_MS = 10


class Change(NamedTuple):
    path: str
    event: Literal["added", "modified", "deleted"]
    stamp: str | None
    time: int


def is_per_file(spec: Watcher) -> bool:
    """Whether each file always gets a run of its own. An agent's runs cost too much for that."""
    return spec.target.kind not in (ASK.kind, "workflow")


def report_each(tx: Tx, dispatcher: RuleDispatcher, rule: Stored[Watcher], changes: list[Change]) -> set[str]:
    """Start a run for each file that has none in progress. Return the paths that have to wait."""
    waiting = set()
    for change in changes:
        last = runs.get(tx, snapshots.run_of(tx, rule.id, change.path) or "")
        if last and last.ended_at is None and not history.is_held_as_loop(tx, last.id):
            waiting.add(change.path)
        elif rule.spec.target.kind == TASK.kind:
            writer = last if last and _may_have_made(last, change) else _source_task(tx, rule, change)
            _report(tx, dispatcher, rule, [change], writer)
        else:
            # Only a task's handler may have written the file: the other actions read.
            _report(tx, dispatcher, rule, [change], None)
    return waiting


def report_together(
    tx: Tx, dispatcher: RuleDispatcher, rule: Stored[Watcher], changes: list[Change]
) -> set[str]:
    """Start agents on the files, unless one is at work and may be changing them. Return the paths that wait."""
    if history.has_open_run(tx, rule.id):
        return {change.path for change in changes}
    recent = [runs.require(tx, id) for id in history.recent_runs(tx, rule.id, _RECENT_RUNS)]
    writers = [next((run for run in recent if _may_have_made(run, change)), None) for change in changes]
    # A change that was made while none of the watcher's runs was at work shows that this is no loop.
    follows = max(filter(None, writers), key=lambda run: run.depth) if all(writers) else None
    size = _MAX_NAMED if any(writers) or len(changes) > _MAX_AGENT_RUNS else 1
    for first in range(0, len(changes), size):
        _report(tx, dispatcher, rule, changes[first : first + size], follows)
    return set()


def _may_have_made(run: Run, change: Change) -> bool:
    if run.started_at is None or run.ended_at is None:
        return False
    # The time of a deletion is only an estimate, and an early one.
    is_after_start = change.event == "deleted" or change.time >= run.started_at - _FILE_TIME_LAG_MS
    return is_after_start and change.time <= run.ended_at


def _source_task(tx: Tx, rule: Stored[Watcher], change: Change) -> Run | None:
    """The task for `a.out.txt`, if `a.out.out.txt` appeared before it ended: a handler is fed its own output.

    Time alone would not do, since in a busy inbox every file appears during some task.
    """
    for double in _DOUBLED.finditer(change.path):
        source = change.path[: double.start(1)] + change.path[double.end(1) :]
        run = runs.get(tx, snapshots.run_of(tx, rule.id, source) or "")
        if run and run.started_at is not None and change.time <= (run.ended_at or tx.now):
            return run
    return None


def _report(
    tx: Tx, dispatcher: RuleDispatcher, rule: Stored[Watcher], changes: list[Change], follows: Run | None
) -> None:
    spec, source = rule.spec, follows.id if follows else None
    for change in changes:
        seq = events.append(tx, "file.changed", _fields(spec, [change]), owner=spec.owner, run_id=source)
    run_id = dispatcher.fire(tx, rule, Cause(event_seq=seq), target=_target(spec, changes), follows=follows)
    for change in changes:
        snapshots.save(tx, rule.id, change.path, change.stamp, run_id)


def _fields(spec: Watcher, changes: list[Change]) -> dict[str, str]:
    return {
        "watcher": spec.name,
        "path": ", ".join(change.path for change in changes),
        "basename": ", ".join(change.path.rpartition("/")[2] for change in changes),
        "event": ", ".join(dict.fromkeys(change.event for change in changes)),
    }


def _target(spec: Watcher, changes: list[Change]) -> Target:
    kind, input, fields = spec.target.kind, spec.target.input, _fields(spec, changes)

    def fill(goal: str) -> str:
        # In one pass, so that braces in a file's name stay as they are.
        return _PLACEHOLDER.sub(lambda match: fields[match[1]], goal)

    if kind == ASK.kind:
        goal = input["goal"]
        if "{path}" not in goal and "{basename}" not in goal:
            goal += "\n\nWhat changed ({event}): {path}"
        return Target(kind, input | {"goal": fill(goal)})
    if kind == TASK.kind:
        goal = {"goal": fill(input["goal"])} if input["goal"] else {}
        return Target(kind, {"handler": input["handler"], "payload": fields | goal})
    if is_per_file(spec):
        return Target(kind, msgspec.to_builtins(FileChange(spec.name, changes[0].path, changes[0].event)))
    return Target(kind, input | {"input": fields})
