"""A thread's history: the turns that have ended, which are stored as messages, and those that have not."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from msgspec import structs

from kernova_client.protocol.base import Page
from kernova_client.protocol.messages import Message
from kernova_client.protocol.threads import ListMessages, ThreadContext
from kernovad import approvals
from kernovad.approvals.table import pending_under
from kernovad.engine import Run, runs, steps
from kernovad.engine.steps import Record
from kernovad.kinds.ask import Answer, AskInput
from kernovad.store import Reader, Tx, load
from kernovad.threads import entries, lock, log, threads, turns
from kernovad.threads.entries import Entry
from kernovad.threads.window import Windows

_STILL_WORKING = "[I am still working on that request.]"


class History:
    def __init__(self, windows: Windows, *, is_kept: bool) -> None:
        self.is_kept = is_kept
        """The setting `thread_history`."""
        self._windows = windows

    def context(self, db: Reader, thread: int, through: int) -> ThreadContext:
        """The summary and the window, up to the message `through`."""
        return self._windows.context(db, thread, through)

    def next_context(self, db: Reader, owner: str, thread_id: str, thread: int) -> ThreadContext:
        """What the next ask would be shown: the window, and the turns that have started and not ended."""
        context = self._windows.context(db, thread)
        for run, rest in _unstored_turns(db, self._started(db, owner, thread_id)):
            status = _status(db, run)
            context.messages += [structs.replace(each.message, status=status) for each in rest]
        return context

    def store_unfinished(self, tx: Tx, run: Run, thread_id: str, thread: int) -> None:
        """Before a run takes its turn, store the turns that it overtakes, as far as they have got."""
        for other, rest in _unstored_turns(tx, self._started(tx, run.owner, thread_id, but=run.id)):
            threads.append(tx, thread, rest, other.id)

    def page(self, db: Reader, owner: str, query: ListMessages) -> Page[Message]:
        """What is not stored yet of the unfinished turns comes with the last page."""
        stored = threads.messages(db, threads.find(db, owner, query.thread_id), query)
        unfinished = runs.unfinished_on_thread(db, owner, query.thread_id) if self.is_kept else []
        items = stored.items
        if stored.next_cursor is None:
            items += [
                (run.id, each.message) for run, rest in _unstored_turns(db, unfinished) for each in rest
            ]
        statuses = {run.id: _status(db, run) for run in unfinished}
        messages = [structs.replace(message, status=statuses.get(run_id or "")) for run_id, message in items]
        return Page(messages, stored.next_cursor)

    def add(self, tx: Tx, owner: str, thread_id: str, messages: list[Message]) -> int:
        """Append messages that belong to no run, and return the thread."""
        thread = threads.ensure(tx, owner, thread_id)
        threads.append(tx, thread, [Entry(message) for message in messages])
        log.append_messages(tx, owner, thread_id, None, messages)
        return thread

    def reopen_turn(self, tx: Tx, run: Run) -> None:
        """A retried run replaces the messages that it left, unless the thread has gone on from them."""
        ask = turns.ask_on_thread(run)
        thread = threads.find(tx, run.owner, ask.thread_id or "") if ask else None
        if thread and not lock.is_held(tx, thread):
            threads.withdraw_last_turn(tx, thread, run.id)

    def end_turn(self, tx: Tx, run: Run) -> None:
        """Store the messages of a run that has ended, log how it ended, and release the lock."""
        ask = turns.ask_on_thread(run)
        if ask is None:
            return
        records = steps.of_run(tx, run.id)
        rounds, has_started = list(turns.ended_rounds(records)), turns.PREPARE_KEY in records
        # A run that never started has the answer of another, which has put it in the thread.
        answer = load(run.output, Answer) if has_started else None

        if ask.sent or (has_started and self.is_kept):
            log.finish(tx, run, ask, rounds, answer)

        block = turns.messages_of(rounds)
        if answer and not (block and block[-1].role == "assistant" and block[-1].content == answer.answer):
            block.append(Message("assistant", answer.answer))
        # An ask that no model took up is left out, or one overlong goal would spoil the thread for good.
        # A process's result is of bounded length, and nobody would send it again.
        if self.is_kept and (block or (ask.is_waking and has_started)):
            self._store(tx, run, ask, [*_opening(ask, records), *map(Entry, block)])
        lock.release(tx, run.id)

    def _store(self, tx: Tx, run: Run, ask: AskInput, turn: list[Entry]) -> None:
        if thread := threads.find(tx, run.owner, ask.thread_id or ""):
            threads.append(tx, thread, entries.unstored(entries.of_run(tx, run.id), turn), run.id)
            self._windows.slide(tx, thread, run.app, run)

    def _started(self, db: Reader, owner: str, thread_id: str, but: str | None = None) -> list[Run]:
        """The unfinished runs that have begun their turn, such as those that wait for an approval."""
        unfinished = runs.unfinished_on_thread(db, owner, thread_id, but) if self.is_kept else []
        return [run for run in unfinished if steps.get(db, run.id, turns.PREPARE_KEY)]


def request_approval(tx: Tx, run: Run, question: approvals.Question) -> str:
    """Ask a person, who may take a day to answer. Meanwhile the thread's later asks go ahead, and see this turn."""
    for blocked in lock.runs_blocked_by(tx, run):
        if ask := turns.ask_on_thread(blocked):
            lock.release(tx, blocked.id)
            if log.has_run(tx, blocked.id):
                log.catch_up(tx, blocked, ask, turns.rounds(steps.of_run(tx, blocked.id)))
                log.append(tx, run.owner, ask.thread_id or "", blocked.id, "approval", text=question.message)
    return approvals.request(tx, run, question)


def _opening(ask: AskInput, records: Mapping[str, Record]) -> list[Entry]:
    record = records.get(turns.PREPARE_KEY)
    return (load(record.result if record else None, turns.Prepared) or turns.Prepared()).opening(ask)


def _status(db: Reader, run: Run) -> Literal["running", "awaiting_approval"]:
    return "awaiting_approval" if pending_under(db, run.id) else "running"


def _unstored_turns(db: Reader, unfinished: Iterable[Run]) -> Iterator[tuple[Run, list[Entry]]]:
    """Each of these runs, with what its thread does not hold yet of its turn so far."""
    steered: set[str] = set()
    for run in unfinished:
        if run.id in steered:
            continue
        records = steps.of_run(db, run.id)
        rounds = list(turns.rounds(records))
        steered.update(each.run_id for round in rounds for each in round.steering)
        pending = pending_under(db, run.id)
        said = turns.messages_of(rounds, entries.AWAITING_APPROVAL if pending else entries.RUNNING)
        turn = [*_opening(load(run.input, AskInput), records), *map(Entry, said)]
        # An agent that is written as code waits with no call to show for it.
        if pending and turn[-1].message.role == "user":
            question = Message("assistant", f"[This is awaiting approval: {pending[0].message}]")
            turn.append(Entry(question, is_inserted=True))
        rest = entries.unstored(entries.of_run(db, run.id), turn)
        # A late result tells the model to go on with its request, which another turn must not take up.
        if rest and rest[-1].is_inserted and rest[-1].message.role == "user":
            rest.append(Entry(Message("assistant", _STILL_WORKING), is_inserted=True))
        yield run, rest
