from kernova_client.protocol.rules import Target
from kernovad.api.workflows import WorkflowApi
from kernovad.automation import Occasion, Registry
from kernovad.automation.queue import TASKS
from kernovad.budgets import RateLimits
from kernovad.daemon.core import Core
from kernovad.engine import RunOptions
from kernovad.kinds.workflow import WORKFLOW
from kernovad.store import Tx
from kernovad.workflows import look_up, marks, start_workflow
from kernovad.workflows.listeners import Listeners
from kernovad.workflows.plans.planner import Planner
from kernovad.workflows.programs import run_workflow
from kernovad.workflows.step_types import STEP_TYPES
from kernovad.workflows.visit import Services, as_object


def wire(core: Core) -> None:
    store, engine = core.store, core.engine
    listeners = Listeners(store, core.feed)
    services = Services(
        engine=engine,
        toolbox=core.toolbox,
        listeners=listeners,
        has_task_handler=lambda db, name: bool(TASKS.named(db, name)),
        approval_timeout_ms=core.settings.approvals.timeout_ms,
    )
    engine.bind_program(WORKFLOW, run_workflow)
    marks.bind(engine)
    for step_type in STEP_TYPES.values():
        step_type.bind(services)
    planner = Planner(store.reader, core.models, core.toolbox, core.settings.planning)
    planner.bind(engine)

    core.parts[Registry].target(WORKFLOW.kind, _start_for_rule)
    core.openers.append(listeners.catch_up)
    core.services.append(listeners.serve)
    core.apis.append(WorkflowApi(store, engine, planner, core.parts[RateLimits]))


def _start_for_rule(tx: Tx, target: Target, occasion: Occasion, options: RunOptions) -> str:
    event = occasion.event
    workflow = look_up(tx, options.app, target.input["workflow"])
    return start_workflow(tx, workflow, as_object(event.data) if event else {}, options, event)
