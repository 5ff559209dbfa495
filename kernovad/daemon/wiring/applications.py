"""What an application's own code takes part in: versions, durable functions, validators and decisions."""

from kernovad.agents.review import validators
from kernovad.api.approvals import ApprovalApi
from kernovad.api.definitions import VERSIONED, DefinitionApi
from kernovad.api.durable import DurableApi
from kernovad.approvals.claims import Claims
from kernovad.daemon.wiring.core import Core, Features
from kernovad.handlers import Versions
from kernovad.tools import ClientTools
from kernovad.workflows import functions


def wire(core: Core, features: Features) -> None:
    store, peers, settings = core.store, core.peers, core.settings
    validators.bind(core.engine, peers)
    functions.bind(core.engine, core.invoker)
    versions = Versions(store, peers, VERSIONED, settings.engine.client_grace_ms)
    client_tools = ClientTools(core.invoker, settings.limits.tool_timeout_ms)
    features.closers.append(versions.close)
    features.apis += [
        DefinitionApi(peers, versions),
        DurableApi(store),
        ApprovalApi(store, Claims(store.reader, peers), client_tools),
    ]
