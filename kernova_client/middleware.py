"""Middleware: code around each model call and tool call of a run."""

from collections.abc import Awaitable, Callable
from typing import Any

from kernova_client.protocol.agent_runs import Purpose
from kernova_client.protocol.base import Value
from kernova_client.protocol.models import ProviderReply, ProviderRequest


class ModelCall(ProviderRequest, kw_only=True):
    """Its `model` is `provider/model`."""

    agent: str = ""
    purpose: Purpose = "answer"
    """`answer` for the agent's own calls. Kernova makes the others on the agent's behalf."""


class ToolRequest(Value, kw_only=True):
    name: str
    arguments: dict[str, Any]
    agent: str = ""


class Middleware:
    """Override either method. It may change the call, and await `call_next` once, several times, or never."""

    async def on_model_call(
        self, call: ModelCall, call_next: Callable[[ModelCall], Awaitable[ProviderReply]]
    ) -> ProviderReply | str:
        return await call_next(call)

    async def on_tool_call(
        self, call: ToolRequest, call_next: Callable[[ToolRequest], Awaitable[Any]]
    ) -> Any:
        """Wrap a tool call.

        `call_next` raises the tool's error. The model sees what this returns, or its `KernovaError`.
        """
        return await call_next(call)
