"""Exposure: a run is exposed once it holds text from outside, which may contain a prompt injection.

The mark is never lifted. It passes down to what a run starts (see `engine.start`), up to the runs that wait for
its result, to its thread, and to the memories that it stores.
"""

from collections.abc import Sequence

from kernova_client.protocol.tools import Tool
from kernovad.engine import Run, runs
from kernovad.kinds.ask import ASK, AskInput
from kernovad.memory import memories
from kernovad.store import Reader, Tx, dump, load
from kernovad.tools import links

_READS_OUTSIDE = {
    *("http-fetch", "web-search", "image-describe", "search_documents"),
    *("file-read", "file-search", "database-query", "shell-exec", "code-eval"),
}
_MODEL_SOURCES = ("agent", "consolidation")


def reads_outside(tool: Tool) -> bool:
    return tool.source == "mcp" or (tool.acts_as or tool.name) in _READS_OUTSIDE


def is_exposed(db: Reader, run: Run) -> bool:
    """As of this moment: a thread may take in a message or a file while one of its runs is under way."""
    for each in runs.lineage(db, runs.require(db, run.id)):
        if each.exposed:
            return True
        if thread_id := _thread_of(each):
            sql = "SELECT exposed FROM threads WHERE owner = ? AND name = ?"
            others = runs.unfinished_on_thread(db, run.owner, thread_id)
            if db.value(sql, (run.owner, thread_id)) or any(other.exposed for other in others):
                return True
    return False


def expose(tx: Tx, run: Run) -> None:
    for each in runs.lineage(tx, run):
        runs.expose(tx, each.id)
        if thread_id := _thread_of(each):
            tx.execute("UPDATE threads SET exposed = 1 WHERE owner = ? AND name = ?", (run.owner, thread_id))


def show_memories(tx: Tx, run: Run, ids: Sequence[str]) -> None:
    """Note that a run has been shown these entries."""
    rows = tx.all(
        """SELECT exposed, source, content FROM memories JOIN entries USING (id)
        WHERE id IN (SELECT value FROM json_each(?))""",
        (dump([memories.number(id) for id in ids]),),
    )
    if any(exposed for exposed, _, _ in rows):
        expose(tx, run)
    links.give(tx, run, links.in_value([text for _, source, text in rows if source not in _MODEL_SOURCES]))


def show_threads(tx: Tx, run: Run, names: Sequence[str]) -> None:
    """Note that a run has been shown messages of these threads."""
    sql = "SELECT max(exposed) FROM threads WHERE owner = ? AND name IN (SELECT value FROM json_each(?))"
    if tx.value(sql, (run.owner, dump(names))):
        expose(tx, run)


def _thread_of(run: Run) -> str | None:
    return load(run.input, AskInput).thread_id if run.kind == ASK.kind else None
