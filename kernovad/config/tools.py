"""Settings for tools and approvals."""

import re
from typing import Annotated, Literal

from kernova_client.built_ins import AGENT_TOOLS, DEFAULT_BUILT_IN_TOOLS, UNSAFE_BUILT_IN_TOOLS
from kernovad.config.section import Positive, Secret, Section, about

BUILT_IN_TOOLS = DEFAULT_BUILT_IN_TOOLS + UNSAFE_BUILT_IN_TOOLS + AGENT_TOOLS


class ToolPolicySettings(Section, frozen=True):
    allow: Annotated[list[str] | None, about("Patterns of the only tools that agents may call.")] = None
    deny: Annotated[list[str], about("Patterns of tools that no agent may call. Deny wins.")] = []


class ApprovalSettings(Section, frozen=True):
    required: Annotated[list[str], about("Patterns of further tools whose every call needs approval.")] = []
    deliver_to: Annotated[
        str | None, about("An address, such as `slack:#ops`, that is told of each approval.")
    ] = None
    timeout_ms: Annotated[Positive, about("How long an approval stays pending before it expires.")] = (
        86_400_000
    )


class HttpFetchSettings(Section, frozen=True):
    allow_private_network: Annotated[
        bool, about("Let `http-fetch` reach loopback, private and link-local addresses.")
    ] = False
    allow_hosts: Annotated[
        list[str],
        about("Hosts, such as `*.example.com` or `localhost:8080`, to which any request may go unasked."),
    ] = []
    max_response_bytes: Annotated[Positive, about("How much of a response is read.")] = 5 * 2**20
    timeout_ms: Annotated[Positive, about("The time limit of a fetch, with its redirects.")] = 30_000

    def __post_init__(self) -> None:
        for given, pattern in zip(self.allow_hosts, self.host_patterns, strict=True):
            if not re.fullmatch(r"[a-z0-9*._:-]+", pattern):
                raise ValueError(
                    f"`{given}` in `allow_hosts` is not a host. Write it as api.example.com, with no path"
                )

    @property
    def host_patterns(self) -> list[str]:
        """`allow_hosts` as hosts are sent: with no scheme or brackets, in lower case and in ASCII."""
        hosts = (re.sub(r"^https?://|[./]+$|[][]", "", each.strip().lower()) for each in self.allow_hosts)
        return [host if host.isascii() else host.encode("idna").decode() for host in hosts]


class BuiltInToolSettings(Section, frozen=True):
    enabled: Annotated[
        list[str] | None, about("The built-in tools that are on. By default, `DEFAULT_BUILT_IN_TOOLS`.")
    ] = None
    disabled: Annotated[list[str], about("Built-in tools that are off, whatever else is set.")] = []
    allow_shell: Annotated[
        bool, about("Enable `shell-exec`, and let it and `code-eval` run without approval.")
    ] = False
    sandbox: Annotated[
        Literal["bubblewrap", "none"], about("With `none`, shell and code run with all the daemon's rights.")
    ] = "bubblewrap"
    sandbox_dir: Annotated[
        str, about("The folder in which tools work. A relative path starts at the data folder.")
    ] = "workspace"
    sandbox_mounts: Annotated[list[str], about("Further folders that shell and code may read.")] = []
    sandbox_network: Annotated[bool, about("Give shell and code the machine's network.")] = False
    shell_timeout_ms: Annotated[Positive, about("The time limit of a command, of code and of a query.")] = (
        30_000
    )
    background_timeout_ms: Annotated[Positive, about("The time limit of a command in the background.")] = (
        3_600_000
    )
    shell_memory_bytes: Annotated[Positive, about("The most memory for each process of a command.")] = 2**30
    shell_output_bytes: Annotated[Positive, about("A command that prints more is stopped.")] = 2**20
    shell_env: Annotated[
        dict[str, Secret], about("Variables for shell and code, which see none of the daemon's.")
    ] = {}
    http_fetch: HttpFetchSettings = HttpFetchSettings()
    image_model: Annotated[str | None, about("The model of `image-describe`. By default, the agent's.")] = (
        None
    )
    web_search_provider: Annotated[
        str | None, about("The URL of a SearXNG server, for `web-search`. In Python, also a function.")
    ] = None

    def __post_init__(self) -> None:
        for name in (*(self.enabled or ()), *self.disabled):
            if name not in BUILT_IN_TOOLS:
                raise ValueError(f"`{name}` is not a built-in tool. They are {', '.join(BUILT_IN_TOOLS)}")
        _check_url(self.web_search_provider, "web_search_provider")

    def is_on(self, tool: str) -> bool:
        listed = tool in (DEFAULT_BUILT_IN_TOOLS if self.enabled is None else self.enabled)
        return (listed or (self.allow_shell and tool == "shell-exec")) and tool not in self.disabled


class McpServerSettings(Section, frozen=True):
    command: Annotated[str | None, about("The program of a server that speaks on standard input.")] = None
    args: Annotated[list[str], about("Its arguments.")] = []
    env: Annotated[dict[str, Secret], about("Its variables, beside `PATH`, `HOME` and a few like them.")] = {}
    cwd: Annotated[str, about("Its working folder. A relative path starts at the data folder.")] = "."
    url: Annotated[str | None, about("The address of a streamable HTTP server.")] = None
    headers: Annotated[dict[str, Secret], about("Sent with each request to `url`.")] = {}
    trusted: Annotated[bool, about("Let its tools that write run without approval.")] = False
    start_timeout_ms: Annotated[Positive, about("How long the server may take to list its tools.")] = 30_000
    timeout_ms: Annotated[
        Positive | None, about("The time limit of a call. By default, `limits.tool_timeout_ms`.")
    ] = None

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("An MCP server needs either `command` or `url`")
        _check_url(self.url, "url")


class McpSettings(Section, frozen=True):
    servers: dict[str, McpServerSettings] = {}


def _check_url(url: str | None, key: str) -> None:
    if url and not url.startswith(("http://", "https://")):
        raise ValueError(f"`{key}` must start with http:// or https://")
