from kernova_client.protocol import handlers as rpc
from kernova_client.protocol.base import Done, Params
from kernovad.api.caller import Caller, serves
from kernovad.handlers import Handler, Invoker, Outcome, Peers


class HandlerApi:
    def __init__(self, peers: Peers, invoker: Invoker) -> None:
        self._peers = peers
        self._invoker = invoker

    @serves(rpc.OFFER)
    async def offer(self, caller: Caller, params: rpc.Offer) -> Done:
        for handler in params.handlers:
            self._peers.offer(caller.peer, Handler(caller.app, handler.kind, handler.name))
        return Done()

    @serves(rpc.WITHDRAW)
    async def withdraw(self, caller: Caller, params: Params) -> Done:
        self._peers.withdraw(caller.peer)
        return Done()

    @serves(rpc.REPORT)
    async def report(self, caller: Caller, params: rpc.Report) -> Done:
        outcome = Outcome(params.output, params.error)
        await caller.write(lambda tx: self._invoker.report(tx, caller.peer, params.call_id, outcome))
        return Done()
