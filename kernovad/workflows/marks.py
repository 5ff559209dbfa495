"""Marks: the step records of a node's start and end. They give its events, its status, and a retry's start."""

from collections.abc import Mapping
from typing import Literal

from kernova_client.protocol.base import Failure, Value
from kernovad.engine import Effect, Engine, Run, Step, StepCall, emit_event, runs, steps
from kernovad.engine.steps import Record
from kernovad.kinds import preview
from kernovad.kinds.workflow import PLAN, WORKFLOW
from kernovad.store import Tx, load
from kernovad.workflows.references import as_text

_EVENT_PREFIXES = {program.kind: program.event for program in (WORKFLOW, PLAN)}


class Mark(Value, omit_defaults=True):
    step: str
    status: Literal["started", "completed", "failed"]
    visit: str
    output: object = None
    error: Failure | None = None
    undo: list[str] = []
    """For a failure that stops the run, the keys of the step records that a retry must delete."""


MARK = Step("workflow.mark", Mark, Mark)


def bind(engine: Engine) -> None:
    engine.bind(MARK, _mark)


def among(records: Mapping[str, Record]) -> list[tuple[Record, Mark]]:
    marks = (record for record in records.values() if record.name == MARK.name)
    return [(record, load(record.result, Mark)) for record in marks if record.result]


def child_id(record: Record | None) -> str | None:
    return load(record.note, str) if record and record.name.startswith("child ") else None


async def _mark(call: StepCall, mark: Mark) -> Effect[Mark]:
    data: dict[str, object] = {"name": call.run.name, "step": mark.step}
    if mark.error:
        data["error"] = {"code": mark.error.code, "message": preview(mark.error.message)}
    elif mark.status == "completed":
        data["output"] = preview(as_text(mark.output))

    def record(tx: Tx) -> Mark:
        emit_event(tx, call.run, f"{_EVENT_PREFIXES[call.run.kind]}.step.{mark.status}", data)
        return mark

    return record


def undo_failure(tx: Tx, run: Run) -> None:
    """Before a retry, delete all the records of a node's failure, in every branch. The engine deletes only one."""
    records = steps.of_run(tx, run.id) if run.kind in _EVENT_PREFIXES else {}
    marks = among(records)
    for key in marks[-1][1].undo if marks else ():
        record = records.get(key)
        steps.forget(tx, run.id, key)
        child = child_id(record)
        # Save the step as started, so that the engine resumes this child and does not start another.
        if record and child and runs.require(tx, child).status != "completed":
            steps.save(tx, run.id, Record(key, record.name, "started", 1, tx.now, note=record.note))
