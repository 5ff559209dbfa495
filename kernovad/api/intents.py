from collections.abc import Awaitable

from kernova_client.protocol import intents as rpc
from kernova_client.protocol.runs import Started
from kernovad.agents.asking import ask_result, start_ask
from kernovad.api.caller import Caller, serves
from kernovad.budgets import RateLimits
from kernovad.engine import Engine, RunOptions
from kernovad.events import LiveText
from kernovad.kinds.ask import ASK
from kernovad.store import Tx


class IntentApi:
    def __init__(self, engine: Engine, live: LiveText, rates: RateLimits) -> None:
        self._engine = engine
        self._live = live
        self._rates = rates

    @serves(rpc.SUBMIT)
    async def submit(self, caller: Caller, params: rpc.Ask) -> Started:
        return Started(await self._start(caller, params, stream=False))

    @serves(rpc.ASK)
    async def ask(self, caller: Caller, params: rpc.Ask) -> rpc.AskResult:
        return ask_result(await self._engine.wait(await self._start(caller, params, stream=False)))

    @serves(rpc.STREAM)
    async def stream(self, caller: Caller, params: rpc.Ask) -> rpc.AskResult:
        run_id = await self._start(caller, params, stream=True)
        with self._live.listening(run_id, lambda token: caller.peer.notify(rpc.TOKEN, token)):
            return ask_result(await self._engine.wait(run_id))

    def _start(self, caller: Caller, params: rpc.Ask, *, stream: bool) -> Awaitable[str]:
        def begin(tx: Tx, options: RunOptions) -> str:
            run_id = start_ask(tx, params, options, stream=stream)
            # Last, so that an ask which is refused for another reason is not counted.
            self._rates.admit(tx, options)
            return run_id

        return caller.start(ASK.kind, begin)
