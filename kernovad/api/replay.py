"""Stopping a replayed handler before it makes a new effect in place of a recorded one, and asking a person."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from kernova_client.errors import ReplayMismatch, RunCancelled
from kernova_client.protocol.base import Parent
from kernova_client.protocol.handlers import CANCEL, CallRef
from kernovad.engine import Engine, RunOptions, runs, start
from kernovad.handlers import Peer, is_superseded, open_attempt, replay
from kernovad.handlers.replay import Diverged, RecordedCall
from kernovad.kinds import preview
from kernovad.kinds.ask import QUESTION, Question
from kernovad.store import Store, Tx, load

R = TypeVar("R")

# Concurrent branches of a handler are replayed in any order, so one may reach its first new call before another
# has repeated its last. Nobody is asked until the replay has repeated nothing for this long.
_CATCH_UP_S = 1.0
_RECHECK_S = 0.05
_MAX_NAMED = 10
_SHOWN_CHARS = 20_000


class ReplayGuard:
    """Checks one call against what earlier attempts of its handler did. Outside a handler, it does nothing."""

    def __init__(self, store: Store, engine: Engine, peer: Peer, parent: Parent | None) -> None:
        self._store = store
        self._engine = engine
        self._peer = peer
        self._parent = parent
        self._attempt = open_attempt(store.reader, parent.call_id) if parent else None

    def write(self, transaction: Callable[[Tx], R]) -> Awaitable[R]:
        """Commit a transaction that may call `record`, once the replay has caught up or a person has approved."""
        written = self._store.write(transaction)
        return self._write_when_allowed(written, transaction) if self._attempt else written

    def record(self, tx: Tx, call: RecordedCall, *, is_effect: bool = True) -> None:
        if self._parent and is_superseded(tx, self._parent.call_id, self._peer):
            # Two attempts at once could each make a call that the other never sees.
            self._peer.notify(CANCEL, CallRef(self._parent.call_id))
            raise RunCancelled("Another client has taken over this handler's call.")
        if self._attempt:
            replay.record(tx, self._attempt, call, is_effect=is_effect)

    def record_run(self, tx: Tx, run_id: str, *, is_effect: bool) -> None:
        if self._parent and (run := runs.get(tx, run_id)):
            self.record(tx, RecordedCall(run.id, run.kind, run.name, input=run.input), is_effect=is_effect)

    def revisit(self, tx: Tx, id: str) -> bool:
        """Note that a call was repeated, which answers any question about it. Say whether it had a record."""
        if self._parent and is_superseded(tx, self._parent.call_id, self._peer):
            return True
        call = replay.revisit(tx, self._attempt, id) if self._attempt else None
        if call and (question := runs.get(tx, call.question_id or "")):
            self._engine.finalizer.cancel(tx, question)
        return call is not None

    async def _write_when_allowed(self, written: Awaitable[R], transaction: Callable[[Tx], R]) -> R:
        loop = asyncio.get_running_loop()
        skipped_count, ask_at = 0, 0.0
        while True:
            try:
                return await written
            except Diverged as error:
                diverged = error
            if len(diverged.skipped) != skipped_count:
                skipped_count, ask_at = len(diverged.skipped), loop.time() + _CATCH_UP_S
            if loop.time() < ask_at:
                await asyncio.sleep(_RECHECK_S)
            else:
                await self._ask(diverged)
                skipped_count = 0
            written = self._store.write(transaction)

    async def _ask(self, diverged: Diverged) -> None:
        """Return when a person approves, or the replay repeats one of the calls after all."""
        question = await self._engine.wait(await self._store.write(lambda tx: self._question(tx, diverged)))
        if question.status == "completed" and load(question.output)["status"] != "approved":
            raise ReplayMismatch(
                f"{_describe(diverged)} That was not approved. Restore the earlier code and retry the run."
            )

    def _question(self, tx: Tx, diverged: Diverged) -> str:
        assert self._attempt
        parent = runs.require(tx, self._attempt.run_id)
        if parent.ended_at is not None:
            raise ReplayMismatch(f"{_describe(diverged)} Its run has ended.")
        for call in diverged.skipped:
            if (asked := runs.get(tx, call.question_id or "")) and asked.ended_at is None:
                return asked.id
        question = Question(
            f"{_describe(diverged)} Approve to make the new call too. To avoid this, name the call with `key=`.",
            {
                "input": preview(diverged.new.input, _SHOWN_CHARS),
                "passedOver": [call.id for call in diverged.skipped[:_MAX_NAMED]],
            },
            ReplayMismatch.code,
        )
        options = RunOptions(name=diverged.new.name, app=parent.app, parent=parent)
        question_id = start(tx, QUESTION, question, options)
        replay.set_question(tx, self._attempt, diverged.skipped, question_id)
        return question_id


def _describe(diverged: Diverged) -> str:
    earlier = " and ".join([*dict.fromkeys(map(str, diverged.skipped))][:_MAX_NAMED])
    return (
        f"Code that is running again has not repeated its earlier call to {earlier}, "
        f"and would now make a different call to {diverged.new}."
    )
