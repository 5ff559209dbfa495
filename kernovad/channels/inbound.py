"""From a message's arrival to its handler, its agent and its answer."""

import asyncio
import weakref
from collections.abc import Callable
from typing import Any

from msgspec import structs

from kernova_client._wire import checked
from kernova_client.errors import HandlerFailed, InvalidParams, OutcomeUnknown
from kernova_client.protocol.base import Failure, fields_of, new_id, priority_number, run_id_for
from kernova_client.protocol.channels import Acceptance, ChannelMessage
from kernova_client.protocol.intents import Ask
from kernova_client.protocol.messages import Message
from kernova_client.protocol.requests import RequestOptions
from kernovad import approvals, attachments, clock, events
from kernovad.agents.requests import start_ask
from kernovad.agents.router import route
from kernovad.approvals.at_most_once import Unapproved, UnknownOutcome
from kernovad.auth import ensure_owner
from kernovad.channels import catalog, conversations, decisions, programs
from kernovad.channels.adapter import Adapter, IncomingMessage
from kernovad.channels.admission import Admission, Admitted
from kernovad.channels.answers import Answers
from kernovad.channels.commands import (
    DECISIONS,
    Commands,
    CommandSender,
    parse_bare_decision,
    parse_command,
    parse_reply,
)
from kernovad.channels.media import Fetched, fetch_files, with_earlier_messages
from kernovad.channels.programs import MESSAGE, AgentOutcome, Assignment, Command, Received, Routing, Start
from kernovad.channels.transcription import Transcriber, earlier_to_wait_for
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
)
from kernovad.handlers import Handler, Invocation, Invoker, Outcome, may_retry
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK
from kernovad.store import Reader, Store, Tx, load
from kernovad.threads import threads
from kernovad.threads.history import History
from kernovad.timezones import Timezones

_MAX_CONCURRENT_HANDLERS = 256
_MAX_ATTEMPTS = 4


