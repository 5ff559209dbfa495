"""From a message's arrival to its handler, its agent and its answer."""

from collections.abc import Callable
from typing import Any

from msgspec import structs

from kernova_client._wire import checked
from kernova_client.errors import HandlerFailed, InvalidParams, OutcomeUnknown
from kernova_client.protocol.base import Failure, fields_of, new_id, priority_number, run_id_for
from kernova_client.protocol.channels import Acceptance, ChannelMessage
from kernova_client.protocol.intents import Ask
from kernova_client.protocol.requests import RequestOptions
from kernovad import approvals, attachments, clock, events
from kernovad.agents.requests import start_ask
from kernovad.agents.router import route
from kernovad.approvals.at_most_once import Unapproved, UnknownOutcome
from kernovad.auth import ensure_owner
from kernovad.channels import catalog, programs
from kernovad.channels.adapter import Adapter, IncomingMessage
from kernovad.channels.admission import Admission, Admitted
from kernovad.channels.programs import MESSAGE, AgentOutcome, Assignment, Received, Routing, Start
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
from kernovad.handlers import Handler, Invocation, Invoker, Outcome, may_retry
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK, Answer, AskInput
from kernovad.kinds.send import SEND
from kernovad.store import Reader, Store, Tx, load

_HANDLERS_AT_ONCE = 256
_ATTEMPTS = 4


class Inbound:
    def __init__(
        self,
        store: Store,
        invoker: Invoker,
        fire_triggers: Callable[[Tx, int], object],
        approval_timeout_ms: int,
    ) -> None:
        self._approval_timeout_ms = approval_timeout_ms
        self._store = store
        self._invoker = invoker
        self._fire_triggers = fire_triggers
        self._admission = Admission(store)

    def bind(self, engine: Engine) -> None:
        engine.bind_program(MESSAGE, programs.handle_message)
        engine.bind(programs.HANDLE, self._handle)
        programs.HANDLING.bind(engine, request_approval=self._ask_about_unknown, settle=_settle)
        engine.bind(programs.START, _start_agent)
        engine.set_capacity(programs.LANE, _HANDLERS_AT_ONCE)

    async def accept(self, adapter: Adapter[Any], incoming: IncomingMessage) -> Acceptance:
        admitted = await self._admission.check(adapter, incoming)
        if admitted is None:
            return Acceptance(None, "ignored")
        return await self._store.write(lambda tx: self._store_message(tx, adapter, incoming, admitted))

    def _store_message(
        self, tx: Tx, adapter: Adapter[Any], incoming: IncomingMessage, admitted: Admitted
    ) -> Acceptance:
        channel, two_way, owner = adapter.channel, adapter.two_way, admitted.owner
        id = _message_id(tx, channel.name, incoming)
        if runs.get(tx, id):
            return Acceptance(id, "duplicate")
        message = ChannelMessage(
            id=id,
            channel=channel.name,
            connector_id=channel.name,
            adapter=channel.type,
            external_id=incoming.id,
            sender=incoming.sender,
            content=incoming.content,
            reply_to=incoming.reply_to or incoming.sender,
            owner=owner,
            thread_id=admitted.thread_id,
            metadata=incoming.metadata,
            received_at=clock.moment(tx.now),
            attachments=attachments.store(tx, owner, incoming.attachments),
        )
        received = Received(
            message=message,
            route=incoming.route,
            two_way=two_way,
            agent=channel.agent,
            addressed=incoming.addressed,
            request=channel.request,
        )
        ensure_owner(tx, owner)
        seq = events.append(tx, f"channel.message.{channel.name}", message, owner=owner, run_id=id)
        options = RunOptions(
            run_id=id,
            name=channel.name,
            owner=owner,
            app=channel.app,
            background=True,
            caused_by=seq,
            guest=admitted.guest,
            shared_only=admitted.shared_only,
            exposed=adapter.exposes or not two_way,
        )
        start(tx, MESSAGE, received, options)
        attachments.keep(tx, owner, message.attachments, run_id=id)
        self._fire_triggers(tx, seq)
        return Acceptance(id, "accepted")

    async def _handle(self, call: StepCall, received: Received) -> Effect[Assignment | None]:
        message = received.message
        subscriber = catalog.subscriber_of(self._store.reader, call.run.app, message.channel)
        if subscriber is None:
            wanted = (
                received.agent and received.addressed and (message.content.strip() or message.attachments)
            )
            return lambda _tx: Assignment(Routing(), call.run.app) if wanted else None
        invocation = Invocation(
            handler=Handler(subscriber.app, catalog.SUBSCRIBERS.kind, subscriber.name),
            input=structs.replace(
                message,
                attachments=attachments.with_data(self._store.reader, message.owner, message.attachments),
            ),
            idempotent=subscriber.value.idempotent,
            thread_id=message.thread_id,
            last_attempt=_ATTEMPTS,
            scope=f"{call.run.id}#{programs.HANDLE_KEY}",
        )
        try:
            returned = await self._invoker.invoke(call, invocation)
        except HandlerFailed as error:
            if call.attempt < _ATTEMPTS and may_retry(error):
                raise Retry(error, backoff_ms(call.attempt, 1000, 60_000)) from None
            raise
        routing = _routing_in(returned)
        return lambda _tx: Assignment(routing, subscriber.app) if routing else None

    def _ask_about_unknown(self, tx: Tx, run: Run, unknown: UnknownOutcome[Received]) -> str:
        message = unknown.args.message
        question = approvals.Question(
            step_key=unknown.key,
            tool=message.channel,
            arguments={"sender": message.sender, "content": preview(message.content)},
            reason=OutcomeUnknown.code,
            message=f"The handler of a message on `{message.channel}` may or may not have taken effect. "
            f"{unknown.cause} Approve to run it again.",
            timeout_ms=self._approval_timeout_ms,
        )
        return approvals.request(tx, run, question)


