"""Erasure, which reaches into what most other features store."""

from kernovad.api.erasure import ErasureApi
from kernovad.daemon.wiring.core import Core, Features
from kernovad.erasure.owners import OwnerRemoval
from kernovad.erasure.scrubber import Scrubber
from kernovad.memory import Memory
from kernovad.tools.sandbox import Workspace


def wire(core: Core, features: Features, memory: Memory) -> None:
    scrubber = Scrubber(core.store)
    features.services.append(scrubber.serve)
    features.closers.append(scrubber.scrub)
    features.problem_sources.append(scrubber.problems)

    workspace = Workspace.at(core.data_dir, core.settings.built_in_tools.sandbox_dir)
    removal = OwnerRemoval(core.store, core.engine, scrubber, workspace, core.data_dir)
    features.apis.append(ErasureApi(core.store, memory, scrubber, removal, workspace))
