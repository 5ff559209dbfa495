from kernova_client.errors import Conflict, InvalidParams
from kernova_client.protocol import durable as rpc
from kernova_client.protocol.agents import Agent
from kernova_client.protocol.base import Done, Params
from kernovad.api.caller import Caller, serves
from kernovad.definitions import pinned
from kernovad.engine import Run, emit_event, runs
from kernovad.handlers import open_attempt, replay, waits
from kernovad.kinds.ask import ASK, AskInput
from kernovad.kinds.workflow import WORKFLOW, WorkflowInput
from kernovad.store import Reader, Store, Tx, load


class DurableApi:
    def __init__(self, store: Store) -> None:
        self._store = store

    @serves(rpc.POLL)
    async def poll(self, caller: Caller, params: rpc.Poll) -> rpc.Polled:
        def poll(tx: Tx) -> rpc.Polled:
            return waits.poll(tx, runs.require(tx, _attempt(tx, params).run_id), params)

        return await caller.write(poll)

    @serves(rpc.RECORDS)
    async def records(self, caller: Caller, params: Params) -> rpc.Records:
        db = self._store.reader
        attempt = _attempt(db, params)
        return rpc.Records(waits.recorded(db, runs.require(db, attempt.run_id), attempt.scope))

    @serves(rpc.REPLAYED)
    async def replayed(self, caller: Caller, params: rpc.Replayed) -> Done:
        def revisit(tx: Tx) -> Done:
            for run_id in params.run_ids:
                caller.replay.revisit(tx, run_id)
            return Done()

        return await caller.write(revisit)

    @serves(rpc.SIGNAL)
    async def signal(self, caller: Caller, params: rpc.Signal) -> Done:
        def send(tx: Tx) -> Done:
            run = runs.require(tx, params.run_id, caller.scope)
            if run.ended_at is not None:
                raise Conflict(
                    f"Run {run.id} is {run.status}, so it can receive no signal.", status=run.status
                )
            if not _is_code(tx, run):
                raise Conflict(
                    f"Run {run.id} receives no signals. Only a workflow's function and an agent's own code do."
                )
            waits.send_signal(tx, run, params.name, params.data)
            emit_event(tx, run, "run.signalled", {"name": params.name})
            return Done()

        return await caller.write(send, effect=("signal", params.name))


def _attempt(db: Reader, params: Params) -> replay.HandlerAttempt:
    attempt = open_attempt(db, params.parent.call_id) if params.parent else None
    if attempt is None or not attempt.is_replayed:
        raise InvalidParams(
            "This is called from inside durable code that is running. Give `parent`.", field="parent"
        )
    return attempt


def _is_code(db: Reader, run: Run) -> bool:
    if run.kind == WORKFLOW.kind:
        return load(run.input, WorkflowInput).code is not None
    return run.kind == ASK.kind and pinned(db, load(run.input, AskInput).definition, Agent).custom
