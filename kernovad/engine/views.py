"""Runs as callers see them."""

from collections.abc import Callable

from kernova_client.protocol import runs as wire
from kernova_client.protocol.base import Failure, Page
from kernovad import clock
from kernovad.engine import runs, steps
from kernovad.engine.runs import Run
from kernovad.store import Reader, load, page


def run_view(
    db: Reader, run: Run, is_closed: Callable[[str], bool] = lambda lane: False, *, with_steps: bool = False
) -> wire.Run:
    waiting_on = runs.waiting_on(db, run.id) if run.status == "waiting" else []
    if run.status == "pending" and is_closed(run.lane):
        waiting_on = [run.lane]
    records = steps.of_run(db, run.id).values() if with_steps else ()
    return wire.Run(
        run_id=run.id,
        kind=run.kind,
        name=run.name,
        status=run.status,
        owner=run.owner,
        app=run.app,
        priority=run.priority,
        parent_id=run.parent_id,
        caused_by=run.caused_by,
        input=load(run.input),
        output=load(run.output),
        error=load(run.error, Failure),
        usage=load(run.usage, wire.Usage) or wire.Usage(),
        waiting_on=waiting_on,
        created_at=clock.moment(run.created_at),
        started_at=clock.optional_moment(run.started_at),
        ended_at=clock.optional_moment(run.ended_at),
        steps=[_step_view(db, run, record) for record in records],
    )


def run_page(
    db: Reader,
    query: wire.ListRuns,
    owner: str | None,
    is_closed: Callable[[str], bool],
    user_app: str | None = None,
) -> Page[wire.Run]:
    return page(
        runs.search(db, query, owner, user_app), query.limit, lambda row: run_view(db, Run(*row), is_closed)
    )


def _step_view(db: Reader, run: Run, record: steps.Record) -> wire.Step:
    return wire.Step(
        key=record.key,
        name=record.name,
        status=record.status,
        attempt=record.attempt,
        started_at=clock.moment(record.started_at),
        ended_at=clock.optional_moment(record.ended_at),
        result=load(record.result),
        error=load(record.error, Failure),
        late_result=load(steps.late(db, run.id, record.key)),
    )
