from kernovad.api.intents import IntentApi
from kernovad.api.models import ModelApi
from kernovad.daemon.core import Core
from kernovad.engine import runs


def wire(core: Core) -> None:
    rates = core.parts.add(core.models.rates)
    core.store.listen(runs.ENDED, rates.forget)
    core.openers.append(core.models.directory.look_for_ollama)
    core.problems.append(core.models.fallback_problem)
    core.apis += [
        ModelApi(core.store, core.peers, core.models.clients),
        IntentApi(core.engine, core.live, rates),
    ]
