"""The Python client for Kernova. It needs only asyncio and msgspec."""

import warnings
from typing import Any

from kernova_client._app.asking import AskOptions as AskOptions
from kernova_client._app.asking import RunHandle as RunHandle
from kernova_client._app.subscribing import Subscription as Subscription
from kernova_client.app import Kernova as Kernova
from kernova_client.config import KernovaConfig as KernovaConfig
from kernova_client.context import Context as Context
from kernova_client.definitions import AgentDefinition as AgentDefinition
from kernova_client.definitions import ToolDefinition as ToolDefinition
from kernova_client.definitions import agent as agent
from kernova_client.definitions import tool as tool
from kernova_client.errors import *  # noqa: F403
from kernova_client.protocol.agents import ToolPolicy as ToolPolicy
from kernova_client.protocol.approvals import Approval as Approval
from kernova_client.protocol.events import Event
from kernova_client.protocol.intents import AskResult as AskResult
from kernova_client.protocol.intents import Intent as Intent
from kernova_client.protocol.messages import Message as Message
from kernova_client.protocol.runs import Run as Run
from kernova_client.protocol.runs import Usage as Usage
from kernova_client.thread import ThreadHandle as ThreadHandle

KernovaEvent = Event

_DEPRECATED = {"Nexus": "Kernova", "NexusConfig": "KernovaConfig", "NexusEvent": "KernovaEvent"}


def __getattr__(name: str) -> Any:
    if name not in _DEPRECATED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    warnings.warn(f"{name} is deprecated. Use {_DEPRECATED[name]}.", DeprecationWarning, stacklevel=2)
    return globals()[_DEPRECATED[name]]
