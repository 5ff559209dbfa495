"""A thread's history: the turns that have ended, which are stored as messages, and those that have not."""

from collections.abc import Iterable

from msgspec import structs

from kernova_client.protocol.base import Failure, Page
from kernova_client.protocol.messages import Message
from kernova_client.protocol.threads import ListMessages, ThreadContext
from kernovad import approvals
from kernovad.approvals.table import pending_under
from kernovad.engine import Run, runs, steps
from kernovad.kinds.ask import Answer, AskInput
from kernovad.store import Reader, Tx, load
from kernovad.threads import lock, log, threads, turns
from kernovad.threads.window import Windows

_AWAITING_APPROVAL = "This call is awaiting approval, and has no result yet. Do not make it again."
_RUNNING = "This call is still running, and has no result yet. Do not make it again."


class History:
    def __init__(self, windows: Windows, *, is_kept: bool) -> None:
        self.is_kept = is_kept
        """The setting `thread_history`."""
        self._windows = windows

    def context(
        self, db: Reader, thread: int, unfinished: Iterable[str], through: int = 2**62
    ) -> ThreadContext:
        """What a model is shown: the window up to the message `through`, and then these unfinished turns."""
        context = self._windows.context(db, thread, through)
        context.messages += _unfinished_messages(db, filter(None, (runs.get(db, id) for id in unfinished)))
        return context

    def started_turns(self, db: Reader, owner: str, thread_id: str) -> list[str]:
        """The runs that have had their turn, and gave up the lock to wait for an approval."""
        unfinished = runs.unfinished_on_thread(db, owner, thread_id) if self.is_kept else []
        return [run.id for run in unfinished if steps.get(db, run.id, turns.PREPARE_KEY)]

    def page(self, db: Reader, owner: str, query: ListMessages) -> Page[Message]:
        """The unfinished turns come with the last page."""
        page = threads.messages(db, threads.find(db, owner, query.thread_id), query)
        if page.next_cursor is None and self.is_kept:
            page.items += _unfinished_messages(db, runs.unfinished_on_thread(db, owner, query.thread_id))
        return page

    def add(self, tx: Tx, owner: str, thread_id: str, messages: list[Message]) -> int:
        """Append messages that belong to no run, and return the thread."""
        thread = threads.ensure(tx, owner, thread_id)
        threads.append(tx, thread, messages)
        log.append_messages(tx, owner, thread_id, None, messages)
        return thread

    def end_turn(self, tx: Tx, run: Run) -> None:
        """Store the messages of a run that has ended, log how it ended, and release the lock."""
        ask = turns.ask_on_thread(run)
        if ask is None:
            return
        records = steps.of_run(tx, run.id)
        rounds, has_started = list(turns.rounds(records)), turns.PREPARE_KEY in records
        # A run that never started has the answer of another, which has put it in the thread.
        answer = load(run.output, Answer) if has_started else None

        if ask.sent or (has_started and self.is_kept):
            log.catch_up(tx, run, ask, rounds)
            if run.error:
                log.append(
                    tx, run.owner, ask.thread_id or "", run.id, "error", error=load(run.error, Failure)
                )
            elif answer:
                log.append(
                    tx,
                    run.owner,
                    ask.thread_id or "",
                    run.id,
                    "reply",
                    text=answer.answer,
                    output=answer.output,
                )

        block = turns.messages_of(rounds)
        if answer and not (block and block[-1].role == "assistant" and block[-1].content == answer.answer):
            block.append(Message("assistant", answer.answer))
        # An ask that no model took up is left out, or one overlong goal would spoil the thread for good.
        # A process's result is of bounded length, and nobody would send it again.
        if self.is_kept and (block or (ask.is_waking and has_started)):
            self._store(tx, run, ask, block)
        lock.release(tx, run.id)

    def _store(self, tx: Tx, run: Run, ask: AskInput, block: list[Message]) -> None:
        if thread := threads.find(tx, run.owner, ask.thread_id or ""):
            threads.append(tx, thread, [*turns.opening(ask), *block], run.id)
            self._windows.slide(tx, thread, run.app)


def request_approval(tx: Tx, run: Run, question: approvals.Question) -> str:
    """Ask a person, who may take a day to answer. Meanwhile the thread's later asks go ahead, and see this turn."""
    for blocked in lock.runs_blocked_by(tx, run):
        if ask := turns.ask_on_thread(blocked):
            lock.release(tx, blocked.id)
            if log.has_run(tx, blocked.id):
                log.catch_up(tx, blocked, ask, turns.rounds(steps.of_run(tx, blocked.id)))
                log.append(tx, run.owner, ask.thread_id or "", blocked.id, "approval", text=question.message)
    return approvals.request(tx, run, question)


def _unfinished_messages(db: Reader, unfinished: Iterable[Run]) -> list[Message]:
    messages: list[Message] = []
    steered: set[str] = set()
    for run in unfinished:
        if run.id in steered:
            continue
        rounds = list(turns.rounds(steps.of_run(db, run.id)))
        steered.update(each.run_id for round in rounds for each in round.steering)
        pending = pending_under(db, run.id)
        turn = turns.opening(load(run.input, AskInput)) + turns.messages_of(
            rounds, _AWAITING_APPROVAL if pending else _RUNNING
        )
        # An agent that is written as code waits with no call to show for it.
        if pending and turn[-1].role == "user":
            turn.append(Message("assistant", f"[This is awaiting approval: {pending[0].message}]"))
        messages += [
            structs.replace(each, status="awaiting_approval" if pending else "running") for each in turn
        ]
    return messages
