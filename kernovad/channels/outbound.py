"""The steps of an outgoing message. One that may have gone out is never sent again unasked."""

import hashlib
from typing import Any

import msgspec

from kernova_client.errors import HandlerFailed, KernovaError, OutcomeUnknown, TimedOut
from kernova_client.protocol.base import Failure, Value, run_id_for
from kernova_client.protocol.channels import (
    ChannelError,
    ChannelUnavailable,
    DeliveryReceipt,
    OutboundMessage,
)
from kernova_client.protocol.messages import Attachment
from kernovad import approvals, attachments, clock
from kernovad.approvals.at_most_once import Unapproved, UnknownOutcome
from kernovad.channels import catalog, conversations, decisions, formatting, programs
from kernovad.channels.adapter import Adapter, OutgoingPart, SentFile
from kernovad.channels.hub import Connection, Hub
from kernovad.channels.programs import Layout, Part
from kernovad.engine import Effect, Engine, Retry, Run, RunOptions, StepCall, backoff_ms, runs
from kernovad.handlers import Handler, Invocation, Invoker, Outcome
from kernovad.kinds.send import LANE, SEND, Outgoing, Sent
from kernovad.store import Reader, Tx, dump, load
from kernovad.threads.history import History

_MAX_CONCURRENT_SENDS = 32
_MAX_ATTEMPTS = 12
_MAX_BACKOFF_MS = 600_000
_RECIPIENT_WAIT_MS = 86_400_000
_CUSTOM_TIMEOUT_MS = 60_000
_UNSENT = """FROM runs INDEXED BY runs_unsent_by_address
    WHERE kind = 'send' AND ended_at IS NULL AND input ->> 'address' = ?"""


class _Sending(Value):
    """The note that is committed before a message goes out."""


class Outbound:
    def __init__(
        self, db: Reader, hub: Hub, invoker: Invoker, history: History, approval_timeout_ms: int
    ) -> None:
        self._db = db
        self._history = history
        self._hub = hub
        self._invoker = invoker
        self._approval_timeout_ms = approval_timeout_ms

    def bind(self, engine: Engine) -> None:
        engine.bind_program(SEND, programs.send_message)
        engine.bind(programs.MEASURE, self._measure)
        engine.bind(programs.DELIVER, self._deliver)
        programs.DELIVERY.bind(engine, request_approval=self._ask_about_unknown, settle=_settle)
        engine.set_capacity(LANE, _MAX_CONCURRENT_SENDS)

    def _connection(self, outgoing: Outgoing) -> Connection:
        connection = self._hub.connection(outgoing.address.partition(":")[0])
        if not connection.adapter.two_way:
            raise ChannelError(
                f"The channel `{connection.channel.name}` only receives. Give it a `url` to send to."
            )
        return connection

    async def _measure(self, call: StepCall, outgoing: Outgoing) -> Effect[Layout]:
        if not self._hub.has(outgoing.address.partition(":")[0]):
            # A channel connects before it is stored, so what a script defined after it may already be at work.
            async with self._hub.changing:
                pass
        while self._connection(outgoing).adapter.is_ordered and (earlier := _ahead_of(self._db, call.run)):
            await call.until(_topic(earlier))
        adapter = self._connection(outgoing).adapter
        if refusal := refusal_of_files(adapter, outgoing):
            raise ChannelError(refusal)
        texts = formatting.split_blocks(outgoing.content, adapter.max_chars)
        pieces = programs.lay_out(outgoing, texts, files_apart=adapter.sends_files_apart)
        is_whole = [piece.content for piece in pieces] == [outgoing.content]
        return lambda _tx: None if is_whole else pieces

    async def _deliver(self, call: StepCall, part: Part) -> Effect[str]:
        outgoing, connection = part.outgoing, self._connection(part.outgoing)
        outgoing_part = OutgoingPart(
            id="out_" + hashlib.sha256(f"{call.run.id}#{part.number}".encode()).hexdigest()[:25],
            run_id=call.run.id,
            recipient=outgoing.address.partition(":")[2],
            content=outgoing.content,
            subject=outgoing.subject,
            conversation=outgoing.route.get("conversation"),
            in_reply_to=outgoing.in_reply_to,
            route=outgoing.route,
            markdown=outgoing.markdown,
            approval_id=outgoing.approval_id,
            choices=decisions.buttons_for(self._db, outgoing.approval_id),
            attachments=attachments.with_data(self._db, call.run.owner, outgoing.attachments),
        )
        try:
            if connection.channel.type == "custom":
                message_id = await self._send_through_client(call, connection, outgoing_part)
            else:
                message_id = await self._send(call, outgoing, outgoing_part)
        except KernovaError as raised:
            error = connection.without_secrets(raised)
            may_repeat = connection.adapter.idempotent and isinstance(
                error, OutcomeUnknown | HandlerFailed | TimedOut
            )
            if (may_repeat or isinstance(error, ChannelUnavailable)) and _has_attempts_left(call, outgoing):
                pause = error.data.get("retryAfterMs") or backoff_ms(call.attempt, 1000, _MAX_BACKOFF_MS)
                raise Retry(error, pause) from None
            raise error from None

        def record(tx: Tx) -> str:
            if part.is_last and not outgoing.is_aside:
                destination = connection.adapter.destination(outgoing_part.recipient, message_id)
                conversations.record_sent(tx, self._history, call.run, destination)
            return message_id

        return record

    async def _send(self, call: StepCall, outgoing: Outgoing, outgoing_part: OutgoingPart) -> str:
        adapter = self._connection(outgoing).adapter
        if call.begun(_Sending) and not adapter.idempotent:
            raise OutcomeUnknown("The daemon stopped while it was being sent.")
        while topic := adapter.awaited(outgoing_part.recipient):
            due = call.run.created_at + _RECIPIENT_WAIT_MS
            if clock.now() >= due:
                raise ChannelError(f"`{outgoing_part.recipient}` has not connected for a day.")
            await call.until(topic, due)
            adapter = self._connection(outgoing).adapter
        await call.begin(_Sending())
        return await adapter.send(outgoing_part)

    async def _send_through_client(
        self, call: StepCall, connection: Connection, outgoing_part: OutgoingPart
    ) -> str:
        invocation = Invocation(
            handler=Handler(connection.channel.app, catalog.CHANNELS.kind, connection.channel.name),
            input=msgspec.convert(outgoing_part, OutboundMessage, from_attributes=True),
            idempotent=connection.adapter.idempotent,
            timeout_ms=_CUSTOM_TIMEOUT_MS,
        )
        return str(await self._invoker.invoke(call, invocation) or outgoing_part.id)

    def _ask_about_unknown(self, tx: Tx, run: Run, unknown: UnknownOutcome[Part]) -> str:
        outgoing = unknown.args.outgoing
        question = approvals.Question(
            step_key=unknown.key,
            tool="channel.send",
            arguments={"address": outgoing.address, "content": outgoing.content},
            reason=OutcomeUnknown.code,
            message=f"A message to {outgoing.address} may or may not have been delivered. {unknown.cause} "
            "Approve to send it again.",
            timeout_ms=self._approval_timeout_ms,
        )
        return approvals.request(tx, run, question)


