from msgspec import structs

from kernova_client.errors import InvalidParams
from kernova_client.protocol import handlers as rpc
from kernova_client.protocol.base import Failure
from kernovad.api.caller import Caller, serves
from kernovad.engine import Engine, Run, RunOptions, runs, start
from kernovad.handlers import Handler, Peers
from kernovad.kinds.step import STEP, StepInput
from kernovad.store import Store, Tx, load


class StepApi:
    def __init__(self, store: Store, engine: Engine, peers: Peers) -> None:
        self._db = store.reader
        self._engine = engine
        self._peers = peers
        store.listen(runs.ENDED, self._retire)

    @serves(rpc.STEP)
    async def step(self, caller: Caller, params: rpc.RunStep) -> rpc.StepOutcome:
        if caller.parent is None:
            raise InvalidParams("A step is made from inside a handler. Give `parent`.", field="parent")

        def begin(tx: Tx, options: RunOptions) -> str:
            step = StepInput(params.name, params.idempotent, params.timeout_ms)
            return start(tx, STEP, step, structs.replace(options, name=params.name))

        run = runs.require(self._db, await caller.start(STEP.kind, begin, is_effect=not params.idempotent))
        if run.ended_at is None:
            self._peers.offer(caller.peer, _handler(run))
            run = await self._engine.wait(run.id)
        return rpc.StepOutcome(load(run.output), load(run.error, Failure))

    def _retire(self, run: Run) -> None:
        if run.kind == STEP.kind:
            self._peers.retire(_handler(run))


def _handler(step: Run) -> Handler:
    return Handler(step.app, STEP.kind, step.id)
