"""Builds the result of a plan that has ended."""

import contextlib
from collections.abc import Mapping

from kernova_client.protocol.base import Failure
from kernova_client.protocol.plans import Evidence, IntentResult, PlanData, PlanStep
from kernova_client.protocol.runs import Usage
from kernovad.engine import Run, steps
from kernovad.engine.steps import Record
from kernovad.kinds.workflow import PlanInput
from kernovad.models import ModelReply
from kernovad.store import Reader, load
from kernovad.workflows.plans.programs import DRAFT, Planned, nodes_of, read_draft
from kernovad.workflows.views import step_results


def plan_result(db: Reader, run: Run) -> IntentResult[PlanData]:
    plan, records = load(run.input, PlanInput), steps.of_run(db, run.id)
    planned = _planned(plan, records)
    results = step_results(run, nodes_of(plan, planned), records)
    report = [
        PlanStep(
            description=step.description,
            agent=str(step.agent),
            status=result.status,
            result=result.output,
            error=result.error,
            run_id=result.run_id,
        )
        for step, result in zip(planned, results, strict=True)
    ]
    done = [step for step in report if step.status == "completed"]
    error = load(run.error, Failure) or next((step.error for step in report if step.error), None)
    summary = f"Plan {run.status}: {len(done)}/{len(report)} steps executed"
    return IntentResult(
        success=error is None,
        summary=f"{summary}. {error.message}" if error else summary,
        evidence=Evidence([str(step.run_id) for step in done], len(done) / len(report) if report else 0.0),
        data=PlanData(report),
        duration_ms=(run.ended_at or run.created_at) - run.created_at,
        run_id=run.id,
        usage=load(run.usage, Usage) or Usage(),
        error=error,
    )


def _planned(plan: PlanInput, records: Mapping[str, Record]) -> list[Planned]:
    for record in records.values():
        if record.name == DRAFT.name and record.result:
            with contextlib.suppress(ValueError):
                return read_draft(plan, load(record.result, ModelReply).message.content)
    return []
