"""Handling a message, and sending one."""

import itertools
from typing import Any, cast

from msgspec import Struct, structs

from kernova_client.protocol.base import Failure, Text, Value
from kernova_client.protocol.channels import ChannelError, ChannelMessage
from kernova_client.protocol.messages import Attachment
from kernova_client.protocol.requests import ChannelRequestOptions
from kernova_client.protocol.spend import BudgetExceeded
from kernovad.approvals.at_most_once import SideEffect, at_most_once, attempt_keys
from kernovad.channels.formatting import split
from kernovad.engine import Context, Step, StepFailed
from kernovad.kinds import Program
from kernovad.kinds.send import SEND, Outgoing, Sent

LANE = "messages"
HANDLE_KEY, START_KEY, ANSWER_KEY = "handle", "start", "answer"
PUBLISH_KEY = "publish"
DEFERRED_EVENT = "channel.deferred"

FAILURE_REPLY = "Sorry, I could not answer that. Please try again later."
"""All that a sender learns of a failure. The cause stays with the run."""


class Command(Value):
    name: str
    argument: str = ""


class Received(Value, kw_only=True):
    message: ChannelMessage
    route: dict[str, str]
    two_way: bool
    agent: str | None
    addressed: bool
    request: ChannelRequestOptions | None = None
    in_room: bool = False
    prompt: str | None = None
    """What the channel's agent is shown, where that is more than the message's content."""
    speech: list[int] = []
    """The positions of the attachments to transcribe."""
    earlier: str | None = None
    """The message before it in its conversation, if speech held that up when this one came."""
    is_deferred: bool = False
    """Its event waits for its own transcript or an earlier message's, so its run publishes it."""
    transcribed: list[int] = []
    """The positions of the attachments whose words are in the content."""
    command: Command | None = None
    may_decide: bool = False

    def answer(self, content: str, subject: str | None = None, *, is_aside: bool = False) -> Outgoing:
        message = self.message
        return Outgoing(
            f"{message.channel}:{message.reply_to}",
            content,
            subject,
            message.id,
            self.route,
            markdown=True,
            thread_id=message.thread_id,
            is_aside=is_aside,
        )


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
    """In place of an apology in `answer`, in a run that release 0.1.0 recorded."""


class Handled(Value):
    ask_id: str | None = None
    reply_id: str | None = None


MESSAGE = Program(
    "message", Received, Handled, event="channel.handling", lane=lambda _: LANE, joins_triggers=True
)
WAIT_FOR_EARLIER = Step("message.wait_for_earlier", str, str)
TRANSCRIBE = Step("message.transcribe", Attachment, str)
PUBLISH = Step("message.publish", ChannelMessage, int)
HANDLE: Step[Received, Assignment | None] = Step("message.handle", Received, cast(Any, Assignment | None))
HANDLING: SideEffect[Received, Assignment | None] = SideEffect.declare(HANDLE, Assignment | None)
START: Step[Start, str | None] = Step("message.start", Start, cast(Any, str | None))
"""Starts the agent and gives its run's id, or carries out a command."""


async def handle_message(ctx: Context, received: Received) -> Handled:
    if received.earlier:
        await ctx.step("earlier", WAIT_FOR_EARLIER, received.earlier)
    if received.speech:
        received = await _with_transcripts(ctx, received)
    if received.is_deferred:
        await ctx.step(PUBLISH_KEY, PUBLISH, received.message)
    _, assignment = await at_most_once(ctx, HANDLING, received, attempt_keys(HANDLE_KEY))
    if assignment is None:
        return Handled()
    try:
        ask_id = await ctx.step(START_KEY, START, Start(received, assignment))
    except StepFailed:
        if received.two_way:
            apology = received.answer(FAILURE_REPLY, is_aside=True)
            await ctx.spawn("apology", SEND, apology, received.message.channel)
        raise
    if not received.two_way:
        return Handled(ask_id)

    outcome = await ctx.wait(ANSWER_KEY, AgentOutcome) or AgentOutcome()
    content = FAILURE_REPLY if outcome.error else outcome.answer
    if not content.strip():
        return Handled(ask_id)
    reply = received.answer(content, is_aside=True)
    return Handled(ask_id, await ctx.spawn("reply", SEND, reply, received.message.channel))


