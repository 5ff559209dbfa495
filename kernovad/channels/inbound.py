"""From a message's arrival to its handler, its agent and its answer."""

import fnmatch
import logging
from collections.abc import Callable

from kernova_client._wire import checked
from kernova_client.errors import HandlerFailed, InvalidParams
from kernova_client.protocol.base import Failure, new_id, priority_number, run_id_for
from kernova_client.protocol.channels import Acceptance, Channel, ChannelMessage
from kernova_client.protocol.intents import Ask
from kernovad import clock, events
from kernovad.agents.asking import start_ask
from kernovad.agents.routing import route
from kernovad.auth import ensure_owner
from kernovad.channels import catalog, programs
from kernovad.channels.adapter import Arrival
from kernovad.channels.programs import MESSAGE, Assignment, Received, Routing, Start, Verdict
from kernovad.engine import (
    Effect,
    Engine,
    Retry,
    Run,
    RunOptions,
    StepCall,
    backoff_ms,
    runs,
    signal,
    start,
    steps,
)
from kernovad.events.log import between
from kernovad.handlers import Invocation, Invoker
from kernovad.kinds.ask import ASK, Answer, AskInput
from kernovad.kinds.send import SEND
from kernovad.store import Reader, Store, Tx, load

log = logging.getLogger(__name__)

_HANDLERS_AT_ONCE = 256
_ATTEMPTS = 4


class Inbound:
    def __init__(self, store: Store, invoker: Invoker, fire_triggers: Callable[[Tx, int], object]) -> None:
        self._store = store
        self._invoker = invoker
        self._fire_triggers = fire_triggers

    def bind(self, engine: Engine) -> None:
        engine.bind_program(MESSAGE, programs.handle_message)
        engine.bind(programs.HANDLE, self._handle)
        engine.bind(programs.START, _start_agent)
        engine.set_capacity(programs.LANE, _HANDLERS_AT_ONCE)
        engine.endings.on_end.append(_pass_answer_on)
        engine.endings.on_end.append(_pass_news_on)

    async def accept(self, channel: Channel, arrival: Arrival, two_way: bool) -> Acceptance:
        if not _is_allowed(channel, arrival.sender):
            log.info(
                "The channel `%s` ignored %r, who is not in its allow_from", channel.name, arrival.sender
            )
            return Acceptance(None, "ignored")
        return await self._store.write(lambda tx: self._store_message(tx, channel, arrival, two_way))

    def _store_message(self, tx: Tx, channel: Channel, arrival: Arrival, two_way: bool) -> Acceptance:
        # The run's id comes from the service's, so the unique index on runs is what stops a repeat.
        id = "msg" + run_id_for(channel.name, arrival.id).removeprefix("run") if arrival.id else new_id("msg")
        if runs.get(tx, id):
            return Acceptance(id, "duplicate")
        owner = arrival.owner or (f"{channel.name}:{arrival.sender}" if two_way else channel.owner)
        message = ChannelMessage(
            id=id,
            channel=channel.name,
            connector_id=channel.name,
            adapter=channel.type,
            external_id=arrival.id,
            sender=arrival.sender,
            content=arrival.content,
            reply_to=arrival.reply_to or arrival.sender,
            owner=owner,
            thread_id=f"{channel.name}:{arrival.conversation or arrival.sender}" if two_way else None,
            metadata=arrival.metadata,
            received_at=clock.moment(tx.now),
        )
        received = Received(
            message=message,
            route=arrival.route,
            two_way=two_way,
            agent=channel.agent,
            addressed=arrival.addressed,
        )
        ensure_owner(tx, owner)
        seq = events.append(tx, f"channel.message.{channel.name}", message, owner=owner, run_id=id)
        options = RunOptions(
            run_id=id, name=channel.name, owner=owner, app=channel.app, background=True, caused_by=seq
        )
        start(tx, MESSAGE, received, options)
        self._fire_triggers(tx, seq)
        return Acceptance(id, "accepted")

    async def _handle(self, call: StepCall, received: Received) -> Effect[Assignment | None]:
        message = received.message
        handler = catalog.handler_of(self._store.reader, call.run.app, message.channel)
        if handler is None:
            wanted = received.agent and received.addressed and message.content.strip()
            return lambda _tx: Assignment(Routing(), call.run.app) if wanted else None
        invocation = Invocation(
            handler=handler,
            input=message,
            idempotent=True,
            thread_id=message.thread_id,
            last_attempt=_ATTEMPTS,
        )
        try:
            returned = await self._invoker.invoke(call, invocation)
        except HandlerFailed as error:
            if call.attempt < _ATTEMPTS:
                raise Retry(error, backoff_ms(call.attempt, 1000, 60_000)) from None
            raise
        routing = _routing_in(returned)
        return lambda _tx: Assignment(routing, handler.app) if routing else None