def _has_attempts_left(call: StepCall, outgoing: Outgoing) -> bool:
    """Nobody waits for what is said to a conversation unasked, such as a reminder, so nobody would ask again."""
    is_unasked = outgoing.thread_id is not None and outgoing.in_reply_to is None
    return call.attempt < _MAX_ATTEMPTS or (
        is_unasked and clock.now() < call.run.created_at + _RECIPIENT_WAIT_MS
    )


def refusal_of_files(adapter: Adapter[Any], outgoing: Outgoing) -> str | None:
    for file in outgoing.attachments:
        if reason := adapter.file_refusal(file, outgoing.address.partition(":")[2], outgoing.route):
            return f"`{file.name}` cannot be sent on `{adapter.channel.name}`: {reason} Nothing was sent."
    return None


def sent_file(db: Reader, address: str, sent: SentFile) -> Attachment | None:
    found = _file_in_run(db, address, sent)
    return attachments.with_data(db, found[0].owner, [found[1]])[0] if found else None


def resend_file(tx: Tx, address: str, sent: SentFile, route: dict[str, str]) -> None:
    run_id = run_id_for(address, dump([sent, route]))
    if runs.get(tx, run_id):
        return
    if (found := _file_in_run(tx, address, sent)) is None:
        gone = Outgoing(
            address, "I no longer have that file. Ask me for it again.", route=route, is_aside=True
        )
        conversations.send(tx, gone, RunOptions(run_id=run_id))
        return
    run, file = found
    thread_id = load(run.input, Outgoing).thread_id
    outgoing = Outgoing(address, "", route=route, attachments=[file], thread_id=thread_id, is_aside=True)
    conversations.send(tx, outgoing, RunOptions(run_id=run_id, owner=run.owner, app=run.app))
    attachments.keep(tx, run.owner, [file], run_id=run_id)


def _file_in_run(db: Reader, address: str, sent: SentFile) -> tuple[Run, Attachment] | None:
    run = runs.get(db, sent.run_id)
    if run is None or run.kind != SEND.kind or (outgoing := load(run.input, Outgoing)).address != address:
        return None
    return next(((run, each) for each in outgoing.attachments if each.id == sent.file_id), None)


def release_next(db: Reader, engine: Engine, run: Run) -> None:
    """Let the next message to the same address go, since this one has ended or waits for a person."""
    sql = f"SELECT 1 {_UNSENT} AND seq > ?"
    if run.kind == SEND.kind and db.value(sql, (load(run.input, Outgoing).address, run.seq)):
        engine.wake(_topic(run.id))


def _ahead_of(db: Reader, run: Run) -> str | None:
    sql = f"""SELECT id {_UNSENT} AND seq < ? AND NOT EXISTS (
        SELECT 1 FROM approvals WHERE run_id = runs.id AND +status = 'pending') ORDER BY seq DESC LIMIT 1"""
    earlier: str | None = db.value(sql, (load(run.input, Outgoing).address, run.seq))
    return earlier


def _topic(run_id: str) -> str:
    return f"the earlier message {run_id} to be sent"


def receipt(run: Run) -> DeliveryReceipt:
    return DeliveryReceipt(
        run_id=run.id,
        address=load(run.input, Outgoing).address,
        success=run.status == "completed",
        status="sent" if run.status == "completed" else "pending" if run.ended_at is None else "failed",
        message_ids=load(run.output, Sent).message_ids if run.output else [],
        error=load(run.error, Failure),
    )


def _settle(_tx: Tx, _run: Run, _unapproved: Unapproved[Part], late: Outcome | None) -> str:
    if late is None:
        raise OutcomeUnknown("Nobody knows whether the message was delivered, and it was not sent again.")
    return str(late.unwrap() or "")
