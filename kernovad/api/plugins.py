from kernova_client.protocol import plugins as rpc
from kernova_client.protocol.base import Listing, Page
from kernovad.api.caller import Caller, serves
from kernovad.project.origins import Plugin
from kernovad.project.supervisors import Supervisors
from kernovad.store import page_of_list


class PluginApi:
    def __init__(self, supervisors: Supervisors) -> None:
        self._supervisors = supervisors

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Plugin]:
        plugins = [
            rpc.Plugin(
                name=each.origin.name,
                app=app,
                distribution=each.origin.distribution,
                version=each.origin.version,
                serving=each.is_serving,
                definitions=each.definitions,
                problem=str(each.problem) if each.problem else None,
            )
            for app, each in self._supervisors.by_app.items()
            if isinstance(each.origin, Plugin) and params.app in (None, app)
        ]
        return page_of_list(plugins, params)
