"""Tool use for models too small to do it natively.

Such a model first names a tool, or none, in a reply that a grammar constrains. It then writes either that
tool's arguments, constrained by their schema, or its answer, from a prompt that mentions no tools.
"""

from msgspec import structs

from kernova_client.protocol.base import new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernovad.models.local.arguments import write_arguments
from kernovad.models.local.choice import calls_made, choose_tool
from kernovad.models.local.llama import Llama
from kernovad.models.request import Completion, ModelRequest, OnText

# With room for a model that thinks first.
_ANSWER_TOKENS = 2048
_TEMPERATURE = 0.2


async def complete_locally(llama: Llama, request: ModelRequest, on_text: OnText | None) -> Completion:
    may_call = request.tools and not (request.model_settings and request.model_settings.tool_choice == "none")
    if may_call and (tool := await choose_tool(llama, request)):
        written = await write_arguments(llama, request, tool)
        call = ToolCall(new_id("call"), tool.name, written.message.content)
        if not any((call.name, call.arguments) == made[:2] for made in calls_made(request.messages)):
            return Completion(Message("assistant", "", [call]), written.finish_reason, llama.tokens)

    dialogue = _plain_dialogue(request.messages)
    if request.tools and dialogue[-1].role == "user":
        dialogue[-1].content += f"\n\n{_note_of_calls(request.messages)}"
    plain = structs.replace(
        request,
        messages=dialogue,
        tools=[],
        temperature=_TEMPERATURE if request.temperature is None else request.temperature,
        max_tokens=request.max_tokens or _ANSWER_TOKENS,
    )
    answer = await llama.complete(plain, on_text)
    return structs.replace(answer, tokens=llama.tokens)


def _note_of_calls(messages: list[Message]) -> str:
    """Without this, a small model reports whatever action its instructions ask for as done."""
    if names := dict.fromkeys(name for name, _, _ in calls_made(messages)):
        return f"(The only tools that were called: {', '.join(names)}. Claim no other action.)"
    return "(No tool was called, so claim no action.)"


def _plain_dialogue(messages: list[Message]) -> list[Message]:
    """What any chat template takes: no tools, one system message, and turns that alternate.

    A tool's result joins the user's message before it; a later system message, the user's message after it.
    """
    calls = {call.id: call for message in messages for call in message.tool_calls}
    plain: list[Message] = []
    for message in messages:
        if message.tool_calls:
            continue
        role, text = message.role, message.content
        if role == "tool":
            call = calls[message.tool_call_id or ""]
            role, text = "user", f"The tool {call.name} was called with {call.arguments} and returned: {text}"
        elif role == "system" and plain and plain[-1].role != "system":
            role = "user"
        if plain and plain[-1].role == role:
            plain[-1].content += f"\n\n{text}"
        else:
            plain.append(Message(role, text))
    return plain
