from kernovad.agents import AgentSteps
from kernovad.agents.sending import SendingSteps
from kernovad.api.processes import ProcessApi
from kernovad.api.sending import SendingApi
from kernovad.daemon.core import Core
from kernovad.processes.holding import Holding
from kernovad.processes.offering import ProcessTools, describe_processes
from kernovad.processes.reporting import Reporter


def wire(core: Core) -> None:
    store, engine = core.store, core.engine
    SendingSteps(engine).bind(engine)

    holding = Holding(store, engine, core.peers, core.invoker)
    holding.bind(engine)
    core.closers.append(holding.close)
    engine.endings.on_end.append(Reporter(core.settings).ended)

    tools = ProcessTools(store.reader, holding, core.invoker, core.settings.limits.tool_timeout_ms)
    core.toolbox.add(tools)
    core.toolbox.passing[tools.name] = tools.in_conversation
    core.parts[AgentSteps].situations.append(describe_processes)
    core.apis += [SendingApi(store, core.models.rates), ProcessApi(store, engine, holding)]
