"""The names and settings of the tools that come with the daemon."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

DEFAULT_BUILT_IN_TOOLS = [
    "http-fetch",
    "date-time",
    "json-parse",
    "math-eval",
    "regex-match",
    "image-describe",
    "web-search",
]
"""On unless `enabled` is given. `web-search` also needs a provider."""

UNSAFE_BUILT_IN_TOOLS = [
    "shell-exec",
    "code-eval",
    "file-read",
    "file-write",
    "file-edit",
    "file-search",
    "database-query",
]
"""Off unless listed in `enabled`."""

AGENT_TOOLS = [
    "create_task",
    "create_tool",
    "discover_tools",
    "discover_skills",
    "read_skill",
    "journal",
    "notify",
    "schedule",
    "remember",
    "recall",
    "forget",
    "search_documents",
    "search_threads",
]
"""An agent's own tools. Off unless listed in `enabled`, as they are by `kernovad init`."""

WebSearchProvider = Callable[[str], Any]
"""Takes a query and returns any JSON value, such as a list of `{title, url, snippet}`. It may be async."""


class HttpFetchConfig(TypedDict, total=False):
    allow_private_network: bool
    allow_hosts: Sequence[str]
    max_response_bytes: int
    timeout_ms: int


class BuiltInToolConfig(TypedDict, total=False):
    """The `built_in_tools` setting."""

    enabled: Sequence[str]
    disabled: Sequence[str]
    allow_shell: bool
    sandbox: Literal["bubblewrap", "none"]
    sandbox_dir: str | os.PathLike[str]
    sandbox_mounts: Sequence[str | os.PathLike[str]]
    sandbox_network: bool
    shell_timeout_ms: int
    background_timeout_ms: int
    shell_memory_bytes: int
    shell_output_bytes: int
    shell_env: Mapping[str, str]
    http_fetch: HttpFetchConfig
    image_model: str
    web_search_provider: str | WebSearchProvider
