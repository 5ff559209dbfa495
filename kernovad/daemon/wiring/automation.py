"""The queue, schedules, triggers and watchers; and workflows and plans."""

import sys
from typing import NamedTuple

from kernova_client.protocol.rules import Target
from kernovad.api.events import HeartbeatApi
from kernovad.api.schedules import ScheduleApi
from kernovad.api.tasks import TaskApi
from kernovad.api.triggers import TriggerApi
from kernovad.api.watchers import WatcherApi
from kernovad.api.workflows import WorkflowApi
from kernovad.automation import FiringContext, Registry
from kernovad.automation.clock_watcher import ClockWatcher
from kernovad.automation.dispatcher import RuleDispatcher
from kernovad.automation.heartbeat import Heartbeat
from kernovad.automation.jobs import JobSteps
from kernovad.automation.problems import rule_problems
from kernovad.automation.programs import SCHEDULE_LANE
from kernovad.automation.queue import TASKS, Queue
from kernovad.automation.reminders import start_job
from kernovad.automation.reports import JOB
from kernovad.automation.retention import Retention
from kernovad.automation.rules import active_counts
from kernovad.automation.schedules import Schedules
from kernovad.automation.succession import Succession
from kernovad.automation.targets import register
from kernovad.automation.triggers import Triggers
from kernovad.automation.watchers import Watchers
from kernovad.channels.notifications import Notifier
from kernovad.daemon.wiring.core import Core, Features
from kernovad.engine import RunOptions
from kernovad.kinds.workflow import WORKFLOW
from kernovad.store import Tx
from kernovad.threads.history import request_approval
from kernovad.tools import Toolbox
from kernovad.workflows import look_up, marks, start_workflow
from kernovad.workflows.listeners import Listeners
from kernovad.workflows.plans.planner import Planner
from kernovad.workflows.programs import run_workflow
from kernovad.workflows.step_types import STEP_TYPES
from kernovad.workflows.visit import Services, as_object


class Rules(NamedTuple):
    dispatcher: RuleDispatcher
    schedules: Schedules
    triggers: Triggers
    watchers: Watchers


def wire(core: Core, features: Features, targets: Registry, notifier: Notifier) -> Rules:
    store, engine = core.store, core.engine

    def active_rules() -> str | None:
        counts = active_counts(store.reader)
        return " and ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items()) or None

    register(targets)
    targets.target(JOB, start_job)
    queue = Queue(store, engine, core.peers)
    JobSteps(engine, core.invoker, queue, core.settings, request_approval)
    engine.set_capacity(SCHEDULE_LANE, sys.maxsize)

    dispatcher = RuleDispatcher(targets, notifier.deliver, notifier.notify_owner)
    succession = Succession(store, core.peers)
    triggers = Triggers(store, core.events, targets, dispatcher, succession)
    schedules = Schedules(
        store, engine, core.events, targets, dispatcher, triggers.index, succession, core.timezones
    )
    watchers = Watchers(store, core.data_dir, targets, dispatcher, succession)
    heartbeat = Heartbeat(store, core.peers, core.settings.engine.heartbeat_interval_ms)
    clock_watcher = ClockWatcher(store.reader)
    retention = Retention(store, triggers, clock_watcher, core.settings.retention)

    features.openers += [succession.open, schedules.open]
    features.services += [
        clock_watcher.serve,
        succession.serve,
        schedules.serve,
        triggers.serve,
        watchers.serve,
        heartbeat.serve,
        retention.serve,
    ]
    features.problem_sources += [
        queue.problems,
        lambda: rule_problems(store.reader),
        watchers.problems,
        clock_watcher.problems,
    ]
    features.dormant.append(active_rules)
    features.apis += [
        TaskApi(store, engine, queue),
        ScheduleApi(store, core.peers, schedules),
        TriggerApi(store, triggers),
        WatcherApi(store, watchers),
        HeartbeatApi(heartbeat),
    ]
    return Rules(dispatcher, schedules, triggers, watchers)


def wire_workflows(core: Core, features: Features, targets: Registry, toolbox: Toolbox) -> None:
    store, engine = core.store, core.engine
    listeners = Listeners(store, core.events)
    services = Services(
        engine=engine,
        toolbox=toolbox,
        listeners=listeners,
        has_task_handler=lambda db, name: bool(TASKS.named(db, name)),
        approval_timeout_ms=core.settings.approvals.timeout_ms,
    )
    engine.bind_program(WORKFLOW, run_workflow)
    marks.bind(engine)
    for step_type in STEP_TYPES.values():
        step_type.bind(services)

    planner = Planner(store.reader, core.models, core.side_calls, toolbox, core.settings.planning)
    planner.bind(engine)

    targets.target(WORKFLOW.kind, _start_for_rule)
    features.openers.append(listeners.catch_up)
    features.services.append(listeners.serve)
    features.apis.append(WorkflowApi(store, engine, planner, core.models.rates))


def _start_for_rule(tx: Tx, target: Target, firing: FiringContext, options: RunOptions) -> str:
    event = firing.event
    workflow = look_up(tx, options.app, target.input["workflow"])
    return start_workflow(tx, workflow, as_object(event.data) if event else {}, options, event)
