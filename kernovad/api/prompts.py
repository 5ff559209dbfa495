from kernova_client.protocol import runs as rpc
from kernovad.agents.prompt.past import past_prompt
from kernovad.api.caller import Caller, serves
from kernovad.engine import runs
from kernovad.memory import Memory
from kernovad.store import Store


class PromptApi:
    def __init__(self, store: Store, memory: Memory) -> None:
        self._db = store.reader
        self._memory = memory

    @serves(rpc.PROMPT)
    async def prompt(self, caller: Caller, params: rpc.GetPrompt) -> rpc.Prompt:
        return past_prompt(
            self._db, self._memory, runs.require(self._db, params.run_id, caller.scope), params.step
        )
