"""A turn is one agent run on a thread. Its messages are rebuilt from its step records, and so stored only once."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from kernova_client._wire import failure_of
from kernova_client.errors import RunCancelled
from kernova_client.protocol.base import Value
from kernova_client.protocol.messages import Attachment, Message
from kernovad.approvals.at_most_once import PendingApproval
from kernovad.engine import Run
from kernovad.engine.steps import Record
from kernovad.kinds.ask import ASK, AskInput
from kernovad.models import ModelReply
from kernovad.store import load
from kernovad.threads import entries
from kernovad.threads.entries import Entry, TurnContext
from kernovad.tools.programs import CALL, Attempt, ToolResult

PREPARE_KEY = "brief"
"""The key of the step that a run makes once it has the thread's lock. A run without it has said nothing."""

_RECORDED_ATTEMPT: Any = Attempt | None
_NO_RESULT = "Error: the run ended before this call gave a result. It may or may not have taken effect."
_NOT_MADE = ToolResult(
    error=failure_of(RunCancelled("The run ended while this call awaited approval, so it was not made."))
)


class SteeringMessage(Value, omit_defaults=True):
    """A message that was sent while the run was busy, and the run that it had started."""

    run_id: str
    text: str
    attachments: list[Attachment] = []


class Round(Struct, frozen=True):
    """One pass of the agent loop, as far as it got."""

    steering: list[SteeringMessage]
    reply: ModelReply | None
    """None if the model has not replied, or its answer went to review."""
    results: list[ToolResult | None]


class Prepared(Value, kw_only=True, omit_defaults=True):
    """The part of the first step's result which goes into the thread."""

    context: TurnContext | None = None
    memories: list[str] = []
    """In place of `context`, in a run that release 0.1.0 prepared."""

    def opening(self, ask: AskInput) -> list[Entry]:
        context = self.context or TurnContext(memories=self.memories)
        return entries.opening(opening(ask), context.with_request(ask))


def ask_on_thread(run: Run) -> AskInput | None:
    ask = load(run.input, AskInput) if run.kind == ASK.kind else None
    return ask if ask and ask.thread_id else None


def call_key(round: int, position: int) -> str:
    """The key of the first step of one of a round's tool calls."""
    return f"tool:{round}:{position}"


def call_of(key: str) -> str:
    """The `call_key` of the call to which a step belongs, such as a later attempt."""
    return ":".join(key.split(":")[:3])


def is_inner_call(key: str) -> bool:
    """Whether middleware made this call, and may yet change its result."""
    return ":pass" in key


def opening(ask: AskInput) -> list[Message]:
    return list(ask.messages) or [Message("user", ask.goal, attachments=ask.attachments)]


def steering_messages(steering: Iterable[SteeringMessage]) -> list[Message]:
    return [Message("user", each.text, attachments=each.attachments) for each in steering]


def exchange(
    reply: ModelReply, results: Iterable[ToolResult | None], missing: str = _NO_RESULT
) -> list[Message]:
    """A reply, followed by exactly one result for each of its calls."""
    messages = [reply.message]
    for call, result in zip(reply.message.tool_calls, results, strict=True):
        text, files = (result.text, result.attachments) if result else (missing, [])
        messages.append(Message("tool", text, tool_call_id=call.id, attachments=files))
    return messages


def rounds(records: Mapping[str, Record]) -> Iterator[Round]:
    results: dict[str, ToolResult] = {}
    for key, record in records.items():
        if (
            key.startswith("tool:")
            and record.result
            and record.name.startswith("tool.")
            and not is_inner_call(key)
        ):
            attempt: Attempt | None = load(record.result, _RECORDED_ATTEMPT)
            if isinstance(attempt, ToolResult):
                results[call_of(key)] = attempt

    for number in itertools.count():
        taken, called = records.get(f"hear:{number}"), records.get(f"model:{number}")
        steering = load(taken.result, list[SteeringMessage]) if taken and taken.result else []
        if called is None or called.result is None:
            yield Round(steering, None, [])
            return
        if f"check:{number}" in records or f"reflect:{number}" in records:
            yield Round(steering, None, [])
            continue
        reply = load(called.result, ModelReply)
        yield Round(
            steering, reply, [results.get(call_key(number, n)) for n in range(len(reply.message.tool_calls))]
        )


def ended_rounds(records: Mapping[str, Record]) -> Iterator[Round]:
    """As `rounds`, for a run that has ended. A call that was still awaiting approval is known not to have run."""
    for number, round in enumerate(rounds(records)):
        results = [
            _NOT_MADE if result is None and _awaits_permission(records, call_key(number, n)) else result
            for n, result in enumerate(round.results)
        ]
        yield Round(round.steering, round.reply, results)


def _awaits_permission(records: Mapping[str, Record], key: str) -> bool:
    first = records.get(key)
    if first is None or first.name != CALL.name or f"{key}:1" in records:
        return False
    return isinstance(load(first.result, _RECORDED_ATTEMPT), PendingApproval)


def messages_of(rounds: Iterable[Round], missing: str = _NO_RESULT) -> list[Message]:
    """What followed a run's opening. `missing` stands in for each result that a call does not have."""
    messages: list[Message] = []
    for round in rounds:
        messages += steering_messages(round.steering)
        if round.reply:
            messages += exchange(round.reply, round.results, missing)
    return messages
