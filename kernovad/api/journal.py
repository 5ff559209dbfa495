from kernova_client.protocol import journal as rpc
from kernova_client.protocol.base import Page
from kernovad.api.caller import Caller, serves
from kernovad.api.memory import owner_scope, run_to_end
from kernovad.engine import Engine
from kernovad.memory import Journal, programs
from kernovad.models import Models


class JournalApi:
    def __init__(self, engine: Engine, journal: Journal, models: Models, model: str | None) -> None:
        self._engine = engine
        self._journal = journal
        self._models = models
        self._model = model

    @serves(rpc.ADD)
    async def add(self, caller: Caller, params: rpc.AddJournalEntry) -> rpc.JournalEntry:
        return await caller.write(lambda tx: self._journal.add(tx, caller.owner, params, caller.parent))

    @serves(rpc.LIST)
    async def list_entries(self, caller: Caller, params: rpc.ListJournal) -> Page[rpc.JournalEntry]:
        return await self._journal.listed(owner_scope(caller), params)

    @serves(rpc.SEARCH)
    async def search(self, caller: Caller, params: rpc.SearchJournal) -> list[rpc.JournalEntry]:
        return await self._journal.search(caller.owner, params)

    @serves(rpc.REFLECT)
    async def reflect(self, caller: Caller, params: rpc.Reflect) -> rpc.JournalEntry:
        job = programs.Reflection(
            params.session_id, params.limit, self._models.choose(params.model, self._model, app=caller.app)
        )
        return await run_to_end(caller, self._engine, programs.REFLECT, job)

    @serves(rpc.START_SESSION)
    async def start_session(self, caller: Caller, params: rpc.StartSession) -> rpc.JournalSession:
        return await caller.write(lambda tx: self._journal.start_session(tx, caller.owner, params.goal))

    @serves(rpc.END_SESSION)
    async def end_session(self, caller: Caller, params: rpc.EndSession) -> rpc.JournalSession:
        return await caller.write(lambda tx: self._journal.end_session(tx, caller.owner, params))
