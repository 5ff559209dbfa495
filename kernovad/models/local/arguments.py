"""The prompt with which a small model fills in a tool's arguments."""

import re
from typing import Any

import msgspec

from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import OfferedTool
from kernovad.models.local.choice import condensed_request, without_examples
from kernovad.models.local.llama import Llama
from kernovad.models.request import Completion, ModelRequest
from kernovad.store import dump

_OPENING = (
    Message("system", "Fill in the function's arguments from the request. Reply in JSON."),
    Message("user", "Function: flight_status(flight, date?)\nLook up a flight.\nRequest: Is BA117 on time?"),
    Message("assistant", '{"flight": "BA117"}'),
)
_MAX_TOKENS = 1024
_DESCRIPTION_CHARS = 400
_WORD = re.compile(r"[^\W\d_]{3,}|\d+")


async def write_arguments(llama: Llama, request: ModelRequest, tool: OfferedTool) -> Completion:
    """A completion whose text is the arguments."""
    asked = condensed_request(request.messages)
    written = await llama.complete(
        ModelRequest(
            model=request.model,
            messages=[*_OPENING, Message("user", f"{_described(tool)}\nRequest: {asked}")],
            temperature=0,
            max_tokens=_MAX_TOKENS,
            response_schema=tool.parameters,
        )
    )
    try:
        arguments = msgspec.json.decode(written.message.content, type=dict[str, Any])
    except msgspec.DecodeError:
        return written
    required, context = tool.parameters.get("required", ()), f"{request.instructions}\n{asked}".casefold()
    kept = {
        name: value
        for name, value in arguments.items()
        if name in required or _is_grounded(name, value, context)
    }
    written.message.content = dump(kept)
    return written


def _described(tool: OfferedTool) -> str:
    properties, required = tool.parameters.get("properties", {}), tool.parameters.get("required", ())
    names = ", ".join(name if name in required else f"{name}?" for name in properties)
    lines = [f"Function: {tool.name}({names})", without_examples(tool.description)[:_DESCRIPTION_CHARS]]
    for name, schema in properties.items():
        if isinstance(schema, dict) and schema.get("description"):
            lines.append(f"{name}: {without_examples(str(schema['description']))[:_DESCRIPTION_CHARS]}")
    return "\n".join(lines)


def _is_grounded(name: str, value: object, context: str) -> bool:
    """Whether an optional argument comes from the request. A small model invents a value for every one."""
    text = (name if isinstance(value, bool) else value if isinstance(value, str) else dump(value)).casefold()
    if isinstance(value, str) and text and re.search(rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])", context):
        return True
    words = _WORD.findall(text)
    return bool(words) and 2 * len(set(words) & set(_WORD.findall(context))) >= len(set(words))
