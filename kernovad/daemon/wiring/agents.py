from kernovad.agents import AgentSteps, agent_policies
from kernovad.api.agents import AgentApi
from kernovad.api.threads import ThreadApi
from kernovad.daemon.core import Core


def wire(core: Core) -> None:
    AgentSteps(core.store, core.models, core.toolbox, core.live, core.settings).bind(core.engine)
    core.toolbox.policy_sources.append(agent_policies)
    core.components["localModel"] = core.models.local.status
    core.apis += [AgentApi(core.store), ThreadApi(core.store)]
