"""The Python client for Kernova. It needs only asyncio and msgspec."""

from kernova_client._runtime.subscriptions import Subscription
from kernova_client.adapters import (
    ChannelAdapter,
    EmailChannelAdapter,
    SlackAdapter,
    SmsAdapter,
    TeamsAdapter,
    TelegramAdapter,
    WebhookChannelAdapter,
    WebSocketChannelAdapter,
)
from kernova_client.agent_events import format_event
from kernova_client.app import Kernova
from kernova_client.automation import (
    DaemonConfig,
    EnqueueOptions,
    ScheduleOptions,
    TaskOptions,
    TriggerActionDef,
    TriggerDefinition,
    WatchOptions,
    define_trigger,
)
from kernova_client.built_ins import (
    AGENT_TOOLS,
    DEFAULT_BUILT_IN_TOOLS,
    UNSAFE_BUILT_IN_TOOLS,
    BuiltInToolConfig,
    WebSearchProvider,
)
from kernova_client.channels import ChannelDefinition, InboundMessage, define_channel
from kernova_client.context import Context
from kernova_client.custom_agents import Await, Complete, Interrupt, KernelDefinition, Spawn, define_kernel
from kernova_client.definitions import AgentDefinition, ToolDefinition, agent, tool
from kernova_client.errors import (
    AlreadyRunning,
    Ambiguous,
    ChainLimit,
    ConfigError,
    Conflict,
    CrashLoop,
    CursorExpired,
    DaemonUnavailable,
    EngineUnavailable,
    Forbidden,
    HandlerFailed,
    InternalError,
    InvalidParams,
    InvalidRequest,
    KernovaError,
    LimitExceeded,
    MethodNotFound,
    ModelAuthError,
    ModelCallLimit,
    ModelError,
    ModelNotConfigured,
    ModelUnavailable,
    NotFound,
    OutcomeUnknown,
    ParseError,
    ReplayMismatch,
    ReplicaUnavailable,
    RunCancelled,
    StorageError,
    StreamRestarted,
    ThreadDeadlock,
    TimedOut,
    ToolDenied,
    ToolInputValidationError,
)
from kernova_client.middleware import Middleware, ModelCall, ToolRequest
from kernova_client.mock import MockModel, mock_model
from kernova_client.options import AskOptions, KernovaConfig, RequestOptions
from kernova_client.process import Process
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.agent_runs import ApprovalDecision, RunMessage
from kernova_client.protocol.agents import Reflection, ToolPolicy
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.channels import (
    ChannelError,
    ChannelUnavailable,
    DeliveryReceipt,
    OutboundMessage,
)
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.events import Event as KernovaEvent
from kernova_client.protocol.gateway import Unauthorized
from kernova_client.protocol.intents import AgentFailed, AskResult, Assignment, Intent, InvalidOutput
from kernova_client.protocol.memory import MemoryEntry, MemoryLayer
from kernova_client.protocol.messages import Attachment, Message
from kernova_client.protocol.models import (
    ContextTooLong,
    EmptyReply,
    ModelNotFound,
    ModelRefused,
    ModelSettings,
    ProviderReply,
    ProviderRequest,
    ReplyTruncated,
)
from kernova_client.protocol.operations import Backup, BadBackup, Check, ConfigChange
from kernova_client.protocol.plans import Evidence, IntentResult, InvalidPlan, PlanStep
from kernova_client.protocol.processes import ProcessInfo, Window
from kernova_client.protocol.runs import Run, Usage
from kernova_client.protocol.skills import Skill
from kernova_client.protocol.spend import BudgetExceeded, RateLimited
from kernova_client.protocol.threads import ThreadMessage
from kernova_client.protocol.tools import InvokeResult, Tool, ToolFailed
from kernova_client.protocol.workflows import ApprovalDenied, BadReference, StepResult, WorkflowInstance
from kernova_client.providers import ModelProvider, google
from kernova_client.runs import CompleteResult, InterruptedResult, RunHandle, RunResult
from kernova_client.skills import define_skill_tool, skill_discovery_message
from kernova_client.thread import ThreadHandle
from kernova_client.workflows import WorkflowDefinition, workflow

