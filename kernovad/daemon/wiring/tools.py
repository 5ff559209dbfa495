"""Every source of tools, and the approvals that their calls may need."""

import shlex
from functools import partial
from typing import NamedTuple

from kernova_client.built_ins import UNSAFE_BUILT_IN_TOOLS
from kernova_client.errors import ConfigError
from kernova_client.protocol.agents import ToolPolicy
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.daemon import NOTICE, Notice
from kernovad import approvals
from kernovad.agents.catalog import AGENTS, agent_policies, ancestor_asks
from kernovad.agents.create_task import CREATE_TASK
from kernovad.agents.prompt.builder import Section
from kernovad.agents.prompt.context import ContextProvider
from kernovad.agents.teams import Members
from kernovad.api.processes import ProcessApi
from kernovad.api.skills import SkillApi
from kernovad.api.tools import ToolApi
from kernovad.api.trust import user_policies
from kernovad.automation.reminders import Reminders
from kernovad.automation.schedules import Schedules
from kernovad.channels.notifications import Notifier
from kernovad.daemon.wiring.core import Core, Features
from kernovad.daemon.wiring.memory import MemoryStores
from kernovad.engine import Run
from kernovad.erasure.memories import forget_tool
from kernovad.processes.process_host import ProcessHost
from kernovad.processes.tools import ProcessTools
from kernovad.threads.history import request_approval
from kernovad.threads.search import search_threads_tool
from kernovad.tools import ClientTools, Toolbox, unmatched
from kernovad.tools.built_ins import BuiltIns
from kernovad.tools.built_ins.arithmetic import MATH_EVAL
from kernovad.tools.built_ins.commands import CommandTools
from kernovad.tools.built_ins.dates import date_time_tool
from kernovad.tools.built_ins.discovery import discovery_tools
from kernovad.tools.built_ins.editing import editing_tools
from kernovad.tools.built_ins.files import file_tools
from kernovad.tools.built_ins.images import image_tool
from kernovad.tools.built_ins.memory import memory_tools
from kernovad.tools.built_ins.text import text_tools
from kernovad.tools.built_ins.web import Web
from kernovad.tools.discovery import ToolDiscovery
from kernovad.tools.made import MadeTools
from kernovad.tools.mcp import McpTools
from kernovad.tools.sandbox import Fetcher, Jobs, Sandbox, Workspace
from kernovad.tools.skills import READ_SKILL, Skills
from kernovad.tools.steps import ToolSteps
from kernovad.tools.toolbox import Preparation


class AgentTools(NamedTuple):
    toolbox: Toolbox
    discovery: ToolDiscovery
    prompt_sections: list[Section]
    """What the tools add to the system prompt."""
    context_providers: list[ContextProvider]


def wire(
    core: Core, features: Features, stores: MemoryStores, notifier: Notifier, schedules: Schedules
) -> AgentTools:
    store, settings, timeout_ms = core.store, core.settings, core.settings.limits.tool_timeout_ms
    skills = Skills(core.data_dir / "skills", core.readers)
    has_skills = settings.built_in_tools.is_on(READ_SKILL)
    built_ins, made = _built_ins(core, stores, skills, notifier, schedules)
    mcp = [_mcp(core, features)] if settings.mcp.servers else []

    process_host = ProcessHost(store, core.engine, core.peers, core.invoker)
    process_host.bind(core.engine)
    process_tools = ProcessTools(store, process_host, core.invoker, timeout_ms)
    features.closers.append(process_host.close)

    policy = ToolPolicy(allow=settings.tool_policy.allow, deny=settings.tool_policy.deny)
    preparations: list[Preparation] = [servers.prepare for servers in mcp]
    discovery = ToolDiscovery(settings.limits.tools_shown)
    toolbox = Toolbox(
        sources=[
            ClientTools(core.invoker, timeout_ms),
            Members(store.reader),
            built_ins,
            *mcp,
            made,
            process_tools,
            discovery,
        ],
        policy_sources=[lambda _db, _run: [policy], agent_policies, user_policies],
        preparations=[*preparations, skills.prepare] if has_skills else preparations,
        makers={made.maker.name: made},
        transient={process_tools.name: process_tools.in_conversation, discovery.name: discovery.when_needed},
    )
    ToolSteps(store, toolbox, settings, request_approval, core.approvers).bind(core.engine)
    _wire_approvals(core)
    features.problem_sources.append(
        lambda: unmatched.problems(
            store.reader, toolbox, settings, [each.value for each in AGENTS.all(store.reader)]
        )
    )

    features.apis += [
        ToolApi(store, core.engine, toolbox),
        SkillApi(skills),
        ProcessApi(store, core.engine, process_host),
    ]
    return AgentTools(
        toolbox,
        discovery,
        [*([skills.prompt_section] if has_skills else []), *(servers.prompt_section for servers in mcp)],
        [process_tools.describe],
    )


