"""The options of `Kernova.create`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from kernova_client.built_ins import BuiltInToolConfig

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
    models: Table
    providers: Table | Sequence[Any]
    budgets: Table
    rate_limits: Table
    memory: Table
    rag: Table
    gateway: Table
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
