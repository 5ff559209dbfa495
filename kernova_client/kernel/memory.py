import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kernova_client._documents import IngestReport, Skipped, files_in, read_file, shown
from kernova_client._wire import build
from kernova_client.errors import LimitExceeded
from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import journal, memory, rag, threads
from kernova_client.protocol.journal import JournalEntry, JournalType
from kernova_client.protocol.memory import ContextWindow

# A file is read whole and sent in one message, so this is far above what any daemon accepts by default.
_MOST_FILE_BYTES = 2**27


class Memory(Proxy):
    remember = Remote(memory.REMEMBER)
    recall = Remote(memory.RECALL)
    list = Remote(memory.LIST)
    get = Remote(memory.GET)
    forget = Remote(memory.FORGET)
    promote = Remote(memory.PROMOTE)
    stats = Remote(memory.STATS)
    context = Remote(memory.CONTEXT)
    decay = Remote(memory.DECAY)
    cleanup = Remote(memory.CLEANUP)
    consolidate = Remote(memory.CONSOLIDATE)
    constitution = Remote(memory.CONSTITUTION)

    def format_context_for_prompt(self, context: ContextWindow) -> str:
        """The result of `context` as Markdown, as an agent is shown it. This makes no call."""
        return memory.format_context(context)


class Threads(Proxy):
    add_message = Remote(threads.ADD_MESSAGE)
    get_context = Remote(threads.GET_CONTEXT)
    messages = Remote(threads.MESSAGES)
    send = Remote(threads.SEND)
    follow = Remote(threads.FOLLOW)
    list = Remote(threads.LIST)
    remove = Remote(threads.REMOVE)


class Rag(Proxy):
    ingest = Remote(rag.INGEST)
    query = Remote(rag.QUERY)
    list = Remote(rag.LIST)
    remove = Remote(rag.REMOVE)

    async def ingest_files(
        self,
        *paths: str | os.PathLike[str],
        owner: str | None = None,
        shared: bool = False,
        on_progress: Callable[[int, int], object] | None = None,
    ) -> IngestReport:
        """Ingest files and folders, each file under its absolute path, and report those that were refused.

        `on_progress` is told how many files are done, and of how many.
        """
        report = IngestReport()
        roots = [Path(os.path.abspath(Path(path).expanduser())) for path in paths]  # noqa: PTH100
        files = await asyncio.to_thread(files_in, roots, report.skipped)
        for done, file in enumerate(files):
            if on_progress:
                on_progress(done, len(files))
            try:
                data = await asyncio.to_thread(read_file, file, _MOST_FILE_BYTES)
                report.documents.append(
                    await self.ingest(source=str(file), data=data, owner=owner, shared=shared)
                )
            except (rag.UnreadableDocument, LimitExceeded) as error:
                report.skipped.append(Skipped(shown(file), error.message))
        if on_progress:
            on_progress(len(files), len(files))
        return report


class Journal(Proxy):
    add = Remote(journal.ADD)
    list = Remote(journal.LIST)
    search = Remote(journal.SEARCH)
    reflect = Remote(journal.REFLECT)
    start_session = Remote(journal.START_SESSION)
    end_session = Remote(journal.END_SESSION)

    async def thought(self, content: str, **options: Any) -> JournalEntry:
        return await self._add("thought", content, **options)

    async def observation(self, content: str, **options: Any) -> JournalEntry:
        return await self._add("observation", content, **options)

    async def decision(self, content: str, confidence: float | None = None, **options: Any) -> JournalEntry:
        return await self._add("decision", content, confidence=confidence, **options)

    async def action(
        self,
        content: str,
        tool_id: str | None = None,
        input: object = None,
        output: object = None,
        duration_ms: int | None = None,
        **options: Any,
    ) -> JournalEntry:
        """For something done outside Kernova: its own tool calls are in the journal already."""
        details = {"toolId": tool_id, "input": input, "output": output, "durationMs": duration_ms}
        metadata = {name: value for name, value in details.items() if value is not None}
        return await self._add("action", content, metadata=metadata | options.pop("metadata", {}), **options)

    async def error(self, content: str, **options: Any) -> JournalEntry:
        return await self._add("error", content, **options)

    async def milestone(self, content: str, **options: Any) -> JournalEntry:
        return await self._add("milestone", content, **options)

    async def _add(self, kind: JournalType, content: str, **options: Any) -> JournalEntry:
        return await self._app._call(
            journal.ADD, build(journal.AddJournalEntry, content=content, type=kind, **options)
        )


class Owners(Proxy):
    remove = Remote(memory.REMOVE_OWNER)