def message_behind(db: Reader, run: Run) -> tuple[Run, Received] | None:
    """The message whose event led to a run, with the run that handles it."""
    seq = run.caused_by
    found = between(db, seq - 1, seq, "channel.message.*", None) if seq else []
    handling = runs.get(db, found[0].run_id or "") if found else None
    return (handling, load(handling.input, Received)) if handling else None


def without_failures(db: Reader, handling: Run, content: str) -> str:
    """A failed ask's `answer` is its error's text, which a handler may pass on without looking."""
    errors = db.all(
        "SELECT error FROM runs WHERE owner = ? AND caused_by = ? AND kind = ? AND error IS NOT NULL",
        (handling.owner, handling.caused_by, ASK.kind),
    )
    for (error,) in errors:
        if cause := load(error, Failure).message:
            content = content.replace(cause, programs.APOLOGY)
    return content


def _is_allowed(channel: Channel, sender: str) -> bool:
    patterns = channel.allow_from
    return patterns is None or any(fnmatch.fnmatchcase(sender.lower(), each.lower()) for each in patterns)


def _routing_in(returned: object) -> Routing | None:
    """Any other value, such as the receipt that ends a one-line handler, starts nothing."""
    if not isinstance(returned, dict) or not returned.keys() & {"agent", "input"}:
        return None
    try:
        return checked(returned, Routing)
    except InvalidParams as error:
        raise HandlerFailed(f"A message handler returns {{agent, input}} or nothing. {error}") from None


async def _start_agent(call: StepCall, wanted: Start) -> Effect[str]:
    message, routing = wanted.received.message, wanted.assignment.routing
    ask = Ask(
        goal=routing.input or message.content,
        agent=routing.agent or wanted.received.agent,
        thread_id=message.thread_id,
        metadata={"channel": message.channel, "sender": message.sender, "messageId": message.id},
    )
    # No child of this run: it takes a slot among the unattended runs, and counts against its sender's rate.
    options = RunOptions(
        owner=call.run.owner,
        app=wanted.assignment.app,
        background=True,
        priority=priority_number(routing.priority),
        caused_by=call.run.caused_by,
    )

    def begin(tx: Tx) -> str:
        run = _fired_already(tx, ask, options) or runs.require(tx, start_ask(tx, ask, options))
        if run.ended_at is not None:
            signal(tx, call.run.id, programs.ANSWER_KEY, _verdict(run))
        return run.id

    return begin


def _fired_already(tx: Tx, ask: Ask, options: RunOptions) -> Run | None:
    """One alert makes one run: a trigger that has started this agent on the message comes first."""
    agent = route(
        tx,
        goal=ask.goal,
        name=ask.agent,
        app=options.app,
        only_there=False,
        owner=options.owner,
        thread_id=ask.thread_id,
    )
    return runs.fired_by(tx, options.caused_by or 0, ASK.kind, agent.app, agent.name)


def _pass_answer_on(tx: Tx, run: Run) -> None:
    found = message_behind(tx, run) if run.kind == ASK.kind and not run.parent_id else None
    if found and found[1].two_way:
        started = steps.get(tx, found[0].id, programs.START_KEY)
        if started and load(started.result) == run.id:
            signal(tx, found[0].id, programs.ANSWER_KEY, _verdict(run))


def _pass_news_on(tx: Tx, run: Run) -> None:
    """What an agent says when a process wakes it goes to the conversation in which that process was started."""
    ask = load(run.input, AskInput) if run.kind == ASK.kind and run.caused_by else None
    found = message_behind(tx, run) if ask and ask.is_waking and run.status != "cancelled" else None
    if not (ask and found and found[1].message.thread_id == ask.thread_id and steps.get(tx, run.id, "brief")):
        return
    (handling, received), verdict = found, _verdict(run)
    content = programs.APOLOGY if verdict.error else verdict.answer
    if content.strip():
        options = RunOptions(name=received.message.channel, app=handling.app, parent=handling)
        start(tx, SEND, received.answer(content), options)


def _verdict(run: Run) -> Verdict:
    if run.output is None:
        return Verdict(error=load(run.error, Failure))
    return Verdict(load(run.output, Answer).answer)
