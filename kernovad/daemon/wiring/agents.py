from kernovad.agents import AgentSteps, agent_policies
from kernovad.agents.prompt import Prompts
from kernovad.api.agents import AgentApi
from kernovad.daemon.core import Core
from kernovad.memory import Memory
from kernovad.memory.constitution import ConstitutionFile
from kernovad.memory.window import Windows


def wire(core: Core) -> None:
    windows = core.parts[Windows]
    prompts = Prompts(
        core.store.reader,
        core.models,
        core.parts[Memory],
        windows,
        core.parts[ConstitutionFile],
        core.prompt_sections,
    )
    AgentSteps(core.store, core.models, core.toolbox, core.live, prompts, windows, core.settings).bind(
        core.engine
    )
    core.toolbox.policy_sources.append(agent_policies)
    core.components["localModel"] = core.models.local.status
    core.apis.append(AgentApi(core.store))
