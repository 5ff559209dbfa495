"""Agents, and the two `run.*` methods that apply only to an agent's run."""

from kernova_client.protocol import agents as rpc
from kernova_client.protocol import runs as runs_rpc
from kernova_client.protocol.base import Done, Listing, Page, Remove
from kernovad.agents import AGENTS
from kernovad.agents.forks import start_fork
from kernovad.agents.prompt.past import past_prompt
from kernovad.api.caller import Caller, serves
from kernovad.engine import RunOptions, runs
from kernovad.memory import Memory
from kernovad.models import Models
from kernovad.store import Store, Tx


class AgentApi:
    def __init__(self, store: Store, models: Models, memory: Memory) -> None:
        self._store = store
        self._models = models
        self._memory = memory

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Agent]:
        return await self._store.read(lambda db: AGENTS.page(db, params))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(lambda tx: AGENTS.remove(tx, caller.app, params.name, only_there=caller.chose_app))
        return Done()

    @serves(runs_rpc.PROMPT)
    async def prompt(self, caller: Caller, params: runs_rpc.GetPrompt) -> runs_rpc.Prompt:
        db = self._store.reader
        return past_prompt(db, self._memory, runs.require(db, params.run_id, caller.scope), params.step)

    @serves(runs_rpc.FORK)
    async def fork(self, caller: Caller, params: runs_rpc.ForkRun) -> runs_rpc.Started:
        def fork(tx: Tx) -> runs_rpc.Started:
            original = runs.require(tx, params.run_id, caller.scope)
            model = self._models.choose(params.model, app=original.app) if params.model else None
            options = RunOptions(instance=caller.peer.instance_id)
            return runs_rpc.Started(start_fork(tx, original, params, model, options))

        return await caller.write(fork)
