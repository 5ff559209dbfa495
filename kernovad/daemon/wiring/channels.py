"""Channels, and the approvals and notifications that are sent through them."""

import functools

from kernovad import approvals, definitions
from kernovad.agents.limits import LimitSteps
from kernovad.api.channels import ChannelApi
from kernovad.automation.triggers import Triggers
from kernovad.budgets.caps import Budgets
from kernovad.channels import Hub, Inbound, Outbound, catalog, decisions, notifications, outbound
from kernovad.channels.adapter import Host
from kernovad.channels.answers import Answers
from kernovad.channels.commands import Commands
from kernovad.channels.declared import store_declared
from kernovad.channels.moved_rooms import MovedRooms
from kernovad.channels.outbound import release_next
from kernovad.channels.transcription import Transcriber
from kernovad.channels.typing_indicator import TypingIndicator
from kernovad.channels.wakeups import wake_waiting
from kernovad.daemon.wiring.core import Core, Features
from kernovad.engine import runs
from kernovad.gateway import Gateway
from kernovad.models.directory import by_model
from kernovad.models.pricing import Pricing
from kernovad.store.replica import replicated
from kernovad.threads.history import History


def wire(
    core: Core,
    features: Features,
    gateway: Gateway,
    triggers: Triggers,
    history: History,
    notifier: notifications.Notifier,
) -> Answers:
    store, settings = core.store, core.settings
    timeout_ms = settings.approvals.timeout_ms
    commands = Commands(core.engine.finalizer, core.timezones)
    answers = Answers(settings.approvals.deliver_to or settings.gateway.notifications_to)
    pricing, budgets = Pricing(by_model(settings.models.prices)), Budgets(store.reader, settings.budgets)
    transcriber = Transcriber(store.reader, core.models, pricing, budgets, settings.transcription_model)
    transcriber.bind(core.engine)
    inbound = Inbound(
        store,
        core.invoker,
        transcriber,
        history,
        commands,
        answers,
        core.timezones,
        triggers.fire_now,
        timeout_ms,
    )
    host = Host(
        settings=settings,
        readers=core.readers,
        is_private=gateway.is_private,
        accept=replicated(store.replica, inbound.accept),
        has_message=inbound.has_message,
        first_position=lambda *source: store.write(lambda tx: catalog.first_position(tx, *source)),
        moved_rooms=MovedRooms(store),
        decide=replicated(store.replica, lambda *click: store.write(lambda tx: decisions.click(tx, *click))),
        sent_file=functools.partial(outbound.sent_file, store.reader),
        resend_file=lambda *request: store.write(lambda tx: outbound.resend_file(tx, *request)),
        wake=core.engine.wake,
    )
    hub = Hub(store.reader, gateway, host)
    notifier.bind(hub)
    inbound.bind(core.engine)
    Outbound(store.reader, hub, core.invoker, history, timeout_ms).bind(core.engine)
    LimitSteps(pricing, budgets, timeout_ms).bind(core.engine)
    store.listen(runs.ENDED, functools.partial(release_next, store.reader, core.engine))
    store.listen(approvals.REQUESTED, lambda news: release_next(store.reader, core.engine, news[0]))
    store.listen(definitions.CHANGED, hub.definition_changed)
    store.listen(definitions.CHANGED, functools.partial(wake_waiting, store.reader, core.engine))

    features.openers += [lambda: store_declared(store, settings.channels), hub.open]
    features.services.append(TypingIndicator(store, hub).serve)
    announcer = decisions.ApprovalAnnouncer(store, hub, settings.approvals.deliver_to)
    features.services.append(announcer.serve)
    core.approvers.channels.append(announcer.reaches_someone)
    if address := settings.gateway.notifications_to:
        features.openers.append(lambda: notifications.CURSOR.open(store))
        features.services.append(lambda: notifications.forward_notifications(store, core.events, address))
    else:
        features.openers.append(lambda: notifications.CURSOR.drop(store))
    # After the channels, so that the port's first request finds their routes.
    if settings.gateway.port is not None:
        features.openers.append(gateway.open)
    features.closers.append(hub.close)
    features.problem_sources += [hub.problems, answers.problems]
    features.dormant.append(hub.dormant)
    features.apis.append(ChannelApi(store, core.engine, core.peers, hub, commands))
    return answers
