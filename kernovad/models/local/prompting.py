"""Tool use for models too small to do it natively.

Such a model first picks a tool, or none, in a reply that a JSON Schema constrains. Only if it picks none
is it asked for its answer, in a prompt that mentions no tools.
"""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec import structs

from kernova_client.protocol.base import new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernova_client.protocol.runs import Usage
from kernovad.models.request import ModelReply, ModelRequest, OnText, ToolSpec

Send = Callable[[ModelRequest, OnText | None], Awaitable[ModelReply]]

_NO_TOOL = "none"
_CHOICE_TOKENS = 512
_ANSWER_TOKENS = 1024
_TEMPERATURE = 0.2


async def complete_locally(send: Send, request: ModelRequest, on_text: OnText | None) -> ModelReply:
    spent = Usage()
    if request.tools:
        choice = await send(_choice_request(request), None)
        spent = choice.usage
        call = _chosen_call(choice)
        if call and not _already_made(call, request.messages):
            return structs.replace(choice, message=Message("assistant", "", [call]), usage=_free(spent))
    plain = structs.replace(
        request,
        messages=_without_tool_roles(request.messages),
        tools=[],
        temperature=_TEMPERATURE if request.temperature is None else request.temperature,
        max_tokens=request.max_tokens or _ANSWER_TOKENS,
    )
    answer = await send(plain, on_text)
    return structs.replace(answer, usage=_free(spent, answer.usage))


def _free(*usages: Usage) -> Usage:
    tokens_in = sum(usage.input_tokens for usage in usages)
    tokens_out = sum(usage.output_tokens for usage in usages)
    return Usage(tokens_in, tokens_out, tokens_in + tokens_out, model_calls=1)


def _choice_request(request: ModelRequest) -> ModelRequest:
    menu = [f"- {_signature(tool)}: {tool.description}" for tool in request.tools]
    menu.append(
        f"- {_NO_TOOL}: Answer directly, from general knowledge or from a result that is already given."
    )
    system = Message(
        "system", "Choose the one tool that the request needs. Reply in JSON.\n" + "\n".join(menu)
    )
    dialogue = [message for message in _without_tool_roles(request.messages) if message.role != "system"]
    options = [_option(tool.name, {"arguments": tool.parameters}) for tool in request.tools]
    return ModelRequest(
        model=request.model,
        messages=[system, *dialogue],
        temperature=0,
        max_tokens=_CHOICE_TOKENS,
        response_schema={"anyOf": [*options, _option(_NO_TOOL, {})]},
    )


def _signature(tool: ToolSpec) -> str:
    return f"{tool.name}({', '.join(tool.parameters.get('properties', ()))})"


def _option(name: str, more: dict[str, Any]) -> dict[str, Any]:
    properties = {"tool": {"const": name}, **more}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _chosen_call(choice: ModelReply) -> ToolCall | None:
    try:
        chosen = msgspec.json.decode(choice.message.content, type=dict[str, Any])
    except msgspec.DecodeError:
        return None
    if "arguments" not in chosen:
        return None
    return ToolCall(new_id("call"), chosen["tool"], msgspec.json.encode(chosen["arguments"]).decode())


def _already_made(call: ToolCall, messages: list[Message]) -> bool:
    """Whether it was made since the user last spoke. A small model repeats itself rather than stop."""
    for message in reversed(messages):
        if message.role == "user":
            break
        if any((made.name, made.arguments) == (call.name, call.arguments) for made in message.tool_calls):
            return True
    return False


def _without_tool_roles(messages: list[Message]) -> list[Message]:
    """Fold each tool result into the user's message before it, since the chat template has no tools."""
    calls = {call.id: call for message in messages for call in message.tool_calls}
    plain: list[Message] = []
    for message in messages:
        if message.role == "tool":
            call = calls[message.tool_call_id or ""]
            fact = f"The tool {call.name} was called with {call.arguments} and returned: {message.content}"
            plain[-1] = Message(plain[-1].role, f"{plain[-1].content}\n\n{fact}")
        elif not message.tool_calls:
            plain.append(Message(message.role, message.content))
    return plain
