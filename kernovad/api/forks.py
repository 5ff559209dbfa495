from kernova_client.protocol import runs as rpc
from kernovad.agents.forks import start_fork
from kernovad.api.caller import Caller, serves
from kernovad.engine import RunOptions, runs
from kernovad.models import Models
from kernovad.store import Tx


class ForkApi:
    def __init__(self, models: Models) -> None:
        self._models = models

    @serves(rpc.FORK)
    async def fork(self, caller: Caller, params: rpc.ForkRun) -> rpc.Started:
        def fork(tx: Tx) -> rpc.Started:
            original = runs.require(tx, params.run_id, caller.scope)
            model = self._models.choose(params.model, app=original.app) if params.model else None
            options = RunOptions(instance=caller.peer.instance_id)
            return rpc.Started(start_fork(tx, original, params, model, options))

        return await caller.write(fork)
