"""A model request, with the options of an ask and of its agent."""

from collections.abc import Sequence
from typing import Any

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.models import GenerationOptions, ModelChoice, ModelSettings, OfferedTool
from kernova_client.protocol.tools import Tool
from kernovad.kinds.ask import AskInput
from kernovad.models import ModelRequest


def generation_options(*sources: object) -> dict[str, Any]:
    """Each option, and each of the model settings, from the first of these requests and agents that sets it."""
    options = _first_set(GenerationOptions.__struct_fields__, sources)
    if options["model_settings"]:
        settings = [getattr(source, "model_settings", None) for source in sources]
        options["model_settings"] = ModelSettings(**_first_set(ModelSettings.__struct_fields__, settings))
    return options


def _first_set(names: Sequence[str], sources: Sequence[object]) -> dict[str, Any]:
    options: dict[str, Any] = dict.fromkeys(names)
    for source in reversed(sources):
        for name in options:
            if (value := getattr(source, name, None)) is not None:
                options[name] = value
    return options


def model_request(ask: AskInput, agent: Agent, model: str, tools: list[Tool]) -> ModelRequest:
    """The request, as yet without its messages."""
    choices = [choice for choice in (ask.model, agent.model) if isinstance(choice, ModelChoice)]
    return ModelRequest(
        model=model,
        messages=[],
        tools=[OfferedTool(tool.name, tool.description, tool.parameters) for tool in tools],
        instructions="\n\n".join(filter(None, [agent.instructions, ask.instructions])),
        fallbacks=next((each.fallbacks for each in choices if each.fallbacks is not None), None),
        max_retries=next((each.max_retries for each in choices if each.max_retries is not None), None),
        **generation_options(ask, agent),
    )