async def _with_transcripts(ctx: Context, received: Received) -> Received:
    """A file that could not be transcribed is left to the agent's model, which takes it or is told that it cannot."""
    message, notes, transcribed = received.message, [], []
    for position in received.speech:
        file = message.attachments[position]
        try:
            text = await ctx.step(f"transcribe:{position}", TRANSCRIBE, file)
        except StepFailed as failed:
            cause = ": a spending limit had been reached" * (failed.failure.code == BudgetExceeded.code)
            notes.append(f"[`{file.name}` could not be transcribed{cause}.]")
        else:
            notes.append(f"[Transcribed from speech]\n{text or '(No words were heard.)'}")
            transcribed.append(position)
    return structs.replace(
        received,
        message=structs.replace(message, content=with_notes(message.content, notes)),
        prompt=received.prompt and with_notes(received.prompt, notes),
        transcribed=transcribed,
    )


def with_notes(text: str, notes: list[str]) -> str:
    return "\n\n".join(filter(None, (text, *notes)))


class Piece(Value):
    """The text of one part of an outgoing message, and the positions of the attachments that go with it."""

    content: str
    files: list[int] = []


class Part(Struct, frozen=True):
    outgoing: Outgoing
    number: int
    is_last: bool


Layout = list[Piece] | int | None
"""A message's parts. None leaves it whole, and a run that release 0.1.0 began has the longest length instead."""

MEASURE: Step[Outgoing, Layout] = Step("send.measure", Outgoing, cast(Any, Layout))
DELIVER = Step("send.deliver", Part, str)
DELIVERY: SideEffect[Part, str] = SideEffect.declare(DELIVER, str)


async def send_message(ctx: Context, outgoing: Outgoing) -> Sent:
    layout = await ctx.step("measure", MEASURE, outgoing)
    pieces = layout if isinstance(layout, list) else lay_out(outgoing, split(outgoing.content, layout))
    last_text = max((number for number, piece in enumerate(pieces) if piece.content), default=0)
    message_ids = []
    for number, piece in enumerate(pieces):
        part = structs.replace(
            outgoing,
            content=piece.content,
            attachments=[outgoing.attachments[position] for position in piece.files],
            # Buttons go below the whole of the text.
            approval_id=outgoing.approval_id if number == last_text else None,
        )
        keys = (f"send:{number}:{attempt}" for attempt in itertools.count())
        try:
            _, message_id = await at_most_once(ctx, DELIVERY, Part(part, number, piece is pieces[-1]), keys)
        except StepFailed as failed:
            if outgoing.thread_id and not piece.content and failed.failure.code == ChannelError.code:
                unsent = [
                    outgoing.attachments[position] for each in pieces[number:] for position in each.files
                ]
                await ctx.spawn(f"unsent:{number}", SEND, _unsent_notice(outgoing, unsent))
            raise
        message_ids.append(message_id)
    return Sent(message_ids)


def _unsent_notice(outgoing: Outgoing, files: list[Attachment]) -> Outgoing:
    """It joins the thread, so that the model, which was told that the files were sent, learns of it too."""
    text = f"I could not send {', '.join(f'`{each.name}`' for each in files)}: the service refused."
    return Outgoing(outgoing.address, text, route=outgoing.route, markdown=True, thread_id=outgoing.thread_id)


def lay_out(outgoing: Outgoing, texts: list[str], *, files_apart: bool = False) -> list[Piece]:
    pieces, files = [Piece(text) for text in texts], list(range(len(outgoing.attachments)))
    if files_apart:
        return pieces + [Piece("", [position]) for position in files]
    return [*pieces[:-1], Piece("".join(texts[-1:]), files)] if pieces or files else []
