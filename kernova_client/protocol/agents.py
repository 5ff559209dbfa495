"""Agents."""

from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.base import (
    Defined,
    Defining,
    Done,
    Input,
    Listing,
    Method,
    Name,
    Page,
    Remove,
    Value,
)
from kernova_client.protocol.models import ModelRef, ModelSettings, ThinkingLevel

Temperature = Annotated[float, Meta(ge=0, le=2)]
MaxTokens = Annotated[int, Meta(ge=1, le=10**9)]


class ToolPolicy(Input, kw_only=True):
    """Patterns of tool names. Deny wins; with no `allow`, whatever is not denied is allowed."""

    allow: list[str] | None = None
    deny: list[str] = []


class Reflection(Input, kw_only=True):
    """What is left out comes from the setting `reflection`."""

    enabled: bool = True
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None
    max_attempts: Annotated[int, Meta(ge=1, le=1000)] | None = None


class DefineAgent(Defining, kw_only=True):
    name: Name
    instructions: str = ""
    description: str = ""
    capabilities: list[str] = []
    tools: list[Name] | None = None
    tool_policy: ToolPolicy | None = None
    model: ModelRef | None = None
    temperature: Temperature | None = None
    max_tokens: MaxTokens | None = None
    thinking_level: ThinkingLevel | None = None
    model_settings: ModelSettings | None = None
    reflection: Reflection | None = None
    team: list[Name] = []
    """Agents of the same app, to which it may delegate."""
    output: dict[str, Any] | None = None
    """A JSON Schema for its answers."""
    custom: bool = False
    """Its runs go to an `agent` handler, which this connection serves, in place of the agent loop."""
    middleware: bool = False
    """Its model and tool calls go through the `middleware` handler `agent#<name>`, which this connection serves."""


class Agent(Value, kw_only=True):
    name: str
    app: str
    instructions: str = ""
    description: str = ""
    capabilities: list[str] = []
    tools: list[str] | None = None
    """None means the enabled built-ins and its app's tools."""
    tool_policy: ToolPolicy | None = None
    model: ModelRef | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    thinking_level: ThinkingLevel | None = None
    model_settings: ModelSettings | None = None
    reflection: Reflection | None = None
    team: list[str] = []
    output: dict[str, Any] | None = None
    custom: bool = False
    middleware: bool = False


DEFINE = Method("agent.define", DefineAgent, Defined, "admin", "Store an agent.")
LIST = Method("agent.list", Listing, Page[Agent], "admin", "List agents.")
REMOVE = Method("agent.remove", Remove, Done, "admin", "Remove an agent. Its unfinished runs carry on.")
