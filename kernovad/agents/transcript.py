"""A run's own messages, as its model is shown them."""

from collections.abc import Sequence

from kernova_client.errors import InvalidParams
from kernova_client.protocol.agent_runs import RunMessage
from kernova_client.protocol.base import new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernovad.agents.loop_state import LoopState
from kernovad.engine import StepCall
from kernovad.models import ModelReply
from kernovad.store import dump
from kernovad.threads import turns
from kernovad.tools.programs import ToolResult


def so_far(call: StepCall, state: LoopState) -> list[Message]:
    """The run's messages so far, as its model is shown them."""
    messages = turns.opening(state.ask) + turns.steering_messages(state.steering.get(0, ()))
    for count, each in enumerate(state.exchanges, 1):
        results = (call.result(key, ToolResult) for key in each.results)
        messages += turns.exchange(call.result(each.reply, ModelReply), results)
        if each.retry_prompt:
            # Providers refuse an empty message in a history.
            messages[-1].content = messages[-1].content or "(no answer)"
            messages.append(Message("user", each.retry_prompt))
        messages += turns.steering_messages(state.steering.get(count, ()))
    return messages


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
