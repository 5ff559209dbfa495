"""The steps of an outgoing message. One that may have gone out is never sent again unasked."""

import hashlib

import msgspec

from kernova_client.errors import HandlerFailed, KernovaError, OutcomeUnknown, TimedOut
from kernova_client.protocol.base import Failure, Value
from kernova_client.protocol.channels import (
    ChannelError,
    ChannelUnavailable,
    DeliveryReceipt,
    OutboundMessage,
)
from kernovad import approvals, clock
from kernovad.channels import catalog, programs
from kernovad.channels.adapter import Parcel
from kernovad.channels.hub import Hub, Line
from kernovad.channels.programs import Doubt, LateResult, Part
from kernovad.engine import Effect, Engine, Retry, Run, StepCall, backoff_ms
from kernovad.handlers import Handler, Invocation, Invoker, late_outcome
from kernovad.kinds.send import LANE, SEND, Outgoing, Sent
from kernovad.store import Reader, Tx, load

_SENDS_AT_ONCE = 32
_ATTEMPTS = 12
_LONGEST_PAUSE_MS = 600_000
_RECIPIENT_WAIT_MS = 86_400_000
_CUSTOM_TIMEOUT_MS = 60_000


class _Sending(Value):
    """The note that is committed before a message goes out."""


class Outbound:
    def __init__(self, hub: Hub, invoker: Invoker, approval_timeout_ms: int) -> None:
        self._hub = hub
        self._invoker = invoker
        self._approval_timeout_ms = approval_timeout_ms

    def bind(self, engine: Engine) -> None:
        engine.bind_program(SEND, programs.send_message)
        engine.bind(programs.MEASURE, self._measure)
        engine.bind(programs.DELIVER, self._deliver)
        engine.bind(programs.QUESTION, self._question)
        engine.bind(programs.RECALL, _recall)
        engine.set_capacity(LANE, _SENDS_AT_ONCE)

    def _line(self, outgoing: Outgoing) -> Line:
        line = self._hub.line(outgoing.address.partition(":")[0])
        if not line.adapter.two_way:
            raise ChannelError(
                f"The channel `{line.channel.name}` only receives. Give it a `url` to send to."
            )
        return line

    async def _measure(self, _call: StepCall, outgoing: Outgoing) -> Effect[int | None]:
        if not self._hub.has(outgoing.address.partition(":")[0]):
            # A channel connects before it is stored, so what a script defined after it may already be at work.
            async with self._hub.changing:
                pass
        limit = self._line(outgoing).adapter.max_chars
        return lambda _tx: limit

    async def _deliver(self, call: StepCall, part: Part) -> Effect[str]:
        outgoing, line = part.outgoing, self._line(part.outgoing)
        parcel = Parcel(
            id="out_" + hashlib.sha256(f"{call.run.id}#{part.number}".encode()).hexdigest()[:25],
            recipient=outgoing.address.partition(":")[2],
            content=outgoing.content,
            subject=outgoing.subject,
            conversation=outgoing.route.get("conversation"),
            in_reply_to=outgoing.in_reply_to,
            route=outgoing.route,
            approval_id=outgoing.approval_id,
        )
        try:
            if line.channel.type == "custom":
                message_id = await self._send_through_client(call, line, parcel)
            else:
                message_id = await self._send(call, outgoing, parcel)
        except KernovaError as raised:
            error = line.without_secrets(raised)
            may_repeat = line.adapter.idempotent and isinstance(
                error, OutcomeUnknown | HandlerFailed | TimedOut
            )
            if (may_repeat or isinstance(error, ChannelUnavailable)) and call.attempt < _ATTEMPTS:
                pause = error.data.get("retryAfterMs") or backoff_ms(call.attempt, 1000, _LONGEST_PAUSE_MS)
                raise Retry(error, pause) from None
            raise error from None
        return lambda _tx: message_id

    async def _send(self, call: StepCall, outgoing: Outgoing, parcel: Parcel) -> str:
        adapter = self._line(outgoing).adapter
        if call.begun(_Sending) and not adapter.idempotent:
            raise OutcomeUnknown("The daemon stopped while it was being sent.")
        while topic := adapter.awaited(parcel.recipient):
            due = call.run.created_at + _RECIPIENT_WAIT_MS
            if clock.now() >= due:
                raise ChannelError(f"`{parcel.recipient}` has not connected for a day.")
            await call.until(topic, due)
            adapter = self._line(outgoing).adapter
        await call.begin(_Sending())
        return await adapter.send(parcel)

    async def _send_through_client(self, call: StepCall, line: Line, parcel: Parcel) -> str:
        invocation = Invocation(
            handler=Handler(line.channel.app, catalog.CHANNELS.kind, line.channel.name),
            input=msgspec.convert(parcel, OutboundMessage, from_attributes=True),
            idempotent=line.adapter.idempotent,
            timeout_ms=_CUSTOM_TIMEOUT_MS,
        )
        return str(await self._invoker.invoke(call, invocation) or parcel.id)

    async def _question(self, call: StepCall, doubt: Doubt) -> Effect[str | None]:
        outgoing = doubt.outgoing
        question = approvals.Question(
            step_key=doubt.key,
            tool="channel.send",
            arguments={"address": outgoing.address, "content": outgoing.content},
            reason=OutcomeUnknown.code,
            message=f"A message to {outgoing.address} may or may not have been delivered. {doubt.cause} "
            "Approve to send it again.",
            timeout_ms=self._approval_timeout_ms,
        )

        def ask(tx: Tx) -> str | None:
            return (
                None if _late_result(tx, call.run, doubt.key) else approvals.request(tx, call.run, question)
            )

        return ask


def receipt(run: Run) -> DeliveryReceipt:
    return DeliveryReceipt(
        run_id=run.id,
        address=load(run.input, Outgoing).address,
        success=run.status == "completed",
        status="sent" if run.status == "completed" else "pending" if run.ended_at is None else "failed",
        message_ids=load(run.output, Sent).message_ids if run.output else [],
        error=load(run.error, Failure),
    )


async def _recall(call: StepCall, key: str) -> Effect[LateResult]:
    return lambda tx: _late_result(tx, call.run, key) or LateResult()


def _late_result(db: Reader, run: Run, key: str) -> LateResult | None:
    """What a custom adapter reported after the step had given up on it."""
    late = late_outcome(db, run.id, key)
    return LateResult(str(late.output or ""), late.error) if late and not late.interrupted else None
