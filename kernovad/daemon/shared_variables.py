"""Refuses a client whose environment asks for other settings, such as another model, than the daemon has."""

import weakref
from collections.abc import Mapping

from kernova_client.errors import ConfigError
from kernova_client.protocol.base import DEFAULT, AnyMethod, Params
from kernova_client.protocol.daemon import Hello
from kernovad.config import Settings, check_shared, last_start
from kernovad.daemon.standby import needs_work
from kernovad.handlers import Peer


class SharedVariables:
    def __init__(self, settings: Settings, environ: Mapping[str, str]) -> None:
        self._settings = settings
        self._environ = environ
        self._refusals = weakref.WeakKeyDictionary[Peer, ConfigError]()

    async def admit(self, peer: Peer, method: AnyMethod, params: Params) -> None:
        """A program is refused as it connects. A command may still look, and is refused when it would start work."""
        if isinstance(params, Hello) and peer.identity.role == "admin" and (refusal := self._refusal(params)):
            if params.app not in (None, DEFAULT):
                raise refusal
            self._refusals[peer] = refusal
        elif self._refusals and (refusal := self._refusals.get(peer)) and needs_work(method):
            raise ConfigError(refusal.message, **refusal.data)

    def _refusal(self, hello: Hello) -> ConfigError | None:
        for name, value in hello.variables.items():
            # The daemon has this one too. If it does not use it, a flag has overridden it on purpose.
            if self._environ.get(name) == value:
                continue
            try:
                wanted = last_start.variables({name: value})
                check_shared(self._settings, last_start.merged(wanted, hello.settings))
            except ConfigError as error:
                return ConfigError(f"The variable {name} is set. {error.message}", **error.data)
        return None