def _settle(tx: Tx, run: Run, unapproved: Unapproved[Received], late: Outcome | None) -> Assignment | None:
    if late is None:
        raise OutcomeUnknown(
            "Nobody knows whether the message's handler took effect, and running it again was not approved. "
            "Retry the run to be asked again."
        )
    routing = _routing_in(late.unwrap())
    subscriber = catalog.subscriber_of(tx, run.app, unapproved.args.message.channel)
    return Assignment(routing, subscriber.app if subscriber else run.app) if routing else None


def message_behind(db: Reader, run: Run) -> tuple[Run, Received] | None:
    """The message whose event led to a run, with the run that handles it."""
    seq = run.caused_by
    found = between(db, seq - 1, seq, "channel.message.*", None) if seq else []
    handling = runs.get(db, found[0].run_id or "") if found else None
    return (handling, load(handling.input, Received)) if handling else None


def without_failures(db: Reader, handling: Run, content: str) -> str:
    """A failed ask's `answer` is its error's text, which a handler may pass on without looking."""
    for error in runs.errors_caused_by(db, handling.owner, handling.caused_by, ASK.kind):
        if cause := load(error, Failure).message:
            content = content.replace(cause, programs.FAILURE_REPLY)
    return content


def _message_id(db: Reader, channel: str, incoming: IncomingMessage) -> str:
    """The id of a message's run. It comes from the service's, so the unique index on runs stops a repeat."""
    if incoming.id is None:
        return new_id("msg")
    id = run_id_for(channel, incoming.id).replace("run", "msg", 1)
    first = runs.get(db, id)
    # Some senders choose their ids, and one must not be able to silence another.
    if first and load(first.input, Received).message.sender != incoming.sender:
        return run_id_for(id, incoming.sender).replace("run", "msg", 1)
    return id


def _routing_in(returned: object) -> Routing | None:
    """Any other value, such as the receipt that ends a one-line handler, starts nothing."""
    if not isinstance(returned, dict) or not returned.keys() & {"agent", "input"}:
        return None
    try:
        return checked(returned, Routing)
    except InvalidParams as error:
        raise HandlerFailed(f"A message handler returns {{agent, input}} or nothing. {error}") from None


def _given(options: RequestOptions | None) -> dict[str, Any]:
    """The options that were set, and not left at their defaults."""
    defaults = fields_of(RequestOptions(), RequestOptions)
    values = fields_of(options, RequestOptions) if options else {}
    return {name: value for name, value in values.items() if value != defaults[name]}


async def _start_agent(call: StepCall, wanted: Start) -> Effect[str]:
    received, routing = wanted.received, wanted.assignment.routing
    message = received.message
    defaults = Ask(goal="", agent=received.agent, thread_id=message.thread_id)
    ask = structs.replace(
        defaults,
        **_given(received.request) | _given(routing),
        goal=routing.input or message.content,
        attachments=message.attachments,
    )
    ask.metadata = ask.metadata | {
        "channel": message.channel,
        "sender": message.sender,
        "messageId": message.id,
    }
    # No child of this run: it takes a slot among the unattended runs, and counts against its sender's rate.
    options = RunOptions(
        owner=call.run.owner,
        app=ask.app or wanted.assignment.app,
        background=True,
        priority=priority_number(ask.priority),
        caused_by=call.run.caused_by,
        guest=call.run.guest,
        shared_only=bool(call.run.shared_only),
    )

    def begin(tx: Tx) -> str:
        exposed, from_model = runs.provenance(tx, call.run.id)
        inherited = structs.replace(options, exposed=exposed, from_model=from_model)
        run = _fired_already(tx, ask, options) or runs.require(tx, start_ask(tx, ask, inherited))
        if run.ended_at is not None:
            signal(tx, call.run.id, programs.ANSWER_KEY, _outcome_of(run))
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


def forward_answer(tx: Tx, run: Run) -> None:
    found = message_behind(tx, run) if run.kind == ASK.kind and not run.parent_id else None
    if found and found[1].two_way:
        started = steps.get(tx, found[0].id, programs.START_KEY)
        if started and load(started.result) == run.id:
            signal(tx, found[0].id, programs.ANSWER_KEY, _outcome_of(run))


def forward_process_reply(tx: Tx, run: Run) -> None:
    """What an agent says when a process wakes it goes to the conversation in which that process was started."""
    ask = load(run.input, AskInput) if run.kind == ASK.kind and run.caused_by else None
    found = message_behind(tx, run) if ask and ask.is_waking and run.status != "cancelled" else None
    if not (ask and found and found[1].message.thread_id == ask.thread_id and steps.get(tx, run.id, "brief")):
        return
    (handling, received), outcome = found, _outcome_of(run)
    content = programs.FAILURE_REPLY if outcome.error else outcome.answer
    if content.strip():
        options = RunOptions(name=received.message.channel, app=handling.app, parent=handling)
        start(tx, SEND, received.answer(content), options)


def _outcome_of(run: Run) -> AgentOutcome:
    if run.output is None:
        return AgentOutcome(error=load(run.error, Failure))
    return AgentOutcome(load(run.output, Answer).answer)
