"""The prompt with which a small model picks a tool.

Everything before the request is the same from one ask to the next, so llama.cpp reads it once. The wording
was tuned with tests/benchmarks/tool_choice: run that after any change.
"""

import json
import re

from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import OfferedTool
from kernovad.models.local.llama import Llama
from kernovad.models.request import ModelRequest

_LABEL = "Function: "
_NO_TOOL = "general"
_NO_TOOL_MEANS = "Common knowledge, explanations, writing or chat. No current data."
# Examples need tools to point at, and an agent's own cannot be known in advance.
_SAMPLE_TOOLS = {"flight_status": "Look up a flight.", "bank_balance": "Get the balance of an account."}
_EXAMPLES = (
    ("When did Rome fall?", _NO_TOOL),
    ("Is my flight on time?", "flight_status"),
    ("Write a limerick.", _NO_TOOL),
    ("How much money do I have left?", "bank_balance"),
    ("Why do cats purr?", _NO_TOOL),
    ("Good morning!", _NO_TOOL),
    ("Has the plane from Paris landed yet?", "flight_status"),
)
# Left alone, the model is too slow to reach for its first tool.
_NO_TOOL_BIAS = -1.8

_DESCRIPTION_CHARS = 120
_INSTRUCTION_CHARS = 400
_EARLIER_CHARS = 200
_RESULT_CHARS = 400
_NAME_TOKENS = 256
_MAX_TRIES = 2
_ASIDE = re.compile(r"[,(]? ?\(?\b(such as|for example|e\.g\.).*?(?=\.\s|\.?$)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s(?![a-z])")


async def choose_tool(llama: Llama, request: ModelRequest) -> OfferedTool | None:
    """The tool that the request needs next, if any."""
    tools = {tool.name: tool for tool in request.tools}
    made = calls_made(request.messages)
    names = dict.fromkeys([*tools, *_SAMPLE_TOOLS, _NO_TOOL])
    grammar = f'root ::= "{_LABEL}" ({" | ".join(json.dumps(name, ensure_ascii=False) for name in names)})'
    question = ModelRequest(
        model=request.model, messages=_dialogue(request), temperature=0, max_tokens=_NAME_TOKENS
    )
    bias = [] if made else [[f" {_NO_TOOL}", _NO_TOOL_BIAS]]
    reply = await llama.complete(question, grammar=grammar, logit_bias=bias)
    chosen = reply.message.content.removeprefix(_LABEL)

    # A small model repeats itself rather than stop, so a tool gets one success, or two tries.
    results = [result for name, _, result in made if name == chosen]
    if len(results) >= _MAX_TRIES or not all(result.startswith("Error") for result in results):
        return None
    return tools.get(chosen)


def latest_turn(messages: list[Message]) -> list[Message]:
    """The user's last message, and all that followed it."""
    return messages[max((at for at, message in enumerate(messages) if message.role == "user"), default=0) :]


def calls_made(messages: list[Message]) -> list[tuple[str, str, str]]:
    """The name, arguments and result of each call since the user last spoke."""
    turn = latest_turn(messages)
    results = {message.tool_call_id: message.content for message in turn}
    return [(call.name, call.arguments, results.get(call.id, "")) for m in turn for call in m.tool_calls]


def without_examples(description: str) -> str:
    """A small model copies a description's example instead of reading the request."""
    return _ASIDE.sub("", " ".join(description.split()))


def _dialogue(request: ModelRequest) -> list[Message]:
    menu = _SAMPLE_TOOLS | {tool.name: _first_sentence(tool.description) for tool in request.tools}
    menu.setdefault(_NO_TOOL, _NO_TOOL_MEANS)
    lines = [
        request.instructions[:_INSTRUCTION_CHARS],
        "You can call these functions:",
        *(f"- {name}: {description}" for name, description in menu.items()),
        "Name the function that best handles each request.",
    ]
    messages = [Message("system", "\n".join(lines).lstrip())]
    for example, name in _EXAMPLES:
        messages += [Message("user", example), Message("assistant", _LABEL + name)]
    return [*messages, Message("user", condensed_request(request.messages))]


def condensed_request(messages: list[Message]) -> str:
    """The request, with as little as will do of what came before and after it."""
    turn = latest_turn(messages)
    before = messages[: len(messages) - len(turn)]
    said = [message.content for message in before if message.role == "user"]
    earlier = [text for text in said if not text.startswith("<context>")][-1:]
    lines = [f"(Earlier: {text[:_EARLIER_CHARS]})" for text in earlier]
    lines.append(turn[0].content)
    lines += [f"(Done: {name} returned {result[:_RESULT_CHARS]})" for name, _, result in calls_made(turn)]
    return "\n".join(lines)


def _first_sentence(text: str) -> str:
    return _SENTENCE_END.split(without_examples(text), 1)[0][:_DESCRIPTION_CHARS]
