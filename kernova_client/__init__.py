"""The Python client for Kernova. It needs only asyncio and msgspec."""

import warnings
from typing import Any

from kernova_client._app.asking import AskOptions as AskOptions
from kernova_client._app.asking import RunHandle as RunHandle
from kernova_client._app.running import CompleteResult as CompleteResult
from kernova_client._app.running import InterruptedResult as InterruptedResult
from kernova_client._app.running import RunOptions as RunOptions
from kernova_client._app.running import RunResult as RunResult
from kernova_client._app.subscribing import Subscription as Subscription
from kernova_client.adapters import ChannelAdapter as ChannelAdapter
from kernova_client.adapters import EmailChannelAdapter as EmailChannelAdapter
from kernova_client.adapters import SlackAdapter as SlackAdapter
from kernova_client.adapters import SmsAdapter as SmsAdapter
from kernova_client.adapters import TeamsAdapter as TeamsAdapter
from kernova_client.adapters import WebhookChannelAdapter as WebhookChannelAdapter
from kernova_client.adapters import WebSocketChannelAdapter as WebSocketChannelAdapter
from kernova_client.agent_events import format_event as format_event
from kernova_client.app import Kernova as Kernova
from kernova_client.automation import DaemonConfig as DaemonConfig
from kernova_client.automation import EnqueueOptions as EnqueueOptions
from kernova_client.automation import ScheduleOptions as ScheduleOptions
from kernova_client.automation import TaskOptions as TaskOptions
from kernova_client.automation import TriggerActionDef as TriggerActionDef
from kernova_client.automation import TriggerDefinition as TriggerDefinition
from kernova_client.automation import WatchOptions as WatchOptions
from kernova_client.automation import define_trigger as define_trigger
from kernova_client.built_ins import AGENT_TOOLS as AGENT_TOOLS
from kernova_client.built_ins import DEFAULT_BUILT_IN_TOOLS as DEFAULT_BUILT_IN_TOOLS
from kernova_client.built_ins import UNSAFE_BUILT_IN_TOOLS as UNSAFE_BUILT_IN_TOOLS
from kernova_client.built_ins import BuiltInToolConfig as BuiltInToolConfig
from kernova_client.built_ins import WebSearchProvider as WebSearchProvider
from kernova_client.channels import ChannelDefinition as ChannelDefinition
from kernova_client.channels import InboundMessage as InboundMessage
from kernova_client.channels import define_channel as define_channel
from kernova_client.config import KernovaConfig as KernovaConfig
from kernova_client.context import Context as Context
from kernova_client.custom_agents import Await as Await
from kernova_client.custom_agents import Complete as Complete
from kernova_client.custom_agents import Interrupt as Interrupt
from kernova_client.custom_agents import KernelDefinition as KernelDefinition
from kernova_client.custom_agents import Spawn as Spawn
from kernova_client.custom_agents import define_kernel as define_kernel
from kernova_client.definitions import AgentDefinition as AgentDefinition
from kernova_client.definitions import ToolDefinition as ToolDefinition
from kernova_client.definitions import agent as agent
from kernova_client.definitions import tool as tool
from kernova_client.errors import *  # noqa: F403
from kernova_client.middleware import Middleware as Middleware
from kernova_client.middleware import ModelCall as ModelCall
from kernova_client.middleware import ToolRequest as ToolRequest
from kernova_client.mock import MockModel as MockModel
from kernova_client.mock import mock_model as mock_model
from kernova_client.process import Process as Process
from kernova_client.protocol.agent_events import AgentEvent as AgentEvent
from kernova_client.protocol.agent_runs import Ruling as Ruling
from kernova_client.protocol.agent_runs import RunMessage as RunMessage
from kernova_client.protocol.agents import Reflection as Reflection
from kernova_client.protocol.agents import ToolPolicy as ToolPolicy
from kernova_client.protocol.approvals import Approval as Approval
from kernova_client.protocol.channels import ChannelError as ChannelError
from kernova_client.protocol.channels import ChannelUnavailable as ChannelUnavailable
from kernova_client.protocol.channels import DeliveryReceipt as DeliveryReceipt
from kernova_client.protocol.channels import OutboundMessage as OutboundMessage
from kernova_client.protocol.events import Event
from kernova_client.protocol.gateway import Unauthorized as Unauthorized
from kernova_client.protocol.intents import AgentFailed as AgentFailed
from kernova_client.protocol.intents import AskResult as AskResult
from kernova_client.protocol.intents import Assignment as Assignment
from kernova_client.protocol.intents import Intent as Intent
from kernova_client.protocol.intents import InvalidOutput as InvalidOutput
from kernova_client.protocol.memory import MemoryEntry as MemoryEntry
from kernova_client.protocol.memory import MemoryLayer as MemoryLayer
from kernova_client.protocol.messages import Message as Message
from kernova_client.protocol.models import ContextTooLong as ContextTooLong
from kernova_client.protocol.models import ModelNotFound as ModelNotFound
from kernova_client.protocol.models import ProviderReply as ProviderReply
from kernova_client.protocol.models import ProviderRequest as ProviderRequest
from kernova_client.protocol.operations import Backup as Backup
from kernova_client.protocol.operations import BadBackup as BadBackup
from kernova_client.protocol.operations import Check as Check
from kernova_client.protocol.operations import ConfigChange as ConfigChange
from kernova_client.protocol.plans import Evidence as Evidence
from kernova_client.protocol.plans import IntentResult as IntentResult
from kernova_client.protocol.plans import InvalidPlan as InvalidPlan
from kernova_client.protocol.plans import PlanStep as PlanStep
from kernova_client.protocol.processes import ProcessInfo as ProcessInfo
from kernova_client.protocol.runs import Run as Run
from kernova_client.protocol.runs import Usage as Usage
from kernova_client.protocol.skills import Skill as Skill
from kernova_client.protocol.spend import BudgetExceeded as BudgetExceeded
from kernova_client.protocol.spend import RateLimited as RateLimited
from kernova_client.protocol.threads import ThreadMessage as ThreadMessage
from kernova_client.protocol.tools import InvokeResult as InvokeResult
from kernova_client.protocol.tools import Tool as Tool
from kernova_client.protocol.tools import ToolFailed as ToolFailed
from kernova_client.protocol.workflows import ApprovalDenied as ApprovalDenied
from kernova_client.protocol.workflows import BadReference as BadReference
from kernova_client.protocol.workflows import StepResult as StepResult
from kernova_client.protocol.workflows import WorkflowInstance as WorkflowInstance
from kernova_client.providers import ModelProvider as ModelProvider
from kernova_client.providers import google as google
from kernova_client.skills import define_skill_tool as define_skill_tool
from kernova_client.skills import skill_discovery_message as skill_discovery_message
from kernova_client.thread import ThreadHandle as ThreadHandle
from kernova_client.workflows import WorkflowDefinition as WorkflowDefinition
from kernova_client.workflows import workflow as workflow

KernovaEvent = Event

_DEPRECATED = {"Nexus": "Kernova", "NexusConfig": "KernovaConfig", "NexusEvent": "KernovaEvent"}


def __getattr__(name: str) -> Any:
    if name not in _DEPRECATED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    warnings.warn(f"{name} is deprecated. Use {_DEPRECATED[name]}.", DeprecationWarning, stacklevel=2)
    return globals()[_DEPRECATED[name]]
