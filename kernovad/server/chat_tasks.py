"""What a chat page asks the chat's model about the chat: a title, tags, follow-ups, queries, completions.

Each such request quotes the conversation. An agent that took it for a goal could do again what it quotes, or
remember it. So the agent's model answers it alone, with no tools, instructions, thread or memory.
"""

from msgspec import structs

from kernova_client.protocol.agents import Agent, Reflection
from kernova_client.protocol.intents import Ask
from kernova_client.protocol.messages import Message
from kernovad.agents.router import route
from kernovad.definitions import pin
from kernovad.engine import RunOptions, start
from kernovad.kinds.ask import COMPLETION, AskInput
from kernovad.store import Tx

_ENDINGS = ("</chat_history>", "#### Output:")


def is_chat_task(history: list[Message], prompt: str) -> bool:
    """Open WebUI marks these requests in no way, so they are known by the frame that its templates share.

    Its template for a question about a file begins alike, but ends with the file and the question.
    A system prompt that is set for the model there comes with every request, these too.
    """
    is_framed = prompt.startswith("### Task:") and prompt.rstrip().endswith(_ENDINGS)
    return is_framed and "<chat_history>" in prompt and all(each.role == "system" for each in history)


def start_chat_task(tx: Tx, ask: Ask, options: RunOptions) -> str:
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
        name=agent.name, app=agent.app, tools=[], model=agent.model, reflection=Reflection(enabled=False)
    )
    input = AskInput(
        goal=ask.goal,
        agent=agent.name,
        definition=pin(tx, bare),
        max_tokens=ask.max_tokens,
        allow_partial=ask.allow_partial,
    )
    return start(tx, COMPLETION, input, structs.replace(options, name=agent.name, app=agent.app))
