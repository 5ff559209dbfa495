import sys

from kernovad.api.heartbeat import HeartbeatApi
from kernovad.api.schedules import ScheduleApi
from kernovad.api.tasks import TaskApi
from kernovad.api.triggers import TriggerApi
from kernovad.api.watchers import WatcherApi
from kernovad.automation import Registry, rules, targets
from kernovad.automation.firing import Firer
from kernovad.automation.heartbeat import Heartbeat
from kernovad.automation.jobs import JobSteps
from kernovad.automation.programs import SCHEDULE_LANE
from kernovad.automation.queue import Queue
from kernovad.automation.retention import Retention
from kernovad.automation.schedules import Schedules
from kernovad.automation.triggers import Triggers
from kernovad.automation.watchers import Watchers
from kernovad.daemon.core import Core


def wire(core: Core) -> None:
    def active_rules() -> str | None:
        counts = rules.active_counts(core.store.reader)
        return " and ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items()) or None

    store, engine, registry = core.store, core.engine, core.parts[Registry]
    targets.register(registry)
    queue = Queue(store, engine, core.peers)
    JobSteps(engine, core.invoker, queue, core.settings)
    engine.set_capacity(SCHEDULE_LANE, sys.maxsize)

    firer = Firer(engine, registry)
    schedules = Schedules(store, engine, core.feed, registry, firer)
    triggers = Triggers(store, core.feed, registry, firer)
    watchers = Watchers(store, core.data_dir, registry, firer)
    heartbeat = Heartbeat(store, core.peers, core.settings.engine.heartbeat_interval_ms)
    retention = Retention(store, triggers, core.settings.retention)

    core.openers.append(schedules.open)
    core.services += [schedules.serve, triggers.serve, watchers.serve, heartbeat.serve, retention.serve]
    core.problems.append(watchers.problem)
    core.dormant.append(active_rules)
    core.apis += [
        TaskApi(store, engine, core.peers, queue),
        ScheduleApi(store, core.peers, schedules),
        TriggerApi(store, triggers),
        WatcherApi(store, watchers),
        HeartbeatApi(heartbeat),
    ]
