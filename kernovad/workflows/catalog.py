"""Looks up stored workflows, and starts their runs."""

from typing import Any

import msgspec
from msgspec import structs

from kernova_client.protocol.events import Event
from kernova_client.protocol.workflows import Workflow
from kernovad.definitions import Catalog
from kernovad.engine import RunOptions, start
from kernovad.events import log
from kernovad.kinds.workflow import WORKFLOW, WorkflowInput
from kernovad.store import Reader, Tx

WORKFLOWS = Catalog("workflow", Workflow)


def look_up(db: Reader, app: str, id: str, *, only_there: bool = False) -> Workflow:
    """The workflow with this id; or else the one that has it as its name."""
    if WORKFLOWS.find(db, app, id, only_there=only_there) is None:
        everyone = WORKFLOWS.all(db, app if only_there else None)
        named = [each.value for each in everyone if each.value.name == id]
        if len(named) == 1:
            return named[0]
    return WORKFLOWS.require(db, app, id, only_there=only_there).value


def input_for(
    db: Reader, workflow: Workflow, input: dict[str, Any], event: Event | None = None
) -> WorkflowInput:
    return WorkflowInput(
        workflow=workflow.id,
        steps=workflow.steps,
        output=workflow.output,
        code=workflow.code,
        input=input,
        event=msgspec.to_builtins(event),
        # A trigger fires shortly after its event. Event steps must also see what was published in between.
        events_after=event.seq if event else log.head(db),
    )


def start_workflow(
    tx: Tx, workflow: Workflow, input: dict[str, Any], options: RunOptions, event: Event | None = None
) -> str:
    """Start a workflow's run. It belongs to the workflow's app, whose tools and agents its steps name."""
    options = structs.replace(options, name=workflow.id, app=workflow.app)
    return start(tx, WORKFLOW, input_for(tx, workflow, input, event), options)
