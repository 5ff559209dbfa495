"""A model request, with the settings of an ask and of its agent."""

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import ModelChoice
from kernova_client.protocol.tools import Tool
from kernovad.kinds.ask import AskInput
from kernovad.models import ModelRequest, ToolSpec


def model_request(
    ask: AskInput, agent: Agent, model: str, messages: list[Message], tools: list[Tool]
) -> ModelRequest:
    choices = [wish for wish in (ask.model, agent.model) if isinstance(wish, ModelChoice)]
    return ModelRequest(
        model=model,
        messages=messages,
        tools=[ToolSpec(tool.name, tool.description, tool.parameters) for tool in tools],
        temperature=agent.temperature if ask.temperature is None else ask.temperature,
        max_tokens=ask.max_tokens or agent.max_tokens,
        thinking_level=ask.thinking_level,
        instructions=agent.instructions,
        fallbacks=next((each.fallbacks for each in choices if each.fallbacks is not None), None),
        max_retries=next((each.max_retries for each in choices if each.max_retries is not None), None),
    )
