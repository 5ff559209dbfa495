"""One reader's place in a run's feed. It holds only a cursor, so a slow reader delays nobody."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from typing import Any

from kernova_client.errors import RunCancelled
from kernova_client.protocol.agent_events import AgentEvent, TextEvent
from kernova_client.protocol.approvals import Approval
from kernovad import clock
from kernovad.approvals.table import pending_under
from kernovad.engine import Run, runs
from kernovad.feed import events, texts
from kernovad.feed.drafts import Draft
from kernovad.kinds import Program
from kernovad.kinds.ask import ASK, Answer
from kernovad.store import Store, load

_BATCH_SIZE = 256
_ABANDONED_CALL_POSITIONS = 2**26
"""The positions that a call which broke off takes up. A crash leaves no record of how much it had written."""
_ANSWER_STEP = "answer"

# Events and texts in one query, and so from one snapshot. A text follows the event that it names.
_NEXT_ROWS = f"""{runs.TREE}
    SELECT seq, 0, type, time, data, run_id, agent FROM tree CROSS JOIN events ON run_id = tree.id WHERE seq > :event
    UNION ALL SELECT after_event, id, step, time, chars, NULL, NULL FROM feed_texts WHERE run_id = :run AND id > :text
    ORDER BY 1, 2 LIMIT {_BATCH_SIZE}"""


class Follower:
    def __init__(
        self, store: Store, run: Run, program: Program[Any, Any], after: int, *, wants_text: bool
    ) -> None:
        self.run = run
        """The run as it was last read."""
        self.wants_text = wants_text
        self.pending: list[Approval] = []
        """What the run waits for, if `batches` stopped at an approval."""
        self._store = store
        self._own_types = events.TYPES | events.lifecycle_types(program)
        self._completed_type = f"{program.event}.completed"
        self._after = after
        self._last_event = 0
        self._last_text = 0
        self._text_positions = 0
        """Those taken by all the text so far. An event's position is this plus its number in the log."""
        self._last_whole_step: str | None = None
        self._has_answer = False
        self._drafts: dict[int, Draft] = {}
        self._is_reading_draft = False
        self.is_stopped = False
        self._changed = asyncio.Event()

    def wake(self) -> None:
        self._changed.set()

    def stop(self) -> None:
        self.is_stopped = True
        self.wake()

    def watch(self, draft: Draft) -> None:
        if draft.text_id:
            self._drafts[draft.text_id] = draft
            draft.listeners.append(self._draft_changed)

    async def batches(self, *, until_approval: bool = False) -> AsyncIterator[list[AgentEvent]]:
        """Yield the events after the cursor, until the run has ended or, if asked, until approvals are pending."""
        db = self._store.reader
        while True:
            self._changed.clear()
            # The state is read before the events, so that those which led to it are never left unsent.
            self.run = runs.require(db, self.run.id)
            has_ended = self.run.ended_at is not None
            self.pending = pending_under(db, self.run.id) if until_approval and not has_ended else []
            rows = db.all(
                _NEXT_ROWS, {"run": self.run.id, "event": self._last_event, "text": self._last_text}
            )

            batch: list[AgentEvent] = []
            for seq, text_id, name, time, data, run_id, agent in rows:
                if not text_id:
                    batch += self._stored_event(seq, name, time, data, run_id, agent)
                    continue
                if batch:
                    yield batch
                    batch = []
                async for pieces in self._text(seq, text_id, name, time, data):
                    yield pieces
                # Whatever woke this follower meanwhile has yet to be read.
                self.wake()
            is_last = len(rows) < _BATCH_SIZE
            if is_last and has_ended:
                batch += self._answer(self._last_event, self.run.ended_at or 0)
            if batch:
                yield batch

            if is_last and (has_ended or self.pending):
                return
            await (self._wait() if is_last else asyncio.sleep(0))

    def _draft_changed(self, _kind: str, _text: str) -> None:
        if self._is_reading_draft:
            self.wake()

    async def _wait(self) -> None:
        self._store.raise_fault()
        if not self.is_stopped:
            await self._changed.wait()
        if self.is_stopped:
            raise RunCancelled("This call stopped following the run.")

    def _stored_event(
        self, seq: int, type: str, time: int, data: str, run_id: str, agent: str
    ) -> list[AgentEvent]:
        is_own = run_id == self.run.id
        batch = self._answer(seq - 1, time) if is_own and type == self._completed_type else []
        self._last_event, position = seq, seq + self._text_positions
        fields = (self._own_types if is_own else events.TYPES).get(type)
        if (
            fields
            and position > self._after
            and (event := events.typed_event(fields, data, position, time, run_id, agent))
        ):
            batch.append(event)
        return batch

    async def _text(
        self, seq: int, id: int, step: str, time: int, chars: int | None
    ) -> AsyncIterator[list[AgentEvent]]:
        """One call's text: piece by piece while it is written, and what is left from its record."""
        db, start = self._store.reader, seq + self._text_positions
        draft, count, offset = self._drafts.pop(id, None), 0, 0
        self._is_reading_draft = True
        while draft and (draft.is_open or count < len(draft.answer)):
            self._changed.clear()
            if pieces := draft.answer[count:]:
                yield self._text_events(pieces, start, offset, step, time)
                count, offset = count + len(pieces), offset + sum(map(len, pieces))
            else:
                await self._wait()
        self._is_reading_draft = False
        if draft and chars is None:
            chars = texts.length(db, self.run.id, id)

        self._last_text = id
        self._text_positions += _ABANDONED_CALL_POSITIONS if chars is None else chars
        if chars is not None:
            self._last_whole_step = step
            if offset < chars and start + chars > self._after:
                yield self._text_events(
                    [texts.content(db, self.run.id, step)[offset:]], start, offset, step, time
                )
        elif (
            self.wants_text
            and (offset or start < self._after)
            and self._after < start + _ABANDONED_CALL_POSITIONS
        ):
            yield [self._text_event("", start + _ABANDONED_CALL_POSITIONS, 0, step, time)]

    def _answer(self, seq: int, time: int) -> list[AgentEvent]:
        """An answer that no model call streamed: one that was reviewed, written by code, or shared by steering."""
        if self._has_answer or self.run.kind != ASK.kind:
            return []
        db = self._store.reader
        answer = load((self.run if self.run.output else runs.require(db, self.run.id)).output, Answer)
        self._has_answer = answer is not None
        streamed = texts.content(db, self.run.id, self._last_whole_step) if self._last_whole_step else ""
        if answer is None or answer.answer == streamed:
            return []
        start = seq + self._text_positions
        self._text_positions += len(answer.answer)
        return self._text_events([answer.answer], start, 0, _ANSWER_STEP, time)

    def _text_events(
        self, pieces: list[str], start: int, offset: int, step: str, time: int
    ) -> list[AgentEvent]:
        """What lies after the cursor of these pieces, as one event. Its position is that of its last character."""
        text, known = "".join(pieces), max(self._after - start - offset, 0)
        if not self.wants_text or known >= len(text):
            return []
        event = self._text_event(text[known:], start + offset + len(text), offset + known, step, time)
        if len(pieces) > 1:
            ends = [end for end in itertools.accumulate(map(len, pieces)) if end > known]
            event.pieces = [end - begin for begin, end in itertools.pairwise([known, *ends])]
        return [event]

    def _text_event(self, text: str, position: int, offset: int, step: str, time: int) -> TextEvent:
        run, moment = self.run, clock.moment(time)
        return TextEvent(
            seq=position, agent=run.name, run_id=run.id, timestamp=moment, text=text, step=step, offset=offset
        )
