"""The keywords that the methods of `Kernova` take."""

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Generic, Literal, TypedDict

from kernova_client._attachments import Files
from kernova_client._output import OutputOf
from kernova_client.built_ins import BuiltInToolConfig
from kernova_client.middleware import Middleware
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.base import Priority, UserType
from kernova_client.protocol.memory import LayerName
from kernova_client.protocol.models import ModelSettings, ThinkingLevel
from kernova_client.protocol.requests import IntentType
from kernova_client.providers import Model


class RequestOptions(TypedDict, Generic[UserType], total=False):
    """The options of an agent's run, however it is started. A channel takes these too."""

    agent: str | None
    app: str | None
    priority: Priority
    instructions: str | None
    model: Model | None
    temperature: float | None
    max_tokens: int | None
    thinking_level: ThinkingLevel | None
    model_settings: ModelSettings | Mapping[str, Any] | None
    allow_partial: bool | None
    output: OutputOf[UserType]
    metadata: Mapping[str, Any] | None
    timeout_ms: int | None
    dry_run: bool


class TurnOptions(RequestOptions[UserType], Generic[UserType], total=False):
    """What a thread's `ask` and `send` take."""

    type: IntentType
    attachments: Files | None
    middleware: Sequence[Middleware] | None
    on_event: Callable[[AgentEvent], object] | None
    signal: asyncio.Event | None
    max_output_tokens: int | None
    run_id: str | None
    key: str | None


class AskOptions(TurnOptions[UserType], Generic[UserType], total=False):
    """What `ask`, `submit`, `stream` and `run` take."""

    owner: str | None
    thread_id: str | None


class CompleteOptions(TypedDict, Generic[UserType], total=False):
    system: str | None
    model: Model | None
    temperature: float | None
    max_tokens: int | None
    output: OutputOf[UserType]
    key: str | None


class StartOptions(TypedDict, total=False):
    owner: str | None
    app: str | None
    priority: Priority
    timeout_ms: int | None
    run_id: str | None
    key: str | None


class PlanOptions(StartOptions, total=False):
    max_steps: int | None
    agent: str | None
    model: Model | None


class SendOptions(TypedDict, total=False):
    subject: str | None
    attachments: Files | None
    wait_ms: int
    owner: str | None
    key: str | None


class RememberOptions(TypedDict, total=False):
    tier: LayerName | None
    importance: float | None
    source: str | None
    owner: str | None
    shared: bool
    thread_id: str | None
    metadata: dict[str, Any]
    created_at: datetime | str | None
    ttl_ms: int | None
    replaces: str | None
    pinned: bool | None
    key: str | None


class RecallOptions(TypedDict, total=False):
    tier: LayerName | None
    owner: str | None
    min_similarity: float | None


Table = Mapping[str, Any]


class KernovaConfig(TypedDict, total=False):
    """Which daemon to use, and the settings that it must have, by their keys in `kernova.toml`."""

    name: str | None
    url: str | None
    token: str | None
    data_dir: str | os.PathLike[str] | None
    ephemeral: bool
    reconnect_timeout_ms: int

    env: Literal["development", "staging", "production"]
    debug: bool
    thread_history: bool
    timezone: str | None
    project: str | os.PathLike[str] | None
    transcription_model: str | None
    models: Table
    providers: Table | Sequence[Any]
    budgets: Table
    rate_limits: Table
    memory: Table
    rag: Table
    gateway: Table
    channels: Table
    replication: Table
    mcp: Table
    built_in_tools: BuiltInToolConfig
    retention: Table
    planning: Table
    reflection: Table
    telemetry: Table
    tool_policy: Table
    approvals: Table
    engine: Table
    limits: Table
