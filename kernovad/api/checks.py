from collections.abc import Awaitable, Callable

from kernova_client.protocol import operations as rpc
from kernova_client.protocol.base import Params
from kernovad.api.caller import Caller, serves


class CheckApi:
    def __init__(self, run_checks: Callable[[], Awaitable[list[rpc.Check]]]) -> None:
        self._run_checks = run_checks

    @serves(rpc.CHECK)
    async def check(self, caller: Caller, params: Params) -> list[rpc.Check]:
        return await self._run_checks()
