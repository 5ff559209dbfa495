"""The watcher actions `memory` and `ingest`. Each looks at the file as it is now, whatever the change was."""

import asyncio
from pathlib import Path

from kernova_client._documents import read_file
from kernova_client.errors import KernovaError
from kernova_client.protocol.memory import Maintained, Remember
from kernova_client.protocol.rag import Ingest, UnreadableDocument
from kernovad.engine import Effect, Engine, StepCall
from kernovad.kinds.files import FileChange
from kernovad.memory import programs
from kernovad.memory.documents.parser import as_text
from kernovad.memory.documents.service import Documents
from kernovad.memory.service import Memory
from kernovad.store import Tx

_TAG = "file-change"
_EXCERPT_CHARS = 1000


class FileActions:
    def __init__(self, memory: Memory, documents: Documents, max_bytes: int) -> None:
        self._memory = memory
        self._documents = documents
        self._max_bytes = max_bytes

    def bind(self, engine: Engine) -> None:
        engine.bind_program(programs.REMEMBER_FILE, programs.once(programs.NOTE_FILE))
        engine.bind_program(programs.INGEST_FILE, programs.once(programs.SYNC_FILE))
        engine.bind(programs.NOTE_FILE, self._note)
        engine.bind(programs.SYNC_FILE, self._sync)

    async def _note(self, call: StepCall, change: FileChange) -> Effect[Maintained]:
        excerpt = await asyncio.to_thread(self._excerpt, change.path)
        content = f"File {change.event}: {change.path}\n{excerpt}".strip()
        note = Remember(content, "working", [_TAG, change.event], source=change.path)

        def remember(tx: Tx) -> Maintained:
            self._memory.remember(tx, call.run.owner, note, call.run)
            return Maintained(1)

        return remember

    async def _sync(self, call: StepCall, change: FileChange) -> Effect[Maintained]:
        owner, path = call.run.owner, Path(change.path)

        def remove(tx: Tx) -> Maintained:
            return Maintained(int(self._documents.remove(tx, owner, change.path)))

        if not await asyncio.to_thread(path.is_file):
            return remove
        try:
            data = await asyncio.to_thread(read_file, path, self._max_bytes)
            store = await self._documents.prepare(owner, Ingest(source=change.path, data=data))
        except KernovaError:
            # The run fails with the cause, and what the file once said is no longer found.
            call.on_record(remove)
            raise
        return lambda tx: Maintained(store(tx).chunks)

    def _excerpt(self, path: str) -> str:
        try:
            return as_text(read_file(Path(path), self._max_bytes), path)[:_EXCERPT_CHARS]
        except UnreadableDocument:
            return ""
