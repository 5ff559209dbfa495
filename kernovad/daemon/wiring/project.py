from pathlib import Path

from kernovad.api.plugins import PluginApi
from kernovad.daemon.core import Core
from kernovad.project.supervisors import Supervisors


def wire(core: Core) -> None:
    supervisors = core.parts[Supervisors]
    project = Path(core.settings.project) if core.settings.project else None
    core.openers.append(lambda: supervisors.open(core.store, project))
    core.services.append(lambda: supervisors.serve(core.store))
    core.problems.append(supervisors.problem)
    core.components["project"] = supervisors.project_status
    core.apis.append(PluginApi(supervisors))
