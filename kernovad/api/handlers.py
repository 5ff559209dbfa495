import asyncio

from kernova_client.protocol import handlers as rpc
from kernova_client.protocol.base import Done, Params
from kernovad.api.caller import Caller, serves
from kernovad.api.trust import was_asked
from kernovad.handlers import Invoker, Outcome, Peers
from kernovad.store import Tx

_COMMIT_S = 0.002


class HandlerApi:
    def __init__(self, peers: Peers, invoker: Invoker) -> None:
        self._peers = peers
        self._invoker = invoker

    @serves(rpc.WITHDRAW)
    async def withdraw(self, caller: Caller, params: Params) -> Done:
        self._peers.withdraw(caller.peer, draining=True)
        # A call for which this peer was already chosen goes out after its commit, and so before this reply.
        while caller.peer.reserved_calls:
            await asyncio.sleep(_COMMIT_S)
        return Done()

    @serves(rpc.REPORT)
    async def report(self, caller: Caller, params: rpc.Report) -> Done:
        outcome = Outcome(params.output, params.error)

        def report(tx: Tx) -> None:
            if caller.peer.identity.role == "admin" or was_asked(tx, caller.peer, params.call_id):
                self._invoker.report(tx, caller.peer, params.call_id, outcome)
            else:
                caller.peer.notify(rpc.ACK, rpc.CallRef(params.call_id))

        await caller.write(report)
        return Done()
