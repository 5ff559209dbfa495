"""Builds the caller's view of a workflow's run from its marks."""

from collections.abc import Iterable, Mapping

from kernova_client.protocol.base import Failure
from kernova_client.protocol.intents import AskResult, Intent
from kernova_client.protocol.runs import Usage
from kernova_client.protocol.workflows import StepResult, WorkflowInstance
from kernovad import clock
from kernovad.engine import Run, steps
from kernovad.engine.steps import Record
from kernovad.kinds.workflow import WorkflowInput
from kernovad.store import Reader, dump, load
from kernovad.workflows import marks
from kernovad.workflows.functions import steps_so_far
from kernovad.workflows.parser import parse, walk
from kernovad.workflows.visit import Node


def instance(db: Reader, run: Run) -> WorkflowInstance:
    started = load(run.input, WorkflowInput)
    return WorkflowInstance(
        id=run.id,
        workflow_id=started.workflow,
        workflow_status=run.status,
        input=started.input,
        steps=steps_so_far(db, run)
        if started.code
        else step_results(run, walk(parse(started.steps)), steps.of_run(db, run.id)),
        output=load(run.output),
        error=load(run.error, Failure),
        usage=load(run.usage, Usage) or Usage(),
        created_at=clock.moment(run.created_at),
        ended_at=clock.optional_moment(run.ended_at),
    )


def workflow_result(run: Run) -> AskResult:
    """An ended run, as a handle's `result` gives it. The workflow's id stands for the goal."""
    output, error = load(run.output), load(run.error, Failure)
    return AskResult(
        success=error is None,
        answer=error.message if error else output if isinstance(output, str) else dump(output),
        intent=Intent(
            id=run.id,
            goal=run.name,
            type="action",
            priority=run.priority,
            owner=run.owner,
            agent="",
            thread_id=None,
            metadata={},
            status=run.status,
            created_at=clock.moment(run.created_at),
        ),
        duration_ms=(run.ended_at or run.created_at) - run.created_at,
        run_id=run.id,
        usage=load(run.usage, Usage) or Usage(),
        output=output,
        error=error,
    )


def step_results(run: Run, nodes: Iterable[Node], records: Mapping[str, Record]) -> list[StepResult]:
    is_over = run.ended_at is not None
    results = {
        node.id: StepResult(
            id=node.id, name=node.name, type=node.type, status="skipped" if is_over else "pending"
        )
        for node in nodes
    }
    for record, mark in marks.among(records):
        result, time = results[mark.step], clock.optional_moment(record.ended_at)
        result.output, result.error = mark.output, mark.error
        if mark.status == "started":
            result.status = "cancelled" if is_over else "running"
            result.attempts += 1
            result.run_id = marks.child_id(records.get(mark.visit))
            result.started_at, result.ended_at = time, None
        else:
            result.status, result.ended_at = mark.status, time
    return list(results.values())
