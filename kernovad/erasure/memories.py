"""Forgetting a memory, with the copies of it in tool calls, tool results, events and summaries.

A prompt names a memory by its id, so it needs nothing here. The text of messages is not changed.
"""

import contextlib
import re
from typing import Any, NamedTuple

import msgspec

from kernova_client.protocol.memory import MemoryEntry, ShownFor
from kernova_client.protocol.tools import ToolFailed
from kernovad.engine import Run
from kernovad.erasure import scrubber
from kernovad.kinds import REMOVED
from kernovad.memory import Memory, memories
from kernovad.store import Reader, Store, Tx, dump, load
from kernovad.tools.built_ins import Arguments, BuiltIn
from kernovad.tools.source import Call, Commit

# A shorter text, such as "yes", is a copy only where it stands alone.
_MIN_QUOTED_CHARS = 8
_MAX_SHOWN_FOR = 1000

# Each place that may hold a copy: its table, its column, and the condition for one owner's rows.
_OF_RUNS = "run_id IN (SELECT id FROM runs WHERE :owner IN ('', owner))"
_OF_THREADS = "thread IN (SELECT id FROM threads WHERE :owner IN ('', owner))"
_COLUMNS_WITH_COPIES = [
    ("messages", "body", _OF_THREADS),
    ("thread_log", "body", _OF_THREADS),
    ("steps", "result", _OF_RUNS),
    ("approvals", "arguments", ":owner IN ('', owner) AND status != 'pending'"),
    ("events", "data", ":owner IN ('', owner)"),
    ("runs", "output", ":owner IN ('', owner) AND kind = 'tool'"),
    ("runs", "input", ":owner IN ('', owner) AND kind = 'tool' AND ended_at IS NOT NULL"),
]


class Copy(NamedTuple):
    table: str
    column: str
    rowid: int
    found: str
    cleaned: str


class Traces(NamedTuple):
    copies: list[Copy]
    shown_for: list[ShownFor]


def find_traces(db: Reader, entry: MemoryEntry) -> Traces:
    """It reads the owner's whole history, so call it off the loop."""
    erased = [entry, *memories.summaries_of(db, entry)]
    cleaner = _Cleaner(erased)
    bindings = {"owner": "" if entry.shared else entry.owner, "marks": dump(cleaner.marks)}
    copies = []
    for table, column, condition in _COLUMNS_WITH_COPIES:
        is_running = "(SELECT ended_at IS NULL FROM runs WHERE id = run_id)" if table == "steps" else "0"
        rows = db.connection.execute(
            f"""SELECT rowid, {column}, {is_running} FROM {table} AS place WHERE {condition}
            AND EXISTS (SELECT 1 FROM json_each(:marks) AS mark WHERE instr(place.{column}, mark.value))""",
            bindings,
        )
        for rowid, text, running in rows:
            value = load(text)
            is_whole_copy = table in ("approvals", "events", "runs")
            cleaned = cleaner.everywhere(value) if is_whole_copy else cleaner.in_calls(value, bool(running))
            if cleaned != value:
                copies.append(Copy(table, column, rowid, text, dump(cleaned)))
    return Traces(copies, _shown_for(db, bindings["owner"], [each.id for each in erased]))


def forget(tx: Tx, memory: Memory, entry: MemoryEntry, traces: Traces, run: Run | None = None) -> None:
    for table, column, rowid, found, cleaned in traces.copies:
        # A scrub may have renumbered the rows since they were read.
        if not tx.execute(
            f"UPDATE {table} SET {column} = ? WHERE rowid = ? AND {column} = ?", (cleaned, rowid, found)
        ):
            tx.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (cleaned, found))
        if table == "messages":
            _drop_summaries(tx, tx.value("SELECT thread FROM messages WHERE id = ?", (rowid,)), rowid)
    if len(entry.content) >= _MIN_QUOTED_CHARS:
        sql = """SELECT id FROM threads WHERE ?1 IN ('', owner) AND (instr(summary, ?2)
            OR EXISTS (SELECT 1 FROM past_summaries AS past WHERE thread = id AND instr(past.summary, ?2)))"""
        for (thread,) in tx.all(sql, ("" if entry.shared else entry.owner, entry.content)):
            _drop_summaries(tx, thread, 0)
    memory.forget(tx, entry, run)
    scrubber.request(tx)


class Forget(Arguments):
    """Delete a stored fact for good, if the user asks."""

    id: str


