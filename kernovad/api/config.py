import asyncio
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

import msgspec

from kernova_client.protocol import operations as rpc
from kernova_client.protocol.base import Params
from kernovad.api.caller import Caller, serves
from kernovad.config import Settings, load_settings
from kernovad.config.section import Secret


class ConfigApi:
    def __init__(self, file: Path, settings: Settings, environ: Mapping[str, str]) -> None:
        self._file = file
        self._settings = settings
        self._environ = environ
        self._editing = asyncio.Lock()

    @serves(rpc.SET_CONFIG)
    async def set(self, caller: Caller, params: rpc.SetConfig) -> rpc.ConfigChange:
        async with self._editing:
            return await asyncio.to_thread(self._edit, params)

    def _edit(self, params: rpc.SetConfig) -> rpc.ConfigChange:
        from kernovad.config.editor import edit_settings, key_path, value_at

        overridden = edit_settings(self._file, params.values, self._environ)
        running, stored = (
            msgspec.to_builtins(settings, enc_hook=Secret.reveal)
            for settings in (self._settings, load_settings([self._file], self._environ, {}))
        )
        differs = any(
            value_at(running, path) != value_at(stored, path) for path in map(key_path, params.values)
        )
        return rpc.ConfigChange(str(self._file), differs, overridden)


class CheckApi:
    def __init__(self, run_checks: Callable[[], Awaitable[list[rpc.Check]]]) -> None:
        self._run_checks = run_checks

    @serves(rpc.CHECK)
    async def check(self, caller: Caller, params: Params) -> list[rpc.Check]:
        return await self._run_checks()
