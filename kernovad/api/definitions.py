"""The methods by which a client's code says what it defines and serves. Each definition may have several versions."""

from typing import Any

import msgspec

from kernova_client.errors import InvalidParams
from kernova_client.protocol import agents, apps, handlers, tasks, tools, workflows
from kernova_client.protocol.agent_runs import MIDDLEWARE, agent_middleware_name
from kernova_client.protocol.base import Defined, Defining, Done
from kernovad.agents import AGENTS
from kernovad.agents.review.schemas import require_schema
from kernovad.api.caller import Caller, serves
from kernovad.automation.queue import DEFAULT_CONCURRENCY, TASKS, TaskOptions
from kernovad.definitions import Catalog
from kernovad.handlers import Handler, Peers, Versions
from kernovad.handlers.peers import Version
from kernovad.tools.clients import TOOLS, client_tool
from kernovad.workflows import WORKFLOWS
from kernovad.workflows.validation import check

VERSIONED: list[Catalog[Any]] = [TOOLS, AGENTS, WORKFLOWS, TASKS]


class DefinitionApi:
    def __init__(self, peers: Peers, versions: Versions) -> None:
        self._peers = peers
        self._versions = versions

    @serves(tools.DEFINE)
    async def define_tool(self, caller: Caller, params: tools.DefineTool) -> Defined:
        tool, handler = client_tool(params, caller.app), Handler(caller.app, TOOLS.kind, params.name)
        defined = await self._define(caller, params, handler, tool)
        self._peers.offer(caller.peer, handler)
        return defined

    @serves(agents.DEFINE)
    async def define_agent(self, caller: Caller, params: agents.DefineAgent) -> Defined:
        require_schema(params.output)
        agent = msgspec.convert({**msgspec.to_builtins(params), "app": caller.app}, agents.Agent)
        handler = Handler(caller.app, AGENTS.kind, agent.name)
        defined = await self._define(caller, params, handler, agent)
        if agent.custom:
            self._peers.offer(caller.peer, handler)
        if agent.middleware:
            self._peers.offer(caller.peer, Handler(caller.app, MIDDLEWARE, agent_middleware_name(agent.name)))
        return defined

    @serves(workflows.DEFINE)
    async def define_workflow(self, caller: Caller, params: workflows.DefineWorkflow) -> Defined:
        id = params.id or params.name
        if id is None:
            raise InvalidParams("Give the workflow an `id` or a `name`.", field="id")
        if params.code is None:
            check(params.steps, params.output)
        elif params.steps or params.output is not None:
            raise InvalidParams("A workflow that is a function has no `steps` or `output`.", field="steps")
        workflow = workflows.Workflow(
            id=id,
            name=params.name or id,
            app=caller.app,
            description=params.description,
            steps=params.steps,
            code=params.code,
            output=params.output,
            version=params.version,
            public=params.public,
        )
        handler = Handler(caller.app, WORKFLOWS.kind, id)
        defined = await self._define(caller, params, handler, workflow)
        if params.code:
            self._peers.offer(caller.peer, handler)
        return defined

    @serves(tasks.DEFINE)
    async def define_task(self, caller: Caller, params: tasks.DefineTask) -> Defined:
        options = TaskOptions(
            name=params.name,
            concurrency=params.concurrency or DEFAULT_CONCURRENCY,
            timeout_ms=params.timeout_ms,
            idempotent=params.idempotent,
            public=params.public,
        )
        handler = Handler(caller.app, TASKS.kind, options.name)
        defined = await self._define(caller, params, handler, options)
        self._peers.offer(caller.peer, handler)
        return defined

    @serves(apps.DECLARE)
    async def declare(self, caller: Caller, params: apps.Declare) -> apps.Declared:
        return await caller.write(
            lambda tx: apps.Declared(self._versions.declare(tx, caller.peer, caller.app, params.definitions))
        )

    @serves(handlers.OFFER)
    async def offer(self, caller: Caller, params: handlers.Offer) -> Done:
        for handler in params.handlers:
            caller.peer.identity.require_handler(handler.kind, handler.name)
        for tool in params.tools:
            caller.peer.identity.require_handler(TOOLS.kind, tool.name)
            own = Version(0, "", client_tool(tool, caller.app))
            self._peers.set_version(caller.peer, Handler(caller.app, TOOLS.kind, tool.name), own)
        if caller.peer.identity.role == "admin":
            if params.declared is not None:
                self._versions.note_declared(caller.peer, caller.app, params.declared)
            # Before the offers, so that no call comes to a version which it does not fit.
            self._versions.resume(caller.peer, caller.app, params.versions)
        for handler in params.handlers:
            self._peers.offer(caller.peer, Handler(caller.app, handler.kind, handler.name))
        return Done()

    async def _define(self, caller: Caller, params: Defining, handler: Handler, value: object) -> Defined:
        return await caller.write(
            lambda tx: self._versions.define(tx, caller.peer, handler, value, hold=params.hold)
        )
