"""The whole daemon, in the order in which its parts are built."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from kernovad import approvals
from kernovad.agents.middleware.side_calls import SideCalls
from kernovad.api.apps import AppApi
from kernovad.api.events import EventApi
from kernovad.api.handlers import HandlerApi
from kernovad.api.models import ModelApi
from kernovad.api.runs import RunApi
from kernovad.api.steps import StepApi
from kernovad.approvals.approvers import Approvers
from kernovad.automation import Registry
from kernovad.backups import post_restore
from kernovad.budgets import caps
from kernovad.channels.notifications import Notifier
from kernovad.config import Settings
from kernovad.daemon.wiring import (
    agents,
    applications,
    automation,
    channels,
    erasure,
    memory,
    operations,
    replication,
    routes,
    temporal,
    tools,
)
from kernovad.daemon.wiring.core import Core, Features
from kernovad.daemon.wiring.hooks import run_hooks
from kernovad.engine import Engine, failures, holds, runs
from kernovad.events import EventFeed
from kernovad.feed.feeds import RunFeeds
from kernovad.handlers import Invoker, Peers
from kernovad.handlers.liveness import Liveness
from kernovad.kinds import BUDGET_TOPIC
from kernovad.models import Models
from kernovad.project.supervisors import Supervisors
from kernovad.store import Store
from kernovad.timezones import Timezones


def assemble(
    data_dir: Path, settings: Settings, environ: Mapping[str, str], store: Store, supervisors: Supervisors
) -> tuple[Core, Features]:
    features, peers = Features(), Peers()
    replication.wire(data_dir, settings.replication, environ, store, features)
    backend = temporal.wire(data_dir, settings, environ, store, peers, features)
    engine = Engine(store, settings.engine)
    invoker = Invoker(store, engine, peers, settings.engine.client_grace_ms, on_late=approvals.resolve)
    models = Models(settings, environ, store, backend.readers, invoker, peers.broadcast, backend.offload)
    core = Core(
        data_dir,
        settings,
        environ,
        store,
        engine,
        EventFeed(store),
        RunFeeds(store, engine),
        peers,
        invoker,
        models,
        SideCalls(store.reader, models),
        Timezones(store, settings.timezone),
        backend.readers,
        Approvers(store.reader, settings.engine.client_grace_ms),
    )

    targets = Registry()
    features.openers.append(lambda: post_restore.settle(store, targets, data_dir))
    _wire_core(core, features)
    stores = memory.wire(core, features, targets, backend.wrap_embedder)
    notifier = Notifier(settings.gateway.notifications_to)
    rules = automation.wire(core, features, targets, notifier)
    agent_tools = tools.wire(core, features, stores, notifier, rules.schedules)
    history = agents.wire(core, features, stores, agent_tools)
    automation.wire_workflows(core, features, targets, agent_tools.toolbox)
    gateway = routes.gateway(core, features, backend.routes)
    answers = channels.wire(core, features, gateway, rules.triggers, history, notifier)
    erasure.wire(core, features, stores.memory)
    applications.wire(core, features)
    operations.wire(core, features, supervisors)

    engine.finalizer.set_hooks(run_hooks(engine.finalizer, history, rules, answers, settings))
    return core, features


def _wire_core(core: Core, features: Features) -> None:
    store, models = core.store, core.models

    def unfinished() -> str | None:
        count = runs.users_unfinished(store.reader)
        return f"{count} unfinished run{'s' * (count > 1)}" if count else None

    store.listen(runs.ENDED, models.rates.forget)
    features.services.append(partial(models.rates.serve, store))
    # The budgets may have been raised since the last start.
    features.openers.append(lambda: core.engine.wake(BUDGET_TOPIC))
    features.openers.append(models.start)
    liveness = Liveness(core.peers, core.settings.engine.client_grace_ms, core.invoker.depart)
    features.services.append(liveness.serve)
    features.problem_sources.append(liveness.problems)
    features.closers += [core.invoker.close, models.close, core.readers.close]
    features.components["localModel"] = models.local.status
    features.problem_sources += [store.problems, models.problems, core.invoker.problems]
    features.problem_sources += [
        partial(source, store.reader)
        for source in (holds.problems, failures.problems, caps.problems, approvals.problems)
    ]
    features.dormant.append(unfinished)
    features.apis += [
        RunApi(store, core.engine),
        EventApi(store, core.events, core.run_feeds.thinking, core.approvers),
        HandlerApi(core.peers, core.invoker),
        StepApi(store, core.engine, core.peers),
        AppApi(store, core.peers),
        ModelApi(store, core.peers, models.clients),
    ]