class Inbound:
    def __init__(
        self,
        store: Store,
        invoker: Invoker,
        transcriber: Transcriber,
        history: History,
        commands: Commands,
        answers: Answers,
        timezones: Timezones,
        fire_triggers: Callable[[Tx, int], object],
        approval_timeout_ms: int,
    ) -> None:
        self._approval_timeout_ms = approval_timeout_ms
        self._store = store
        self._invoker = invoker
        self._transcriber = transcriber
        self._history = history
        self._commands = commands
        self._answers = answers
        self._timezones = timezones
        self._fire_triggers = fire_triggers
        self._admission = Admission(store)
        self._arriving = weakref.WeakValueDictionary[str, asyncio.Lock]()

    def bind(self, engine: Engine) -> None:
        engine.bind_program(MESSAGE, programs.handle_message)
        engine.bind(programs.PUBLISH, self._publish)
        engine.bind(programs.HANDLE, self._handle)
        programs.HANDLING.bind(engine, request_approval=self._ask_about_unknown, settle=_settle)
        engine.bind(programs.START, self._start)
        engine.set_capacity(programs.LANE, _MAX_CONCURRENT_HANDLERS)

    async def accept(self, adapter: Adapter[Any], incoming: IncomingMessage) -> Acceptance:
        admitted = await self._admission.check(adapter, incoming)
        if admitted is None:
            return Acceptance(None, "ignored")
        if admitted.thread_id is None:
            return await self._store.write(
                lambda tx: self._store_message(tx, adapter, Fetched(incoming), admitted)
            )
        # A service that tires of waiting for a download must not cut it short, or its repeat would fare the same.
        return await asyncio.shield(self._accept_in_order(adapter, incoming, admitted))

    def has_message(self, adapter: Adapter[Any], incoming: IncomingMessage) -> bool:
        db = self._store.reader
        return runs.get(db, _message_id(db, adapter.channel.name, incoming)) is not None

    async def _accept_in_order(
        self, adapter: Adapter[Any], incoming: IncomingMessage, admitted: Admitted
    ) -> Acceptance:
        """A message does not overtake an earlier one whose files are still being fetched."""
        async with self._arriving.setdefault(admitted.thread_id or "", asyncio.Lock()):
            db = self._store.reader
            is_new = not self.has_message(adapter, incoming)
            is_called_in = incoming.read_earlier and incoming.addressed
            if is_new and is_called_in and not threads.find(db, admitted.owner, admitted.thread_id or ""):
                incoming = await with_earlier_messages(incoming)
            fetched = await fetch_files(incoming) if is_new and incoming.remote_files else Fetched(incoming)
            stored = self._store.write(lambda tx: self._store_message(tx, adapter, fetched, admitted))
        return await stored

    def _store_message(
        self, tx: Tx, adapter: Adapter[Any], fetched: Fetched, admitted: Admitted
    ) -> Acceptance:
        channel, two_way, owner, incoming = adapter.channel, adapter.two_way, admitted.owner, fetched.message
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
        command = _command_in(tx, incoming, f"{channel.name}:{message.reply_to}") if two_way else None
        received = Received(
            message=message,
            route=incoming.route,
            two_way=two_way,
            agent=channel.agent,
            addressed=incoming.addressed,
            request=channel.request,
            in_room=incoming.room is not None,
            prompt=incoming.prompt,
            command=command,
            may_decide=command is not None and decisions.may_decide(tx, adapter, incoming.sender),
        )
        speech = self._transcriber.speech_in(tx, channel.app, received)
        earlier = earlier_to_wait_for(tx, owner, admitted.thread_id)
        received = structs.replace(
            received, speech=speech, earlier=earlier, is_deferred=bool(speech or earlier)
        )
        ensure_owner(tx, owner)
        if admitted.guest and incoming.timezone:
            self._timezones.adopt(tx, admitted.guest, incoming.timezone)
        if admitted.thread_id:
            conversations.save(tx, conversations.of_message(received))
        if received.is_deferred:
            about = {"id": id, "channel": channel.name, "sender": message.sender}
            seq = events.append(tx, programs.DEFERRED_EVENT, about, owner=owner, run_id=id)
        else:
            seq = _append_event(tx, message)
        options = RunOptions(
            run_id=id,
            name=channel.name,
            owner=owner,
            app=channel.app,
            background=True,
            caused_by=seq,
            guest=admitted.guest,
            shared_only=admitted.shared_only,
            exposed=adapter.exposes or incoming.is_exposed or not two_way,
        )
        start(tx, MESSAGE, received, options)
        attachments.keep(tx, owner, message.attachments, run_id=id)
        if fetched.errors and incoming.addressed:
            reply = received.answer("\n".join(fetched.errors), is_aside=True)
            conversations.send(tx, reply, RunOptions(owner=owner, app=channel.app))
        self._fire_triggers(tx, seq)
        return Acceptance(id, "accepted")

    async def _publish(self, call: StepCall, message: ChannelMessage) -> Effect[int]:
        def publish(tx: Tx) -> int:
            seq = _append_event(tx, message, call.run.caused_by)
            self._fire_triggers(tx, seq)
            self._transcriber.release_next(tx, message.id)
            return seq

        return publish

    def _take_unhandled(self, tx: Tx, run: Run, received: Received) -> Assignment | None:
        message = received.message
        if not (received.agent and (message.content.strip() or message.attachments or received.prompt)):
            return None
        if received.addressed:
            return Assignment(Routing(), run.app)
        # Talk among others gets no answer. But once the agent takes part in a conversation, it follows it.
        thread_id = message.thread_id or ""
        if (
            received.in_room
            and self._history.is_kept
            and not run.exposed
            and threads.find(tx, run.owner, thread_id)
        ):
            self._history.add(tx, run.owner, thread_id, [Message("user", _goal_of(received))])
        return None

    async def _start(self, call: StepCall, wanted: Start) -> Effect[str | None]:
        run, received = call.run, wanted.received
        message, chat = received.message, conversations.of_message(received)

        def begin(tx: Tx) -> str | None:
            if received.command:
                name = f"{message.channel}:{message.sender}"
                sender = CommandSender(
                    run.owner, message.thread_id, name, received.may_decide, chat.address, run.guest
                )
                reply = received.answer(self._commands.run(tx, sender, received.command), is_aside=True)
                conversations.send(tx, reply, RunOptions(app=run.app, parent=run))
                signal(tx, run.id, programs.ANSWER_KEY, AgentOutcome())
                return None
            ask = _start_agent(tx, run, wanted)
            if ask.ended_at is not None and received.two_way:
                signal(tx, run.id, programs.ANSWER_KEY, self._answers.outcome_of(tx, ask, chat))
            return ask.id

        return begin

    async def _handle(self, call: StepCall, received: Received) -> Effect[Assignment | None]:
        message = received.message
        subscriber = catalog.subscriber_of(self._store.reader, call.run.app, message.channel)
        if received.command and received.command.name in DECISIONS and received.may_decide:
            return lambda _tx: Assignment(Routing(), call.run.app)
        if subscriber is None:
            return lambda tx: self._take_unhandled(tx, call.run, received)
        invocation = Invocation(
            handler=Handler(subscriber.app, catalog.SUBSCRIBERS.kind, subscriber.name),
            input=structs.replace(
                message,
                attachments=attachments.with_data(self._store.reader, message.owner, message.attachments),
            ),
            idempotent=subscriber.value.idempotent,
            thread_id=message.thread_id,
            last_attempt=_MAX_ATTEMPTS,
            scope=f"{call.run.id}#{programs.HANDLE_KEY}",
        )
        try:
            returned = await self._invoker.invoke(call, invocation)
        except HandlerFailed as error:
            if call.attempt < _MAX_ATTEMPTS and may_retry(error):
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


