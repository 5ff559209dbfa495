from kernova_client.errors import InvalidParams
from kernova_client.protocol import web as rpc
from kernovad import clock
from kernovad.api.caller import Caller, serves
from kernovad.gateway import Gateway
from kernovad.gateway.sign_in import SignInLinks


class WebApi:
    def __init__(self, gateway: Gateway, links: SignInLinks) -> None:
        self._gateway = gateway
        self._links = links

    @serves(rpc.LINK)
    async def link(self, caller: Caller, params: rpc.CreateLink) -> rpc.Link:
        if params.app is not None and params.owner is None:
            raise InvalidParams("An admin's link cannot be confined to an app. Give an `owner`.", field="app")
        listener = await self._gateway.open()
        # A listener on every address is reached here by the loopback one.
        local = listener.url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        base = (self._gateway.settings.public_url or local).rstrip("/")
        code, expires_at = self._links.create(params.owner, params.app)
        # Browsers send no fragment to a server, so the code is in no proxy's log.
        return rpc.Link(f"{base}/#link={code}", clock.moment(expires_at))