__all__ = [
    "AGENT_TOOLS",
    "DEFAULT_BUILT_IN_TOOLS",
    "UNSAFE_BUILT_IN_TOOLS",
    "AgentDefinition",
    "AgentEvent",
    "AgentFailed",
    "AlreadyRunning",
    "Ambiguous",
    "Approval",
    "ApprovalDecision",
    "ApprovalDenied",
    "AskOptions",
    "AskResult",
    "Assignment",
    "Attachment",
    "Await",
    "Backup",
    "BadBackup",
    "BadReference",
    "BudgetExceeded",
    "BuiltInToolConfig",
    "ChainLimit",
    "ChannelAdapter",
    "ChannelDefinition",
    "ChannelError",
    "ChannelUnavailable",
    "Check",
    "Complete",
    "CompleteResult",
    "ConfigChange",
    "ConfigError",
    "Conflict",
    "Context",
    "ContextTooLong",
    "CrashLoop",
    "CursorExpired",
    "DaemonConfig",
    "DaemonUnavailable",
    "DeliveryReceipt",
    "EmailChannelAdapter",
    "EmptyReply",
    "EngineUnavailable",
    "EnqueueOptions",
    "Evidence",
    "Forbidden",
    "HandlerFailed",
    "InboundMessage",
    "Intent",
    "IntentResult",
    "InternalError",
    "Interrupt",
    "InterruptedResult",
    "InvalidOutput",
    "InvalidParams",
    "InvalidPlan",
    "InvalidRequest",
    "InvokeResult",
    "KernelDefinition",
    "Kernova",
    "KernovaConfig",
    "KernovaError",
    "KernovaEvent",
    "LimitExceeded",
    "MemoryEntry",
    "MemoryLayer",
    "Message",
    "MethodNotFound",
    "Middleware",
    "MockModel",
    "ModelAuthError",
    "ModelCall",
    "ModelCallLimit",
    "ModelError",
    "ModelNotConfigured",
    "ModelNotFound",
    "ModelProvider",
    "ModelRefused",
    "ModelSettings",
    "ModelUnavailable",
    "NotFound",
    "OutboundMessage",
    "OutcomeUnknown",
    "ParseError",
    "PlanStep",
    "Problem",
    "Process",
    "ProcessInfo",
    "ProviderReply",
    "ProviderRequest",
    "RateLimited",
    "Reflection",
    "ReplayMismatch",
    "ReplicaUnavailable",
    "ReplyTruncated",
    "RequestOptions",
    "Run",
    "RunCancelled",
    "RunHandle",
    "RunMessage",
    "RunResult",
    "ScheduleOptions",
    "Skill",
    "SlackAdapter",
    "SmsAdapter",
    "Spawn",
    "StepResult",
    "StorageError",
    "StreamRestarted",
    "Subscription",
    "TaskOptions",
    "TeamsAdapter",
    "TelegramAdapter",
    "ThreadDeadlock",
    "ThreadHandle",
    "ThreadMessage",
    "TimedOut",
    "Tool",
    "ToolDefinition",
    "ToolDenied",
    "ToolFailed",
    "ToolInputValidationError",
    "ToolPolicy",
    "ToolRequest",
    "TriggerActionDef",
    "TriggerDefinition",
    "Unauthorized",
    "Usage",
    "WatchOptions",
    "WebSearchProvider",
    "WebSocketChannelAdapter",
    "WebhookChannelAdapter",
    "Window",
    "WorkflowDefinition",
    "WorkflowInstance",
    "agent",
    "define_channel",
    "define_kernel",
    "define_skill_tool",
    "define_trigger",
    "format_event",
    "google",
    "mock_model",
    "skill_discovery_message",
    "tool",
    "workflow",
]
