"""What a chat is told when an agent's run ends, and what the operator is told when it fails."""

from collections.abc import Iterator

from kernova_client.errors import ModelCallLimit, RunCancelled, TimedOut
from kernova_client.protocol.base import DEFAULT, Failure, run_id_for
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.spend import BudgetExceeded
from kernovad.channels import conversations, pairing, programs
from kernovad.channels.conversations import Conversation
from kernovad.channels.programs import AgentOutcome
from kernovad.engine import Run, RunOptions, runs, signal, steps
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK, Answer, AskInput
from kernovad.kinds.send import Outgoing, is_silent
from kernovad.store import Reader, Tx, load
from kernovad.threads.turns import PREPARE_KEY

_HOUR_MS = 3_600_000
_REPLIES = {
    BudgetExceeded.code: "I stopped, because a spending limit has been reached.",
    ModelCallLimit.code: "I stopped, because this has taken as many steps as I am allowed.",
    RunCancelled.code: "This was cancelled before I had an answer.",
}


class Answers:
    def __init__(self, operator_address: str | None) -> None:
        self._operator_address = operator_address
        self._failures: dict[str, Failure] = {}
        """By channel, until a message on it is answered again."""

    def run_ended(self, tx: Tx, run: Run) -> None:
        if run.kind != ASK.kind or run.caused_by is None or run.parent_key:
            return
        found = conversations.message_behind(tx, run)
        if found and found[1].two_way and conversations.started_by(tx, found[0]) == run.id:
            chat = conversations.of_message(found[1])
            signal(tx, found[0].id, programs.ANSWER_KEY, self.outcome_of(tx, run, chat))
        elif (
            run.status != "cancelled" and _is_follow_up(tx, run) and (asker := conversations.of_run(tx, run))
        ):
            outcome = self.outcome_of(tx, run, asker)
            if outcome.answer.strip():
                is_in_thread = load(run.input, AskInput).thread_id == asker.thread_id
                outgoing = asker.message(outcome.answer, is_aside=is_in_thread)
                conversations.send(
                    tx, outgoing, RunOptions(owner=run.owner, app=run.app, exposed=bool(run.exposed))
                )

    def outcome_of(self, tx: Tx, run: Run, chat: Conversation) -> AgentOutcome:
        failure = load(run.error, Failure)
        if _was_steering(tx, run, failure):
            return AgentOutcome()
        if failure is None:
            tx.after_commit(lambda: self._failures.pop(chat.channel, None))
            answer = load(run.output or "", Answer).answer
            return AgentOutcome("" if is_silent(answer) else answer)
        return AgentOutcome(self.apology(tx, chat, failure))

    def apology(self, tx: Tx, chat: Conversation, failure: Failure) -> str:
        """The reply to a failure. Only the operator learns its cause."""
        is_operators = pairing.is_operator(tx, chat.channel, chat.sender)
        if failure.code != RunCancelled.code:
            tx.after_commit(lambda: self._failures.update({chat.channel: failure}))
            if is_operators:
                return f"I could not answer that. {failure.message}"
            self._notify_operator(tx, chat, failure)
        return _REPLIES.get(failure.code, programs.FAILURE_REPLY)

    def problems(self) -> Iterator[Problem]:
        for channel, failure in self._failures.items():
            message = f"The last message on `{channel}` got no answer: {preview(failure.message)}"
            yield Problem("chat_failed", message, "Fix that. This clears when a message there is answered.")

    def _notify_operator(self, tx: Tx, chat: Conversation, failure: Failure) -> None:
        """Once an hour for each kind of failure, since a wrong key fails every message."""
        text = f"A message on `{chat.channel}` got no answer. {failure.message}"
        run_id = run_id_for(f"{chat.channel} {failure.code}", str(tx.now // _HOUR_MS))
        outgoing = None
        if operator := conversations.of_operator(tx):
            outgoing = operator.message(text, is_aside=True)
        elif self._operator_address:
            outgoing = Outgoing(self._operator_address, text, markdown=True, is_aside=True)
        if outgoing and runs.get(tx, run_id) is None:
            conversations.send(tx, outgoing, RunOptions(run_id=run_id, owner=DEFAULT))


def _is_follow_up(db: Reader, run: Run) -> bool:
    """Whether `create_task` left this run for later, or the end of a process woke it."""
    ask = load(run.input, AskInput)
    if ask.is_waking:
        return True
    parent = runs.get(db, run.parent_id or "")
    return parent is not None and run.depth > parent.depth


def _was_steering(db: Reader, run: Run, failure: Failure | None) -> bool:
    """Whether another run took this one's message up, and so speaks for both."""
    is_own_failure = failure is not None and failure.code == TimedOut.code
    return load(run.input, AskInput).sent and not is_own_failure and not steps.get(db, run.id, PREPARE_KEY)
