"""Handling a message, and sending one."""

import itertools
from typing import Any, cast

from msgspec import Struct, structs

from kernova_client.protocol.base import Failure, Text, Value
from kernova_client.protocol.channels import ChannelMessage
from kernova_client.protocol.requests import ChannelRequestOptions
from kernovad.approvals.at_most_once import SideEffect, at_most_once, attempt_keys
from kernovad.engine import Context, Step, StepFailed
from kernovad.kinds import Program
from kernovad.kinds.send import SEND, Outgoing, Sent

LANE = "messages"
HANDLE_KEY, START_KEY, ANSWER_KEY = "handle", "start", "answer"

FAILURE_REPLY = "Sorry, I could not answer that. Please try again later."
"""All that a sender learns of a failure. The cause stays with the run."""


class Received(Value, kw_only=True):
    message: ChannelMessage
    route: dict[str, str]
    two_way: bool
    agent: str | None
    addressed: bool
    request: ChannelRequestOptions | None = None

    def answer(self, content: str, subject: str | None = None) -> Outgoing:
        message = self.message
        return Outgoing(f"{message.channel}:{message.reply_to}", content, subject, message.id, self.route)


class Routing(ChannelRequestOptions, kw_only=True):
    """What a handler returns in order to start an agent. Its options take the place of the channel's."""

    input: Text | None = None


class Assignment(Value):
    routing: Routing
    app: str


class Start(Struct, frozen=True):
    received: Received
    assignment: Assignment


class AgentOutcome(Value):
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
HANDLING: SideEffect[Received, Assignment | None] = SideEffect.declare(HANDLE, Assignment | None)
START = Step("message.start", Start, str, in_order=True)


async def handle_message(ctx: Context, received: Received) -> Handled:
    _, assignment = await at_most_once(ctx, HANDLING, received, attempt_keys(HANDLE_KEY))
    if assignment is None:
        return Handled()
    try:
        ask_id = await ctx.step(START_KEY, START, Start(received, assignment))
    except StepFailed:
        if received.two_way:
            await ctx.spawn("apology", SEND, received.answer(FAILURE_REPLY), received.message.channel)
        raise
    if not received.two_way:
        return Handled(ask_id)

    outcome = await ctx.wait(ANSWER_KEY, AgentOutcome) or AgentOutcome()
    content = FAILURE_REPLY if outcome.error else outcome.answer
    if not content.strip():
        return Handled(ask_id)
    return Handled(ask_id, await ctx.spawn("reply", SEND, received.answer(content), received.message.channel))


class Part(Struct, frozen=True):
    outgoing: Outgoing
    number: int


MEASURE: Step[Outgoing, int | None] = Step("send.measure", Outgoing, cast(Any, int | None), in_order=True)
DELIVER = Step("send.deliver", Part, str, in_order=True)
DELIVERY: SideEffect[Part, str] = SideEffect.declare(DELIVER, str)


async def send_message(ctx: Context, outgoing: Outgoing) -> Sent:
    parts = split(outgoing.content, await ctx.step("measure", MEASURE, outgoing))
    message_ids = []
    for number, content in enumerate(parts):
        # Buttons and files go below the whole of the text.
        piece = structs.replace(outgoing, content=content)
        if number < len(parts) - 1:
            piece = structs.replace(piece, approval_id=None, attachments=[])
        keys = (f"send:{number}:{attempt}" for attempt in itertools.count())
        _, message_id = await at_most_once(ctx, DELIVERY, Part(piece, number), keys)
        message_ids.append(message_id)
    return Sent(message_ids)


def split(text: str, limit: int | None) -> list[str]:
    """Parts that a service takes, cut after a line or a word where there is one. They add up to the text."""
    parts = []
    while limit and len(text) > limit:
        breaks = (text.rfind(mark, limit // 2, limit) + 1 for mark in ("\n", " "))
        cut = next((position for position in breaks if position), limit)
        parts.append(text[:cut])
        text = text[cut:]
    return [part for part in (*parts, text) if part.strip()]
