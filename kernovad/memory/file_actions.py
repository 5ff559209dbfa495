"""The watcher actions `memory` and `ingest`. Each looks at the file as it is now, whatever the change was."""

import asyncio
import logging
from pathlib import Path

from kernova_client._documents import read_file
from kernova_client.protocol.memory import Maintained, Remember
from kernova_client.protocol.rag import Ingest, UnreadableDocument
from kernovad.engine import Effect, Engine, StepCall, runs
from kernovad.engine.lifecycle import emit_event
from kernovad.kinds.files import FileChange
from kernovad.memory import programs
from kernovad.memory.documents import Documents
from kernovad.memory.service import Memory
from kernovad.readers import formats
from kernovad.readers.pool import Readers
from kernovad.readers.values import File
from kernovad.store import Store, Tx

log = logging.getLogger(__name__)

_TAG = "file-change"
_EXCERPT_CHARS = 1000


class FileActions:
    def __init__(
        self, store: Store, readers: Readers, memory: Memory, documents: Documents, max_bytes: int
    ) -> None:
        self._store = store
        self._readers = readers
        self._memory = memory
        self._documents = documents
        self._max_bytes = max_bytes

    def bind(self, engine: Engine) -> None:
        engine.bind_program(programs.REMEMBER_FILE, programs.once(programs.NOTE_FILE))
        engine.bind_program(programs.INGEST_FILE, programs.once(programs.SYNC_FILE))
        engine.bind(programs.NOTE_FILE, self._note)
        engine.bind(programs.SYNC_FILE, self._sync)

    async def _note(self, call: StepCall, change: FileChange) -> Effect[Maintained]:
        excerpt = await self._excerpt(change.path)
        content = f"File {change.event}: {change.path}\n{excerpt}".strip()
        note = Remember(content, "working", [_TAG, change.event], source=change.path)

        def remember(tx: Tx) -> Maintained:
            runs.expose(tx, call.run.id)
            self._memory.remember(tx, call.run.owner, note, call.run)
            return Maintained(1)

        return remember

    async def _sync(self, call: StepCall, change: FileChange) -> Effect[Maintained]:
        """A file that cannot be read fails the run with the cause, and keeps its last good version."""
        owner, path = call.run.owner, Path(change.path)
        data = (
            await asyncio.to_thread(read_file, path, self._max_bytes)
            if await asyncio.to_thread(path.is_file)
            else None
        )
        if data is None or (not data.strip() and formats.by_name(change.path) not in formats.BINARY_FORMATS):
            return lambda tx: Maintained(int(self._documents.remove(tx, owner, change.path)))

        def report(stage: str, done: int, total: int) -> None:
            progress = {"text": f"{stage} {path.name}: {done} of {total}"}
            written = self._store.write(lambda tx: emit_event(tx, call.run, "run.progress", progress))
            written.add_done_callback(lambda written: written.exception())  # Progress may be lost.

        # It commits apart from the step, which is safe: ingesting the same file again changes nothing.
        document = await self._documents.ingest(
            owner, Ingest(source=change.path, data=data), self._store.write, report
        )
        for warning in document.warnings:
            log.warning("%s: %s", change.path, warning)
        return lambda tx: Maintained(document.chunks)

    async def _excerpt(self, path: str) -> str:
        try:
            data = await asyncio.to_thread(read_file, Path(path), self._max_bytes)
            return (await self._readers.read(File(data, path))).markdown[:_EXCERPT_CHARS]
        except UnreadableDocument:
            return ""