def _built_ins(
    core: Core, stores: MemoryStores, skills: Skills, notifier: Notifier, schedules: Schedules
) -> tuple[BuiltIns, MadeTools]:
    settings = core.settings.built_in_tools

    def image_model(run: Run) -> str:
        choices = (
            model
            for ask, agent in ancestor_asks(core.store.reader, run)
            for model in (ask.model, agent.model)
        )
        return core.models.choose(settings.image_model, *choices, app=run.app)

    workspace = _workspace(core)
    sandbox = Sandbox(settings, workspace, core.data_dir, core.environ, skills.main_files)
    fetcher, jobs = Fetcher(settings.http_fetch), Jobs()
    web = Web(fetcher, core.readers, settings.web_search_provider, core.settings.limits.tool_result_chars)
    made = MadeTools(core.store.reader, core.settings, sandbox, web)
    commands = CommandTools(sandbox, core.settings)
    commands.bind(core.engine)
    built_ins = [
        *web.built_ins(),
        date_time_tool(core.timezones),
        MATH_EVAL,
        *text_tools(jobs),
        image_tool(partial(core.side_calls.complete, "image"), image_model, fetcher, workspace),
        *commands.built_ins(),
        *editing_tools(workspace, jobs),
        *file_tools(workspace, jobs, core.readers, settings.shell_timeout_ms),
        *discovery_tools(skills, sandbox),
        *memory_tools(stores.memory, stores.documents, stores.journal),
        search_threads_tool(core.store),
        forget_tool(core.store, stores.memory),
        notifier.tool(workspace),
        Reminders(schedules, core.timezones).tool,
        CREATE_TASK,
        made.maker,
    ]
    return BuiltIns(built_in for built_in in built_ins if settings.is_on(built_in.name)), made


def _workspace(core: Core) -> Workspace:
    settings = core.settings.built_in_tools
    workspace = Workspace.at(core.data_dir, settings.sandbox_dir)
    if core.data_dir.resolve().is_relative_to(workspace.root) and any(
        map(settings.is_on, UNSAFE_BUILT_IN_TOOLS)
    ):
        raise ConfigError(
            f"built_in_tools.sandbox_dir ({workspace.root}) holds the data folder, so a tool could rewrite "
            "the settings and the database. Move one of the two."
        )
    return workspace


def _mcp(core: Core, features: Features) -> McpTools:
    servers = McpTools(core.settings, core.data_dir, core.environ)
    features.openers.append(servers.open)
    features.closers.append(servers.close)
    features.components["mcp"] = servers.status
    return servers


def _wire_approvals(core: Core) -> None:
    def notify_caller(request: tuple[Run, Approval]) -> None:
        run, approval = request
        if peer := core.peers.instance(run.instance):
            command = f"kernovad approvals approve {approval.id} --data-dir {shlex.quote(str(core.data_dir))}"
            peer.notify(NOTICE, Notice("approval", f"{approval.message} To approve it: {command}"))

    approvals.bind(core.engine)
    core.store.listen(approvals.REQUESTED, notify_caller)
