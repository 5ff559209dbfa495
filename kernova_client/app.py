"""`Kernova`, the client's one entry point. Its methods are thin: the work is done in `_runtime`."""

import asyncio
import functools
import os
from collections.abc import AsyncGenerator, Callable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack, overload

from kernova_client import definitions
from kernova_client._functions import Function
from kernova_client._json import to_json
from kernova_client._output import OutputOf
from kernova_client._runtime.agents import Agents, take_search_tool
from kernova_client._runtime.approvals import ApprovalHandler, Approvals
from kernova_client._runtime.automation import Automation
from kernova_client._runtime.channels import Channels
from kernova_client._runtime.client import Client
from kernova_client._runtime.connection import Connection
from kernova_client._runtime.deps import Deps
from kernova_client._runtime.handlers import Handlers
from kernova_client._runtime.outputs import Outputs
from kernova_client._runtime.process_host import ProcessHost
from kernova_client._runtime.providers import Providers
from kernova_client._runtime.registry import Registry
from kernova_client._runtime.requests import Messages, Requests, option_fields
from kernova_client._runtime.startup import (
    HOW_TO_OPEN,
    Opening,
    connection_for,
    on_stop_signal,
    plain_settings,
)
from kernova_client._runtime.steps import Steps
from kernova_client._runtime.subscriptions import Subscriptions
from kernova_client._wire import build
from kernova_client.adapters import BuiltInAdapter, ChannelAdapter, ChannelOptions
from kernova_client.automation import (
    EnqueueOptions,
    ScheduleOptions,
    TaskOptions,
    TriggerActionDef,
    TriggerDefinition,
    WatchOptions,
    define_trigger,
)
from kernova_client.channels import ChannelDefinition, define_channel
from kernova_client.context import Context
from kernova_client.definitions import AgentDefinition, AgentOptions, ToolDefinition, ToolOptions
from kernova_client.errors import DaemonUnavailable, InvalidParams
from kernova_client.options import (
    AskOptions,
    KernovaConfig,
    PlanOptions,
    RecallOptions,
    RememberOptions,
    SendOptions,
    StartOptions,
)
from kernova_client.protocol import events, memory, plans, tasks, workflows
from kernova_client.protocol.base import UserType
from kernova_client.protocol.channels import EVERY_CHANNEL, ChannelMessage, DeliveryReceipt, OutboundMessage
from kernova_client.protocol.intents import AskResult
from kernova_client.protocol.memory import LayerName, MemoryEntry
from kernova_client.protocol.plans import IntentResult, PlanData
from kernova_client.protocol.workflows import WorkflowInstance
from kernova_client.runs import RunHandle, RunResult
from kernova_client.thread import ThreadHandle
from kernova_client.workflows import FunctionOptions, WorkflowDefinition, definition_params

if TYPE_CHECKING:
    from kernova_client.kernel import Kernel

F = TypeVar("F", bound=Function)

Definition = AgentDefinition | ToolDefinition | TriggerDefinition | ChannelDefinition | WorkflowDefinition


