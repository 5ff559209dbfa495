from kernovad.agents import AgentSteps, agent_policies
from kernovad.agents.custom import CustomSteps
from kernovad.agents.middleware.steps import MiddlewareSteps
from kernovad.agents.prompt import Prompts
from kernovad.agents.review.steps import ReviewSteps
from kernovad.agents.speaking import Speaker
from kernovad.agents.teams import Members
from kernovad.api.agent_runs import AgentRunApi
from kernovad.api.agents import AgentApi
from kernovad.daemon.core import Core
from kernovad.memory import Memory
from kernovad.memory.constitution import ConstitutionFile
from kernovad.memory.window import Windows


def wire(core: Core) -> None:
    db, windows, settings = core.store.reader, core.parts[Windows], core.settings
    prompts = Prompts(
        db, core.models, core.parts[Memory], windows, core.parts[ConstitutionFile], core.prompt_sections
    )
    speaker = Speaker(core.models, core.live, core.feed.thinking)
    steps = AgentSteps(core.store, core.models, core.toolbox, speaker, prompts, windows, settings)
    core.parts.add(steps).bind(core.engine)
    ReviewSteps(db, core.models).bind(core.engine)
    MiddlewareSteps(core.invoker, steps.request_for, settings.limits.tool_timeout_ms).bind(core.engine)
    CustomSteps(db, core.invoker, windows, settings.approvals.timeout_ms).bind(core.engine)
    core.toolbox.add(Members(db))
    core.toolbox.policy_sources.append(agent_policies)
    core.components["localModel"] = core.models.local.status
    core.apis += [
        AgentApi(core.store, core.peers),
        AgentRunApi(core.store, core.engine, core.feed, core.peers, core.models.rates),
    ]
