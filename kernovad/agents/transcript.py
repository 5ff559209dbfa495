"""A run's own messages, as its model is shown them."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from kernova_client.errors import InvalidParams
from kernova_client.protocol.agent_runs import RunMessage
from kernova_client.protocol.base import new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernovad.agents.loop_state import LoopState, RunSnapshot
from kernovad.engine import StepCall
from kernovad.engine.steps import Record
from kernovad.kinds.ask import AskInput
from kernovad.models import ModelReply
from kernovad.store import dump, load
from kernovad.threads import turns
from kernovad.threads.entries import Entry
from kernovad.threads.turns import SteeringMessage
from kernovad.tools.programs import ToolResult


def so_far(call: StepCall, state: LoopState) -> list[Entry]:
    """The turn so far, for the step that is being made."""
    turn = state.snapshot.opening(state.ask) + _steering(state.steering.get(0, ()))
    for count, each in enumerate(state.exchanges, 1):
        results = [call.result(key, ToolResult) for key in each.results]
        turn += _exchange(call.result(each.reply, ModelReply), results, each.retry_prompt)
        turn += _steering(state.steering.get(count, ()))
    return turn


def recorded(
    ask: AskInput,
    snapshot: RunSnapshot,
    records: Mapping[str, Record],
    number: int,
    retry_prompts: Mapping[int, str],
) -> list[Entry]:
    """What `so_far` gave for the model call with this number."""
    turn = snapshot.opening(ask)
    for count, round in enumerate(itertools.islice(turns.rounds(records), number + 1)):
        turn += _steering(round.steering)
        if count < number:
            reply = round.reply or load(records[f"model:{count}"].result or "", ModelReply)
            turn += _exchange(reply, round.results, retry_prompts.get(count))
    return turn


def _steering(steering: Iterable[SteeringMessage]) -> list[Entry]:
    return [Entry(message) for message in turns.steering_messages(steering)]


def _exchange(
    reply: ModelReply, results: Sequence[ToolResult | None], retry_prompt: str | None
) -> list[Entry]:
    if retry_prompt is None:
        return [Entry(message) for message in turns.exchange(reply, results)]
    # Providers refuse an empty message in a history.
    answer = structs.replace(reply.message, content=reply.message.content or "(no answer)")
    return [Entry(answer, is_rejected=True), Entry(Message("user", retry_prompt), is_rejected=True)]


def without_tools(messages: Sequence[Message]) -> list[Message]:
    """Calls and results as plain text, for a request that offers no tools. Some providers refuse them there."""

    def plain(message: Message) -> Message:
        if message.role == "tool":
            return Message("user", f"[The tool returned]\n{message.content}", attachments=message.attachments)
        calls = [f"[Called {call.name} with {call.arguments}]" for call in message.tool_calls]
        return Message("assistant", "\n".join([message.content, *calls]).strip()) if calls else message

    return [plain(message) for message in messages]


def given(conversation: Sequence[RunMessage]) -> list[Message]:
    """A caller's conversation, in which each call must have exactly one result."""
    messages = []
    for at, message in enumerate(conversation):
        calls = [
            ToolCall(call.id or new_id("call"), call.name, _text(call.arguments))
            for call in message.tool_calls
        ]
        answered = [result.id or call.id for call, result in zip(calls, message.tool_results, strict=False)]
        is_paired = len(calls) == len(message.tool_results) and sorted(answered) == sorted(
            {c.id for c in calls}
        )
        if not is_paired or (calls and message.role != "assistant"):
            raise InvalidParams(
                f"messages[{at}]: only an assistant calls tools, and each call needs one of its `toolResults`.",
                field=f"messages[{at}]",
            )
        if message.attachments and message.role != "user":
            raise InvalidParams(
                f"messages[{at}]: only a user's message has attachments.", field=f"messages[{at}]"
            )
        messages.append(Message(message.role, message.content, calls, attachments=message.attachments))
        for id, result in zip(answered, message.tool_results, strict=True):
            messages.append(Message("tool", _text(result.output), tool_call_id=id))
    return messages


def _text(value: object) -> str:
    return value if isinstance(value, str) else dump(value)
