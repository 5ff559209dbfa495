"""What a chat page asks the chat's model about the chat, such as a title, an emoji or a merge of answers.

Each such request quotes the conversation. An agent that took it for a goal could do again what it quotes, or
remember it. So the agent's model answers it alone, without the agent's tools, instructions, thread or memory.
"""

import re
from typing import NamedTuple

from msgspec import structs

from kernova_client.protocol.agents import Agent, Reflection
from kernova_client.protocol.intents import Ask
from kernova_client.protocol.messages import Message
from kernovad.agents.router import route
from kernovad.definitions import pin
from kernovad.engine import RunOptions, start
from kernovad.kinds.ask import COMPLETION, AskInput
from kernovad.store import Tx

_TEMPLATES = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        # A question about a file begins alike, but ends with the file and the question.
        r"### Task:(?=.*<chat_history>).*(</chat_history>|#### Output:)\s*\Z",
        r"Your task is to reflect the speaker's likely facial expression.*\nMessage: ```",
        r"You have been provided with a set of responses from various models.*\nResponses from models:",
    )
]
_TOOL_LIST = re.compile(r"^Available Tools: \[.*", re.DOTALL | re.MULTILINE)


class ChatTask(NamedTuple):
    instructions: str = ""


def chat_task_of(history: list[Message], prompt: str) -> ChatTask | None:
    """Open WebUI marks these requests in no way, so they are known by the fixed parts of its templates.

    A system prompt that is set for the model there comes with every request, these too, and is left out.
    """
    if any(each.role != "system" for each in history):
        return None
    if prompt.startswith(("Query: ", "History:\n")):
        tools = _TOOL_LIST.search("\n".join(each.content for each in history))
        return ChatTask(tools[0]) if tools else None
    return ChatTask() if any(each.match(prompt) for each in _TEMPLATES) else None


def start_chat_task(tx: Tx, task: ChatTask, ask: Ask, options: RunOptions, *, submitted: bool) -> str:
    agent = route(
        tx,
        goal=ask.goal,
        name=ask.agent,
        app=options.app,
        only_there=ask.app is not None,
        owner=options.owner,
        thread_id=None,
    )
    bare = Agent(
        name=agent.name,
        app=agent.app,
        instructions=task.instructions,
        tools=[],
        model=agent.model,
        reflection=Reflection(enabled=False),
    )
    input = AskInput(
        goal=ask.goal,
        agent=agent.name,
        definition=pin(tx, bare),
        max_tokens=ask.max_tokens,
        allow_partial=ask.allow_partial,
        submitted=submitted,
    )
    return start(tx, COMPLETION, input, structs.replace(options, name=agent.name, app=agent.app))
