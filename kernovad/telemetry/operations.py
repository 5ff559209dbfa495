"""Reads finished runs, model calls and tool calls from the event log, with their times."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from kernova_client.protocol.base import Failure
from kernova_client.protocol.events import Event
from kernovad.engine import Run, runs, steps
from kernovad.events import log
from kernovad.kinds import BUILT_IN_APP
from kernovad.models import ModelReply
from kernovad.store import Reader, load

_MODEL_STEP = "model.call"
_END_STATUSES = ("completed", "failed", "cancelled")


class RunEnded(NamedTuple):
    run: Run
    status: str
    started_at: int
    ended_at: int
    error: Failure | None


class ModelCalled(NamedTuple):
    run: Run
    step: steps.Record
    reply: ModelReply | None
    error: Failure | None


class ToolCalled(NamedTuple):
    run: Run
    step: steps.Record
    tool: str
    output: str | None
    error: Failure | None


Operation = RunEnded | ModelCalled | ToolCalled


class OperationReader:
    def __init__(self) -> None:
        self.retried_at: dict[str, int] = {}
        """When each run was retried, until it ends again."""

    def between(self, db: Reader, after: int, through: int) -> Iterator[Operation]:
        for event in log.between(db, after, through, "*", None):
            verb = event.type.rpartition(".")[2]
            if (
                verb not in (*_END_STATUSES, "retried")
                or not event.run_id
                or not isinstance(event.data, dict)
            ):
                continue
            run = runs.get(db, event.run_id)
            if run is None or run.app == BUILT_IN_APP:
                continue
            if event.type.startswith("tool.") and "callId" in event.data:
                yield from _tool_call(db, run, event)
            elif (event.data.get("kind"), event.data.get("name")) == (run.kind, run.name):
                yield from self._run_event(db, run, event, verb)

    def _run_event(self, db: Reader, run: Run, event: Event, verb: str) -> Iterator[Operation]:
        if verb == "retried":
            self.retried_at[run.id] = _time(event)
            return
        started_at = self.retried_at.get(run.id, run.created_at)
        for step in steps.of_run(db, run.id).values():
            if step.ended_at is not None and started_at <= step.ended_at <= _time(event):
                yield from _model_call(run, step)
        yield RunEnded(run, verb, started_at, _time(event), _failure(event))
        self.retried_at.pop(run.id, None)


def _model_call(run: Run, step: steps.Record) -> Iterator[ModelCalled]:
    """A step counts as a model call if its result is a model's reply, whichever program made it."""
    if step.error and step.name == _MODEL_STEP:
        yield ModelCalled(run, step, None, load(step.error, Failure))
    elif step.result and step.result.startswith('{"message":'):
        try:
            reply = load(step.result, ModelReply)
        except msgspec.ValidationError:
            return
        # A step that only adopts another's reply, as after middleware, has no usage of its own.
        if reply.usage.model_calls:
            yield ModelCalled(run, step, reply, None)


def _tool_call(db: Reader, run: Run, event: Event) -> Iterator[ToolCalled]:
    if step := steps.get(db, run.id, event.data["callId"].partition("#")[2]):
        step = msgspec.structs.replace(step, ended_at=step.ended_at or _time(event))
        yield ToolCalled(run, step, event.data["tool"], event.data.get("output"), _failure(event))


def _failure(event: Event) -> Failure | None:
    return msgspec.convert(event.data["error"], Failure) if event.type.endswith(".failed") else None


def _time(event: Event) -> int:
    return round(event.timestamp.timestamp() * 1000)
