"""Handling a message, and sending one."""

import itertools
from typing import Any, cast

from msgspec import Struct, structs

from kernova_client._wire import exception_of
from kernova_client.errors import OutcomeUnknown
from kernova_client.protocol.base import Failure, Input, Name, Priority, Text, Value
from kernova_client.protocol.channels import ChannelMessage
from kernovad.approvals.programs import await_decision
from kernovad.engine import Context, Step, StepFailed
from kernovad.kinds import Program
from kernovad.kinds.send import SEND, Outgoing, Sent

LANE = "messages"
START_KEY, ANSWER_KEY = "start", "answer"

APOLOGY = "Sorry, I could not answer that. Please try again later."
"""All that a sender learns of a failure. The cause stays with the run."""


class Received(Value, kw_only=True):
    message: ChannelMessage
    route: dict[str, str]
    two_way: bool
    agent: str | None
    addressed: bool

    def answer(self, content: str, subject: str | None = None) -> Outgoing:
        message = self.message
        return Outgoing(f"{message.channel}:{message.reply_to}", content, subject, message.id, self.route)


class Routing(Input, kw_only=True):
    """What a handler returns in order to start an agent."""

    agent: Name | None = None
    input: Text | None = None
    priority: Priority = "medium"


class Assignment(Value):
    routing: Routing
    app: str


class Start(Struct, frozen=True):
    received: Received
    assignment: Assignment


class Verdict(Value):
    answer: str = ""
    error: Failure | None = None


class Handled(Value):
    ask_id: str | None = None
    reply_id: str | None = None


MESSAGE = Program(
    "message", Received, Handled, event="channel.handling", lane=lambda _: LANE, joins_triggers=True
)
HANDLE: Step[Received, Assignment | None] = Step(
    "message.handle", Received, cast(Any, Assignment | None), in_order=True
)
START = Step("message.start", Start, str, in_order=True)


async def handle_message(ctx: Context, received: Received) -> Handled:
    assignment = await ctx.step("handle", HANDLE, received)
    if assignment is None:
        return Handled()
    try:
        ask_id = await ctx.step(START_KEY, START, Start(received, assignment))
    except StepFailed:
        if received.two_way:
            await ctx.spawn("apology", SEND, received.answer(APOLOGY), received.message.channel)
        raise
    if not received.two_way:
        return Handled(ask_id)

    verdict = await ctx.wait(ANSWER_KEY, Verdict) or Verdict()
    content = APOLOGY if verdict.error else verdict.answer
    if not content.strip():
        return Handled(ask_id)
    return Handled(ask_id, await ctx.spawn("reply", SEND, received.answer(content), received.message.channel))


class Doubt(Struct, frozen=True):
    outgoing: Outgoing
    key: str
    cause: str


class Part(Struct, frozen=True):
    outgoing: Outgoing
    number: int


class LateResult(Value):
    message_id: str = ""
    error: Failure | None = None


MEASURE: Step[Outgoing, int | None] = Step("send.measure", Outgoing, cast(Any, int | None), in_order=True)
DELIVER = Step("send.deliver", Part, str, in_order=True)
QUESTION: Step[Doubt, str | None] = Step("send.question", Doubt, cast(Any, str | None))
RECALL = Step("send.recall", str, LateResult)


async def send_message(ctx: Context, outgoing: Outgoing) -> Sent:
    parts = split(outgoing.content, await ctx.step("measure", MEASURE, outgoing))
    message_ids = []
    for number, content in enumerate(parts):
        # Buttons go below the whole of what they decide.
        approval_id = outgoing.approval_id if number == len(parts) - 1 else None
        part = Part(structs.replace(outgoing, content=content, approval_id=approval_id), number)
        message_ids.append(await _send_part(ctx, part))
    return Sent(message_ids)


async def _send_part(ctx: Context, part: Part) -> str:
    for round in itertools.count():
        key = f"send:{part.number}:{round}"
        try:
            return await ctx.step(key, DELIVER, part)
        except StepFailed as failed:
            if failed.failure.code != OutcomeUnknown.code:
                raise
            doubt = Doubt(part.outgoing, key, failed.failure.message)
        approval_id = await ctx.step(f"{key}:unknown", QUESTION, doubt)
        status = (await await_decision(ctx, approval_id)).status if approval_id else "resolved"
        if status == "resolved":
            late = await ctx.step(f"{key}:late", RECALL, key)
            if late.error:
                raise exception_of(late.error)
            return late.message_id
        if status != "approved":
            break
    raise OutcomeUnknown("Nobody knows whether the message was delivered, and it was not sent again.")


def split(text: str, limit: int | None) -> list[str]:
    """Parts that a service takes, cut after a line or a word where there is one. They add up to the text."""
    parts = []
    while limit and len(text) > limit:
        breaks = (text.rfind(mark, limit // 2, limit) + 1 for mark in ("\n", " "))
        cut = next((position for position in breaks if position), limit)
        parts.append(text[:cut])
        text = text[cut:]
    return [part for part in (*parts, text) if part.strip()]