class Kernova:
    """One app's connection to a daemon. Its handlers are served for as long as it is open."""

    _client_type = Client

    def __init__(self, connection: Connection | None = None, /, **settings: object) -> None:
        if settings or not isinstance(connection, Connection):
            raise TypeError(f"An app is not made directly. {HOW_TO_OPEN}")
        client = self._client = self._client_type(connection)
        self._handlers: Handlers = Handlers(
            connection, lambda invoke: Context(invoke, client, self._requests, self._steps, self._deps)
        )
        self._deps: Deps = Deps()
        outputs = Outputs(self._handlers)
        self._steps: Steps = Steps(client, self._handlers)
        self._registry = Registry(client, self._handlers)
        self._providers = Providers(self._registry)
        self._agents = Agents(self._registry, self._providers, self._handlers, outputs)
        self._automation = Automation(self._registry)
        self._channels = Channels(client, self._registry, self._providers)
        self._subscriptions = Subscriptions(client)
        self._approvals = Approvals(client, self._subscriptions)
        self._process_host = ProcessHost(client, self._handlers)
        self._requests: Requests = Requests(client, self._handlers, self._providers, self._approvals, outputs)
        self._stopped = asyncio.Event()
        self._closed = asyncio.Event()

    # Opening and closing

    @classmethod
    def create(cls, **config: Unpack[KernovaConfig]) -> Opening[Self]:
        """Connect to a daemon, starting one if its data folder has none. Await this, or use `async with`."""
        return Opening(cls._open(config))

    @classmethod
    async def _open(cls, config: KernovaConfig, *, may_start: bool = True) -> Self:
        connection, settings = connection_for(config, may_start=may_start)
        app = cls(connection)
        try:
            settings, search_tool = take_search_tool(app._providers.take_from_settings(settings))
            connection.dialer.settings = plain_settings(settings)
            await connection.open()
            app._providers.define_from_settings()
            if search_tool:
                app.add(search_tool)
        except BaseException:
            await connection.close()
            raise
        return app

    @property
    def name(self) -> str:
        """The app to which this process's definitions belong."""
        return self._client.connection.app

    async def ready(self) -> None:
        """Wait until the daemon has taken every definition so far, and raise if it refused one."""
        await self._client.ready()

    async def serve(
        self, *, shutdown_timeout_ms: int = 5000, heartbeat_interval_ms: int | None = None
    ) -> None:
        """Serve until SIGINT, SIGTERM or `close()`, then let running handlers finish, and close.

        Definitions that the app had at its previous `serve()`, and no longer has, are removed. While it serves,
        `daemon.heartbeat` is published every `heartbeat_interval_ms`; by default, every 30 seconds.
        """
        connection = self._client.connection
        if heartbeat_interval_ms is not None:
            heartbeat = events.SetHeartbeat(interval_ms=heartbeat_interval_ms)
            await self._client.call(events.HEARTBEAT, heartbeat)
            connection.on_reconnect.append(lambda: connection.fire_and_forget(events.HEARTBEAT, heartbeat))

        with on_stop_signal(self._stopped.set):
            try:
                await self.ready()
                if connection.welcome.role == "admin":
                    await self._registry.declare()
                await self._stopped.wait()
            except DaemonUnavailable:
                # A `close()` that comes while serving is still starting ends it like any other.
                if not self._client.is_closing:
                    raise
        await self.close(drain_ms=shutdown_timeout_ms)

    async def close(self, *, drain_ms: int = 5000) -> None:
        """Let running handlers finish, for up to `drain_ms`, and disconnect. Runs carry on in the daemon.

        A handler that is cut off has an unknown outcome, unless it is `idempotent`.
        """
        client = self._client
        if client.is_closing:
            await self._closed.wait()
            return
        client.is_closing = True
        client.log_warnings()
        try:
            await self._handlers.drain(drain_ms)
            self._stopped.set()
            self._requests.feeds.leave_streams()
            self._subscriptions.unsubscribe_all()
            await self._channels.disconnect_adapters()
            await client.say_goodbye()
        finally:
            errors = list(client.deferred_errors)
            self._handlers.abort()
            await client.connection.close()
            self._closed.set()
        if errors:
            raise errors[0]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.close()

    def get_kernel(self) -> "Kernel":
        """A typed proxy for each group of RPC methods."""
        # Most scripts never need it, and it brings much of the protocol with it.
        from kernova_client.kernel import Kernel

        return Kernel(self._client, self._subscriptions)

    # Agents and tools

    def add(self, *added: Definition) -> Self:
        """Add standalone definitions, made with helpers such as `agent()` and `tool()`."""
        for definition in added:
            match definition:
                case AgentDefinition():
                    self._agents.add_agent(definition)
                case ToolDefinition():
                    self._agents.add_tool(definition)
                case TriggerDefinition():
                    self._automation.add_trigger(definition)
                case ChannelDefinition():
                    self._channels.add(definition)
                case WorkflowDefinition():
                    self.workflow(definition)
                case _:
                    raise InvalidParams(
                        f"{definition!r} is not a definition. Make one with agent() or tool()."
                    )
        return self

    def agent(self, name: str, **options: Unpack[AgentOptions]) -> Self:
        """Define an agent. With no `tools`, it gets the enabled built-ins and this app's tools."""
        return self.add(definitions.agent(name, **options))

    @overload
    def tool(self, name: F, /, **options: Unpack[ToolOptions]) -> F: ...
    @overload
    def tool(self, name: str, *, execute: Function, **options: Unpack[ToolOptions]) -> Self: ...
    @overload
    def tool(self, name: str | None = None, **options: Unpack[ToolOptions]) -> Callable[[F], F]: ...
    def tool(
        self,
        name: str | Function | None = None,
        *,
        execute: Function | None = None,
        **options: Unpack[ToolOptions],
    ) -> Any:
        """Define and serve a tool: with `execute`, or as a decorator.

        A decorated function gives the tool its name, description and schema, and is passed keywords.
        """

        def decorate(function: F) -> F:
            self.add(definitions.tool(name if isinstance(name, str) else None, **options)(function))
            return function

        if callable(name):
            return decorate(name)
        if execute is None:
            return self._registry.decorator(decorate, f"The tool `{name}` is not defined. Give it `execute`.")
        return self.add(definitions.tool(name or "", execute=execute, **options))

    def deps(self, function: F) -> F:
        """Give handlers `ctx.deps`: what this function of the `Context` returns or yields, for each call.

        Choose by `ctx.owner`, and not by `ctx.metadata`, which the one who asks can set.
        """
        self._deps.set(function)
        return function

    @overload
    def on_approval(self, handler: ApprovalHandler) -> Self: ...
    @overload
    def on_approval(self) -> Callable[[F], F]: ...
    def on_approval(self, handler: ApprovalHandler | None = None) -> Any:
        """Decide this app's approvals in code, those already pending too. With no handler, it is a decorator.

        The handler returns "approve", "deny", or None to leave the approval pending. If several processes of the
        app have one, only one of them is called.
        """
        return self._register(self._approvals.set_handler, handler)

    # Asking

    async def ask(self, goal: str, **options: Unpack[AskOptions[UserType]]) -> AskResult[UserType]:
        """Ask an agent, and wait for its answer, however many approvals and daemon restarts come first.

        A run that fails gives `success=False`. Cancelling this call cancels the run.
        """
        return await self._requests.ask(goal, options)

    async def submit(self, goal: str, **options: Unpack[AskOptions[UserType]]) -> RunHandle[UserType]:
        """Start a run, and return a handle on it as soon as it is stored."""
        return await self._requests.submit(goal, options)

    def stream(self, goal: str, **options: Unpack[AskOptions]) -> AsyncGenerator[str, None]:
        """Ask an agent, and yield its text as the model writes it.

        If this call started the run, the run is cancelled when its last reader leaves. Raises the run's error if it
        fails, and `StreamRestarted` if the text already yielded must be discarded.
        """
        return self._requests.stream(goal, options)

    async def run(self, messages: Messages, **options: Unpack[AskOptions[UserType]]) -> RunResult[UserType]:
        """Run an agent on a conversation, until it completes or an approval interrupts it. A failure raises.

        Cancelling this call cancels the run.
        """
        return await self._requests.run(messages, options)

    def get_run(
        self, run_id: str, *, output: OutputOf[UserType] = None, owner: str | None = None
    ) -> RunHandle[UserType]:
        """The handle that `submit` gives, for a run that any process started.

        `output` is the type of its structured output. With `owner`, another owner's run is `NotFound`.
        """
        return self._requests.handle(run_id, output, owner)

    def thread(self, thread_id: str, owner: str | None = None) -> ThreadHandle:
        """A handle on a conversation. Each ask on it sees the earlier turns."""
        return ThreadHandle(thread_id, owner, self._client, self._requests)

    # Plans and workflows

    async def plan(self, goal: str, **options: Unpack[PlanOptions]) -> IntentResult[PlanData]:
        """Have a model break a goal into steps, by default at most ten, and have agents run them in order.

        A plan that fails gives `success=False`. Cancelling this call cancels the run.
        """
        params = build(plans.Plan, goal=goal, **option_fields(options, self._providers))
        await self.ready()
        return await self._client.call_or_cancel(plans.PLAN, self._client.with_key(plans.PLAN, params))

    @overload
    def workflow(self, definition: WorkflowDefinition | Mapping[str, Any]) -> Self: ...
    @overload
    def workflow(self, definition: F, **options: Unpack[FunctionOptions]) -> F: ...
    @overload
    def workflow(
        self, definition: str | None = None, **options: Unpack[FunctionOptions]
    ) -> Callable[[F], F]: ...
    def workflow(
        self,
        definition: WorkflowDefinition | Mapping[str, Any] | Function | str | None = None,
        **options: Unpack[FunctionOptions],
    ) -> Any:
        """Define a workflow: as a decorator on `async def name(input, ctx)`, which may be given another name.

        It also takes a list of steps: one made by the helper `workflow()`, or a dictionary with `id` and `steps`.
        """
        if callable(definition):
            return self._automation.add_workflow_function(None, options, definition)
        if definition is None or isinstance(definition, str):
            define: Callable[[Function], Function] = functools.partial(
                self._automation.add_workflow_function, definition, options
            )
            return self._registry.decorator(
                define, f"The workflow `{definition}` is not defined. Give it a function."
            )
        if options or not isinstance(definition, WorkflowDefinition | Mapping):
            raise InvalidParams(
                f"{definition!r} is not a workflow. Make one with workflow(name, steps, **options)."
            )
        fields = definition if isinstance(definition, Mapping) else vars(definition)
        self._automation.add_workflow(definition_params(fields))
        return self

    async def run_workflow(
        self, id: str, input: object = None, **options: Unpack[StartOptions]
    ) -> WorkflowInstance:
        """Run a workflow, and wait for its end, through delays, approvals and restarts.

        One that fails gives the status `failed`. It may last days, so giving up the wait does not cancel it.
        """
        params = build(workflows.RunWorkflow, id=id, input={} if input is None else to_json(input), **options)
        return await self._client.call(workflows.RUN, params)

    async def start_workflow(
        self, id: str, input: object = None, **options: Unpack[StartOptions]
    ) -> RunHandle:
        """Start a workflow, and return a handle on it as soon as it is stored."""
        params = build(workflows.RunWorkflow, id=id, input={} if input is None else to_json(input), **options)
        return self.get_run(
            (await self._client.call(workflows.START, params)).run_id, owner=options.get("owner")
        )

    # Memory

    async def remember(
        self,
        content: str,
        layer: LayerName | None = None,
        tags: list[str] | None = None,
        **options: Unpack[RememberOptions],
    ) -> MemoryEntry:
        """Store a memory, by default in `longterm`. It can be recalled as soon as this returns."""
        params = build(memory.Remember, content=content, layer=layer, tags=tags, **options)
        return await self._client.call(memory.REMEMBER, params)

    async def recall(
        self,
        query: str,
        layer: LayerName | None = None,
        limit: int = 10,
        tags: list[str] | None = None,
        **options: Unpack[RecallOptions],
    ) -> list[MemoryEntry]:
        """Search the owner's memories and the shared ones, by keywords and by meaning. The best match is first."""
        params = build(memory.Recall, query=query, layer=layer, limit=limit, tags=tags, **options)
        return await self._client.call(memory.RECALL, params)

    # Tasks, schedules, triggers and watchers

    async def enqueue(self, handler: str, payload: object = None, **options: Unpack[EnqueueOptions]) -> str:
        """Add a task to the queue, and return its id, which is a run id. It is on disk by then."""
        params = build(tasks.Enqueue, handler=handler, payload=to_json(payload), **options)
        return (await self._client.call(tasks.ENQUEUE, params)).run_id

    @overload
    def task(self, name: F, /, **options: Unpack[TaskOptions]) -> F: ...
    @overload
    def task(self, name: str, handler: Function, **options: Unpack[TaskOptions]) -> Self: ...
    @overload
    def task(self, name: str | None = None, **options: Unpack[TaskOptions]) -> Callable[[F], F]: ...
    def task(
        self,
        name: str | Function | None = None,
        handler: Function | None = None,
        **options: Unpack[TaskOptions],
    ) -> Any:
        """Serve the tasks of one name with `handler(payload)`. Also a decorator."""
        if callable(name):
            return self._automation.add_task(None, options, name)
        define: Callable[[Function], Function] = functools.partial(self._automation.add_task, name, options)
        if handler is None:
            return self._registry.decorator(define, f"The task `{name}` is not served. Give it a handler.")
        define(handler)
        return self

    @overload
    def schedule(
        self, name: str, cron_or_delay: str | int, handler: Function, **options: Unpack[ScheduleOptions]
    ) -> Self: ...
    @overload
    def schedule(self, name: str, cron_or_delay: str | int, **options: Unpack[ScheduleOptions]) -> Any: ...
    def schedule(
        self,
        name: str,
        cron_or_delay: str | int,
        handler: Function | None = None,
        **options: Unpack[ScheduleOptions],
    ) -> Any:
        """Call a handler, or start a `goal` or `workflow`, by a cron line or once after a delay in ms.

        Given none of the three, it is a decorator.
        """
        return self._automation.add_schedule(name, cron_or_delay, handler, options) or self

    def trigger(
        self,
        name: str,
        pattern: str,
        action: TriggerActionDef | None = None,
        **options: Unpack[TriggerActionDef],
    ) -> Self:
        """Start a `goal` or `workflow` on each event that matches. Options may also come as one `action`."""
        return self.add(define_trigger(name, pattern, **((action or {}) | options)))

    def watch(
        self, name: str, pattern: str | os.PathLike[str], action: str = "run", **options: Unpack[WatchOptions]
    ) -> Self:
        """Act on changes to the files that match a glob. A relative one starts from the working folder."""
        self._automation.add_watcher(name, pattern, action, options)
        return self

    # Channels

    def channel(
        self, name: str, adapter: BuiltInAdapter | ChannelAdapter, **options: Unpack[ChannelOptions]
    ) -> Self:
        """Define a channel. The daemon holds its connection, so the channel keeps working after `close()`."""
        return self.add(define_channel(name, adapter, **options))

    @overload
    def on_message(self, handler: Function, *, channel: str = ..., idempotent: bool = ...) -> Self: ...
    @overload
    def on_message(self, *, channel: str = ..., idempotent: bool = ...) -> Callable[[F], F]: ...
    def on_message(
        self, handler: Function | None = None, *, channel: str = EVERY_CHANNEL, idempotent: bool = False
    ) -> Any:
        """Handle the messages of this app's channels, or of one. With no handler, it is a decorator.

        A handler that returns `{"agent": …, "input": …}`, with any other request options, starts that agent.
        One that is interrupted is called again only if it is `idempotent`, or a person approves.
        """
        return self._register(
            functools.partial(self._channels.add_message_handler, channel, idempotent), handler
        )

    async def reply(
        self, message: ChannelMessage, content: str | OutboundMessage, **options: Unpack[SendOptions]
    ) -> DeliveryReceipt:
        """Answer a message on the channel that it came from, in the same conversation."""
        return await self._channels.reply(message, content, options)

    async def send(
        self, address: str, content: str | OutboundMessage, **options: Unpack[SendOptions]
    ) -> DeliveryReceipt:
        """Send a message to `channel:recipient`, such as `slack:#ops`."""
        return await self._channels.send(address, content, options)

    def _register(self, register: Callable[[Function], None], handler: Function | None) -> Any:
        """Register a handler and return the app, for chaining; or with none, return a decorator."""

        def decorate(function: Function) -> Function:
            register(function)
            return function

        if handler is None:
            return decorate
        register(handler)
        return self