def forget_tool(store: Store, memory: Memory) -> BuiltIn[Forget]:
    async def run(call: Call, fact: Forget) -> Commit:
        entry = memories.require(store.reader, fact.id, call.run.memory_owner)
        if entry.shared:
            raise ToolFailed("That fact is shared among all owners, so an agent cannot delete it.")
        traces = await store.read(lambda db: find_traces(db, entry))

        def delete(tx: Tx) -> dict[str, str]:
            forget(tx, memory, entry, traces, call.run)
            return {"forgotten": entry.id}

        return Commit(delete)

    return BuiltIn("forget", Forget, run)


class _Cleaner:
    def __init__(self, entries: list[MemoryEntry]) -> None:
        self._ids = {entry.id for entry in entries}
        self._texts = sorted({entry.content.strip() for entry in entries}, key=len, reverse=True)
        longest_words = (
            max(re.findall(r"[A-Za-z0-9]+", text[:200]), key=len, default="") for text in self._texts
        )
        self.marks = [*self._ids, *longest_words]
        """Strings to search for. A row with a copy contains one of them, however its JSON is escaped."""

    def in_calls(self, value: Any, is_running: bool) -> Any:
        """A message, a log entry or a step's result, with only its tool calls, results and reasoning cleaned."""
        if not isinstance(value, dict):
            return value
        if (
            value.get("role") == "tool"
            or value.get("type") in ("result", "tool_results")
            or value.keys() & {"request", "value"}
        ):
            return self.everywhere(value)
        cleaned = dict(value)
        if "message" in value:
            cleaned["message"] = self.in_calls(value["message"], is_running)
        for field in value.keys() & {"toolCalls", "calls"}:
            # A call that has yet to be made must be made as it was written.
            cleaned[field] = [
                call if is_running and call.get("name") != "remember" else self._call(call)
                for call in value[field]
            ]
        return cleaned

    def everywhere(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.everywhere(each) for each in value]
        if isinstance(value, dict):
            is_entry = isinstance(value.get("id"), str) and value["id"] in self._ids and "content" in value
            # These say what a record is, so a memory that reads "user" must not change them.
            cleaned = {
                name: each
                if name in ("role", "type", "status", "name") and each in self._texts
                else self.everywhere(each)
                for name, each in value.items()
            }
            return cleaned | {"content": REMOVED} if is_entry else cleaned
        return self._text(value) if isinstance(value, str) else value

    def _call(self, call: dict[str, Any]) -> dict[str, Any]:
        return call | {"arguments": self.everywhere(call.get("arguments"))}

    def _text(self, text: str) -> str:
        if text.strip() in self._texts:
            return REMOVED
        if not any(mark in text for mark in self.marks):
            return text
        if text.startswith(("{", "[")):
            with contextlib.suppress(msgspec.DecodeError, RecursionError):
                value = load(text)
                return text if (cleaned := self.everywhere(value)) == value else dump(cleaned)
            # JSON that was cut short cannot be taken apart.
            if any(f'"{id}"' in text for id in self._ids):
                return REMOVED
        for own in self._texts:
            if len(own) >= _MIN_QUOTED_CHARS:
                text = text.replace(own, REMOVED).replace(dump(own)[1:-1], REMOVED)
                # An event holds only the start of a long text.
                if (
                    text.endswith("…")
                    and (start := text.find(own[:40])) >= 0
                    and own.startswith(text[start:-1])
                ):
                    text = text[:start] + REMOVED
        return text


def _shown_for(db: Reader, owner: str, ids: list[str]) -> list[ShownFor]:
    """A run's steps name it for as long as the run is retained, and a thread's messages for longer."""
    names_it = "EXISTS (SELECT 1 FROM json_each(:ids) AS each WHERE instr({}, each.value))"
    rows = db.all(
        f"""SELECT run_id, owner, max(thread) FROM (
            SELECT run_id, owner, input ->> 'threadId' AS thread FROM runs JOIN steps ON run_id = runs.id
            WHERE :owner IN ('', owner) AND kind = 'ask' AND {names_it.format("result")}
            UNION SELECT run_id, owner, name FROM threads JOIN messages ON thread = threads.id
            WHERE :owner IN ('', owner) AND run_id IS NOT NULL AND {names_it.format("context")}
        ) GROUP BY run_id ORDER BY run_id LIMIT {_MAX_SHOWN_FOR}""",
        {"owner": owner, "ids": dump([f'"{id}"' for id in ids])},
    )
    return [ShownFor(*row) for row in rows]


def _drop_summaries(tx: Tx, thread: int, message: int) -> None:
    """A summary may put a copy in other words. The thread is summarised again, from its cleaned messages."""
    tx.execute("DELETE FROM past_summaries WHERE thread = ? AND through >= ?", (thread, message))
    tx.execute(
        "UPDATE threads SET summary = NULL, summary_through = 0 WHERE id = ? AND summary_through >= ?",
        (thread, message),
    )
