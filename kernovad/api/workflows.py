import contextlib
from collections.abc import Awaitable

from msgspec import structs

from kernova_client.errors import Ambiguous, NotFound
from kernova_client.protocol import plans
from kernova_client.protocol import workflows as rpc
from kernova_client.protocol.base import Done, Listing, Page, Remove
from kernova_client.protocol.runs import GetRun, Started
from kernovad.api.caller import Caller, serves
from kernovad.api.trust import not_public
from kernovad.budgets import RateLimits
from kernovad.engine import Engine, RunOptions, runs
from kernovad.kinds.workflow import PLAN, WORKFLOW
from kernovad.store import Reader, Store, Tx
from kernovad.workflows import WORKFLOWS, look_up, start_workflow
from kernovad.workflows.plans.planner import Planner
from kernovad.workflows.plans.views import plan_result
from kernovad.workflows.views import instance


class WorkflowApi:
    def __init__(self, store: Store, engine: Engine, planner: Planner, rates: RateLimits) -> None:
        self._store = store
        self._engine = engine
        self._planner = planner
        self._rates = rates

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Workflow]:
        return await self._store.read(lambda db: WORKFLOWS.page(db, params))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        def remove(tx: Tx) -> Done:
            workflow = look_up(tx, caller.app, params.name, only_there=caller.chose_app)
            WORKFLOWS.remove(tx, workflow.app, workflow.id)
            return Done()

        return await caller.write(remove)

    @serves(rpc.START)
    async def start(self, caller: Caller, params: rpc.RunWorkflow) -> Started:
        return Started(await self._start(caller, params))

    @serves(rpc.RUN)
    async def run(self, caller: Caller, params: rpc.RunWorkflow) -> rpc.WorkflowInstance:
        run = await self._engine.wait(await self._start(caller, params))
        return await self._store.read(lambda db: instance(db, run))

    @serves(rpc.GET)
    async def get(self, caller: Caller, params: GetRun) -> rpc.WorkflowInstance:
        def get(db: Reader) -> rpc.WorkflowInstance:
            run = runs.require(db, params.run_id, caller.scope)
            if run.kind != WORKFLOW.kind:
                raise NotFound(f"The run `{run.id}` is not a workflow's. See run.get.")
            return instance(db, run)

        return await self._store.read(get)

    @serves(plans.PLAN)
    async def plan(self, caller: Caller, params: plans.Plan) -> plans.IntentResult[plans.PlanData]:
        def begin(tx: Tx, options: RunOptions) -> str:
            run_id = self._planner.start(tx, params, options)
            self._rates.admit(tx, options)
            return run_id

        run = await self._engine.wait(await caller.start(PLAN.kind, begin))
        return await self._store.read(lambda db: plan_result(db, run))

    def _start(self, caller: Caller, params: rpc.RunWorkflow) -> Awaitable[str]:
        def begin(tx: Tx, options: RunOptions) -> str:
            if caller.is_user:
                workflow = _public_workflow(tx, caller.app, params.id)
                # A workflow's asks are children, and free, so a user could otherwise get round the limit.
                self._rates.admit(tx, options)
            else:
                workflow = look_up(tx, caller.app, params.id, only_there=caller.chose_app)
            return start_workflow(
                tx, workflow, params.input, structs.replace(options, timeout_ms=params.timeout_ms)
            )

        return caller.start(WORKFLOW.kind, begin)


def _public_workflow(db: Reader, app: str, id: str) -> rpc.Workflow:
    with contextlib.suppress(NotFound, Ambiguous):
        if (workflow := look_up(db, app, id)).public:
            return workflow
    raise not_public("workflow", id)
