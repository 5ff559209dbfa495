"""Every key of `kernova.toml`."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta

from kernovad.config.agents import PlanningSettings, ReflectionSettings
from kernovad.config.channels import ChannelSettings
from kernovad.config.memory import MemorySettings, RagSettings
from kernovad.config.models import BudgetSettings, ModelSettings, ProviderSettings, RateLimitSettings
from kernovad.config.replication import ReplicationSettings
from kernovad.config.section import Natural, Positive, Secret, Section, about
from kernovad.config.tools import ApprovalSettings, BuiltInToolSettings, McpSettings, ToolPolicySettings


class GatewaySettings(Section, frozen=True):
    port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        about(
            "Opens the gateway at the start; 0 picks a free port. Unset, 4555 opens when a channel needs it."
        ),
    ] = None
    host: Annotated[str, Meta(min_length=1), about("The address that the gateway listens on.")] = "127.0.0.1"
    origins: Annotated[
        list[Annotated[str, Meta(pattern=r"^(\*|[A-Za-z][\w+.-]*://[^/\s]+/?)$")]],
        about("Origins that browsers may call from, such as `http://localhost:5173`, or `*` for any."),
    ] = []
    public_url: Annotated[
        Annotated[str, Meta(pattern=r"^https?://\S+$")] | None,
        about("Where the outside world reaches the gateway, if through a proxy or a tunnel."),
    ] = None
    tls_cert: Annotated[str | None, about("A PEM certificate chain, absolute or in the data folder.")] = None
    tls_key: Annotated[str | None, about("Its private key, unless the certificate's file holds it.")] = None
    keep_alive_ms: Annotated[
        Positive, about("How long a connection may be silent before it is pinged. No answer closes it.")
    ] = 30_000
    notifications_to: Annotated[
        str | None,
        about("An address, such as `slack:#ops`, for each `notification` that belongs to no chat."),
    ] = None


class TelemetrySettings(Section, frozen=True):
    otlp_endpoint: Annotated[
        Annotated[str, Meta(pattern=r"^https?://[^\s/@]+(/\S*)?$")] | None,
        about("An OTLP/HTTP collector to send spans to. Default: `OTEL_EXPORTER_OTLP_ENDPOINT`, or none."),
    ] = None
    otlp_headers: Annotated[dict[str, Secret], about("Headers for the collector, such as its key.")] = {}
    record_content: Annotated[
        bool, about("Whether spans hold goals, replies, tool results and the text of errors.")
    ] = False


class EngineSettings(Section, frozen=True):
    max_concurrent_runs: Annotated[Positive, about("Runs with a caller that execute at once.")] = 1024
    max_background_runs: Annotated[Positive, about("Unattended agent runs that execute at once.")] = 16
    client_grace_ms: Annotated[
        Natural, about("How long a client may be away before its open calls have an unknown outcome.")
    ] = 30_000
    shutdown_timeout_ms: Annotated[Natural, about("How long running work may take to finish at a stop.")] = (
        5000
    )
    heartbeat_interval_ms: Annotated[
        Positive, about("The time between `daemon.heartbeat` events, unless a client asks for another.")
    ] = 30_000
    task_backoff_ms: Annotated[
        Natural, about("The wait before a task's first retry. It doubles for each.")
    ] = 1000
    task_max_backoff_ms: Annotated[Natural, about("The longest wait before a task's retry.")] = 600_000
    backend: Annotated[
        Literal["sqlite", "temporal"],
        about("`temporal` lets other machines call models, embed and read. The keys below concern it alone."),
    ] = "sqlite"
    address: Annotated[str, about("The Temporal server, as host:port.")] = "127.0.0.1:7233"
    namespace: Annotated[str, about("A namespace that exists on that server.")] = "default"
    api_key: Annotated[Secret | None, about("Temporal's API key.")] = None
    tls: Annotated[bool | None, about("By default, on if an API key or any of the three files is set.")] = (
        None
    )
    tls_ca: Annotated[
        str | None, about("A private authority's PEM certificate, absolute or in the data folder.")
    ] = None
    tls_cert: Annotated[str | None, about("The PEM certificate to show the server, for mutual TLS.")] = None
    tls_key: Annotated[str | None, about("Its private key.")] = None
    model_slots: Annotated[
        Natural, about("Model calls that this daemon or worker makes at once. 0 leaves them all to workers.")
    ] = 64


_MONTH_MS = 30 * 86_400_000


class RetentionSettings(Section, frozen=True):
    runs_ms: Annotated[
        Natural, about("How long a tree of runs is kept after the last of them ends. 0 is for ever.")
    ] = _MONTH_MS
    events_ms: Annotated[Natural, about("How long an event is kept. 0 is for ever.")] = _MONTH_MS
    keys_ms: Annotated[
        Natural, about("How long the `key` of a call that starts no run is remembered. 0 is for ever.")
    ] = _MONTH_MS


MAX_VALUES = 1_000_000


class LimitSettings(Section, frozen=True):
    message_bytes: Annotated[Positive, about("The largest RPC message.")] = 32 * 2**20
    nesting: Annotated[Positive, about("The deepest nesting in an RPC message.")] = 128
    values: Annotated[
        Positive, about("Array items and object members in one message, or escapes in one form.")
    ] = MAX_VALUES
    batch: Annotated[Positive, about("Calls in one batch.")] = 1000
    webhook_bytes: Annotated[Positive, about("The largest webhook body.")] = 25 * 2**20
    model_calls: Annotated[Positive, about("Model calls in one run.")] = 25
    tool_result_chars: Annotated[Positive, about("How much of a tool's result the model is shown.")] = 50_000
    tools_shown: Annotated[
        int,
        Meta(ge=4, le=128),
        about("The most tools in a request. `discover_tools` finds an agent's others."),
    ] = 40
    tool_timeout_ms: Annotated[Positive, about("The time limit of a tool that sets none.")] = 600_000


class Settings(Section, frozen=True):
    env: Annotated[
        Literal["development", "staging", "production"],
        about("In `production`, no model is downloaded unless it has been named."),
    ] = "development"
    debug: Annotated[bool, about("Log at debug level.")] = False
    thread_history: Annotated[bool, about("Whether asks on a thread see and add to its history.")] = True
    timezone: Annotated[
        str | None,
        about("The IANA zone for prompts and schedules, where an owner has none. Default: the machine's."),
    ] = None
    project: Annotated[
        str | None, about("A project folder to serve: absolute, or relative to the data folder.")
    ] = None
    models: ModelSettings = ModelSettings()
    providers: dict[str, ProviderSettings] = {}
    budgets: BudgetSettings = BudgetSettings()
    rate_limits: RateLimitSettings = RateLimitSettings()
    memory: MemorySettings = MemorySettings()
    rag: RagSettings = RagSettings()
    planning: PlanningSettings = PlanningSettings()
    reflection: ReflectionSettings = ReflectionSettings()
    gateway: GatewaySettings = GatewaySettings()
    channels: dict[str, ChannelSettings] = {}
    transcription_model: Annotated[
        str | None,
        about(
            "Transcribes voice messages: `provider/model`, or `none`. Default: Whisper, for an agent on OpenAI or Groq."
        ),
    ] = None
    mcp: McpSettings = McpSettings()
    built_in_tools: BuiltInToolSettings = BuiltInToolSettings()
    tool_policy: ToolPolicySettings = ToolPolicySettings()
    approvals: ApprovalSettings = ApprovalSettings()
    telemetry: TelemetrySettings = TelemetrySettings()
    engine: EngineSettings = EngineSettings()
    replication: ReplicationSettings = ReplicationSettings()
    retention: RetentionSettings = RetentionSettings()
    limits: LimitSettings = LimitSettings()

    def __post_init__(self) -> None:
        if self.timezone is not None and not is_timezone(self.timezone):
            raise ValueError(f"`timezone` must be an IANA name such as `Europe/Paris`, not `{self.timezone}`")


def is_timezone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True