def _append_event(tx: Tx, message: ChannelMessage, caused_by: int | None = None) -> int:
    type = f"channel.message.{message.channel}"
    return events.append(tx, type, message, owner=message.owner, run_id=message.id, caused_by=caused_by)


def _settle(tx: Tx, run: Run, unapproved: Unapproved[Received], late: Outcome | None) -> Assignment | None:
    if late is None:
        raise OutcomeUnknown(
            "Nobody knows whether the message's handler took effect, and running it again was not approved. "
            "Retry the run to be asked again."
        )
    routing = _routing_in(late.unwrap())
    subscriber = catalog.subscriber_of(tx, run.app, unapproved.args.message.channel)
    return Assignment(routing, subscriber.app if subscriber else run.app) if routing else None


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


def _command_in(db: Reader, incoming: IncomingMessage, address: str) -> Command | None:
    if incoming.attachments:
        return None
    text = incoming.content if incoming.command is None else incoming.command
    if incoming.quoted_id and (approval_id := decisions.asked_by(db, address, incoming.quoted_id)):
        return parse_reply(text, approval_id, is_whole="\n" not in incoming.content.strip())
    answers_last = incoming.room is None and incoming.prompt is None
    return parse_command(text) or parse_bare_decision(db, text, address, answers_last=answers_last)


def _goal_of(received: Received) -> str:
    message = received.message
    text = received.prompt or message.content
    if not received.in_room:
        return text
    name = " ".join(str(message.metadata.get("senderName") or message.sender).split())
    return f"{preview(name, 100)}: {text}"


def _start_agent(tx: Tx, handling: Run, wanted: Start) -> Run:
    received, routing = wanted.received, wanted.assignment.routing
    message = received.message
    defaults = Ask(goal="", agent=received.agent, thread_id=message.thread_id)
    ask = structs.replace(
        defaults,
        **_given(received.request) | _given(routing),
        goal=routing.input or _goal_of(received),
        attachments=[
            each
            for position, each in enumerate(message.attachments)
            if routing.input or position not in received.transcribed
        ],
    )
    ask.metadata = ask.metadata | {
        "channel": message.channel,
        "sender": message.sender,
        "messageId": message.id,
    }
    exposed, from_model = runs.provenance(tx, handling.id)
    # No child of this run: it takes a slot among the unattended runs, and counts against its sender's rate.
    options = RunOptions(
        owner=handling.owner,
        app=ask.app or wanted.assignment.app,
        background=True,
        priority=priority_number(ask.priority),
        caused_by=handling.caused_by,
        guest=handling.guest,
        shared_only=bool(handling.shared_only),
        exposed=exposed,
        from_model=from_model,
    )
    if fired := _fired_already(tx, ask, options):
        return fired
    steers = received.two_way and ask.thread_id is not None and ask.type != "observation"
    return runs.require(tx, start_ask(tx, ask, options, sent=steers, asks_at_limits=received.two_way))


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
