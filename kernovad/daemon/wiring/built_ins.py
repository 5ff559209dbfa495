from pathlib import Path

from kernova_client.built_ins import UNSAFE_BUILT_IN_TOOLS
from kernova_client.errors import ConfigError
from kernovad.agents.catalog import asks_above
from kernovad.agents.delegating import CREATE_TASK
from kernovad.api.skills import SkillApi
from kernovad.daemon.core import Core
from kernovad.engine import Run
from kernovad.memory import Documents, Journal, Memory
from kernovad.tools.built_ins import BuiltIns
from kernovad.tools.built_ins.arithmetic import MATH_EVAL
from kernovad.tools.built_ins.commands import command_tools
from kernovad.tools.built_ins.dates import DATE_TIME
from kernovad.tools.built_ins.discovery import discovery_tools
from kernovad.tools.built_ins.files import file_tools
from kernovad.tools.built_ins.images import image_tool
from kernovad.tools.built_ins.notifying import NOTIFY
from kernovad.tools.built_ins.remembering import memory_tools
from kernovad.tools.built_ins.text import text_tools
from kernovad.tools.built_ins.web import Web
from kernovad.tools.made import MadeTools
from kernovad.tools.mcp import McpTools
from kernovad.tools.sandbox import Fetcher, Jobs, Sandbox, Workspace
from kernovad.tools.skills import READ_SKILL, Skills


def wire(core: Core) -> None:
    settings, toolbox = core.settings.built_in_tools, core.toolbox

    def image_model(run: Run) -> str:
        wishes = (
            wish for ask, agent in asks_above(core.store.reader, run) for wish in (ask.model, agent.model)
        )
        return core.models.choose(settings.image_model, *wishes, app=run.app)

    workspace = _workspace(core)
    sandbox = Sandbox(settings, workspace, core.data_dir, core.environ)
    fetcher, jobs = Fetcher(settings.http_fetch), Jobs()
    web = Web(fetcher, jobs, settings.web_search_provider)
    made = MadeTools(core.store.reader, settings, sandbox, web)
    skills = core.parts.add(Skills(core.data_dir / "skills"))
    built_ins = [
        *web.built_ins(),
        DATE_TIME,
        MATH_EVAL,
        *text_tools(jobs),
        image_tool(core.models, image_model, fetcher, workspace),
        *command_tools(sandbox, requires_approval=not settings.allow_shell),
        *file_tools(workspace, jobs, settings.shell_timeout_ms),
        *discovery_tools(skills),
        *memory_tools(core.parts[Memory], core.parts[Documents], core.parts[Journal]),
        NOTIFY,
        CREATE_TASK,
        made.maker,
    ]
    toolbox.add(BuiltIns(built_in for built_in in built_ins if settings.is_on(built_in.name)))
    if core.settings.mcp.servers:
        _wire_mcp(core)
    toolbox.add(made)
    toolbox.makers[made.maker.name] = made

    core.apis.append(SkillApi(skills))
    if settings.is_on(READ_SKILL):
        toolbox.preparations.append(skills.prepare)
        core.prompt_sections.append(skills.prompt_section)


def _wire_mcp(core: Core) -> None:
    servers = McpTools(core.settings, core.data_dir, core.environ)
    core.toolbox.add(servers)
    core.toolbox.preparations.append(servers.prepare)
    core.openers.append(servers.open)
    core.closers.append(servers.close)
    core.components["mcp"] = servers.status


def _workspace(core: Core) -> Workspace:
    settings = core.settings.built_in_tools
    workspace = Workspace(core.data_dir / Path(settings.sandbox_dir).expanduser())
    if core.data_dir.resolve().is_relative_to(workspace.root) and any(
        map(settings.is_on, UNSAFE_BUILT_IN_TOOLS)
    ):
        raise ConfigError(
            f"built_in_tools.sandbox_dir ({workspace.root}) holds the data folder, so a tool could rewrite "
            "the settings and the database. Move one of the two."
        )
    return workspace
