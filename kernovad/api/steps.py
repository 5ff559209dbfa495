from msgspec import structs

from kernova_client.errors import InvalidParams
from kernova_client.protocol import handlers as rpc
from kernova_client.protocol.base import Failure
from kernovad.api.caller import Caller, serves
from kernovad.automation.programs import CALL, FIRST_KEY
from kernovad.engine import Engine, Run, RunOptions, runs, start
from kernovad.handlers import Handler, Peers
from kernovad.handlers.invoker import note_call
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

        peer, is_claimed = caller.peer, False

        def begin(tx: Tx, options: RunOptions) -> str:
            nonlocal is_claimed
            # The run is stored, claimed and noted as begun in one commit, so a step costs two in all.
            is_claimed = bool(peer.instance_id and peer.keeps_results)
            # Its lane is that of children, which has no limit.
            options = structs.replace(options, name=params.name, claim=lambda _tx, _lane: is_claimed)
            step = StepInput(params.name, params.idempotent, params.timeout_ms)
            run_id = start(tx, STEP, step, options)
            if is_claimed:
                note_call(tx, run_id, FIRST_KEY, CALL.name, peer, idempotent=params.idempotent)
            return run_id

        run = runs.require(self._db, await caller.start(STEP.kind, begin, is_effect=not params.idempotent))
        if run.ended_at is None:
            # A step that an earlier attempt stored may be parked, waiting for this offer.
            self._peers.offer(peer, _handler(run), is_awaited=not is_claimed)
            run = await self._engine.wait(run.id)
        return rpc.StepOutcome(load(run.output), load(run.error, Failure))

    def _retire(self, run: Run) -> None:
        if run.kind == STEP.kind:
            self._peers.retire(_handler(run))


def _handler(step: Run) -> Handler:
    return Handler(step.app, STEP.kind, step.id)
