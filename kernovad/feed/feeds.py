"""Tracks who follows each run, and passes them the replies that are being streamed."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Iterator

from kernovad.engine import Engine, Run, StepCall, runs
from kernovad.events import APPENDED, log
from kernovad.feed import texts
from kernovad.feed.drafts import Draft, LiveThinking
from kernovad.feed.follower import Follower
from kernovad.store import Store, Tx


class RunFeeds:
    def __init__(self, store: Store, engine: Engine) -> None:
        self.thinking = LiveThinking()
        self._store = store
        self._programs = engine.finalizer.programs
        self._followers: defaultdict[str, list[Follower]] = defaultdict(list)
        """By the root of the tree to which their run belongs."""
        self._drafts: dict[str, Draft] = {}
        """By run: an agent makes one model call at a time."""
        self._head = self._woken_through = log.head(store.reader)
        self._is_waking = False
        store.listen(APPENDED, self._appended)
        store.listen(runs.ENDED, self._run_ended)
        store.on_fault.append(self._wake_all)

    @contextlib.contextmanager
    def follow(self, run: Run, after: int = 0, *, wants_text: bool = True) -> Iterator[Follower]:
        follower = Follower(self._store, run, self._programs[run.kind], after, wants_text=wants_text)
        self._followers[run.root_id].append(follower)
        if draft := self._drafts.get(run.id):
            follower.watch(draft)
            self._place(draft)
        try:
            yield follower
        finally:
            self._followers[run.root_id].remove(follower)
            if not self._followers[run.root_id]:
                del self._followers[run.root_id]

    def followers_of(self, run: Run) -> list[Follower]:
        return [
            each
            for each in self._followers.get(run.root_id, ())
            if each.run.id == run.id and not each.is_stopped
        ]

    def open_draft(self, call: StepCall, *, is_final: bool) -> Draft:
        """Begin a reply. With `is_final`, followers get it as it is written. `record` or `close` ends it."""
        run = call.run
        text_id = texts.next_id(self._store.reader, run.id) if is_final else None
        draft = self._drafts[run.id] = Draft(run, call.key, text_id, on_first_text=self._place)
        for follower in self.followers_of(run):
            follower.watch(draft)
        return draft

    def record(self, tx: Tx, call: StepCall, text: str, draft: Draft | None = None) -> None:
        """Put a reply's text in the feed, in the transaction that records its step."""
        run = call.run
        if text:
            id = draft.text_id if draft and text.startswith("".join(draft.answer)) else None
            # If the text does not begin with the draft, the draft's row is abandoned, even if it is not written yet.
            id = id or max(texts.next_id(tx, run.id), ((draft and draft.text_id) or 0) + 1)
            texts.place(tx, run.id, id, call.key, len(text))
            tx.after_commit(lambda: self._wake(run.root_id))

    def close(self, draft: Draft) -> None:
        if self._drafts.get(draft.run.id) is draft:
            del self._drafts[draft.run.id]
        draft.close()

    def _place(self, draft: Draft) -> None:
        """A draft gets its row only when a follower wants its text, so a call that nobody follows costs no commit."""
        run, id = draft.run, draft.text_id
        if not (id and draft.answer and any(follower.wants_text for follower in self.followers_of(run))):
            return

        def place(tx: Tx) -> None:
            if runs.is_running(tx, run):
                texts.place(tx, run.id, id, draft.step, None)
                tx.after_commit(lambda: self._wake(run.root_id))

        # If the disk refuses this, the text gets its row with its step's record.
        self._store.write(place).add_done_callback(lambda done: done.cancelled() or done.exception())

    def _run_ended(self, run: Run) -> None:
        if draft := self._drafts.get(run.id):
            self.close(draft)
        self._wake(run.root_id)

    def _appended(self, seq: int) -> None:
        """One query for each turn of the loop finds the trees that have new events, however many are followed."""
        self._head = seq
        if not self._followers:
            self._woken_through = seq
        elif not self._is_waking:
            self._is_waking = True
            asyncio.get_running_loop().call_soon(self._wake_changed_trees)

    def _wake_changed_trees(self) -> None:
        after, self._woken_through, self._is_waking = self._woken_through, self._head, False
        if self._followers:
            for root_id in runs.roots_with_events(self._store.reader, after, self._head):
                self._wake(root_id)

    def _wake(self, root_id: str) -> None:
        for follower in self._followers.get(root_id, ()):
            follower.wake()

    def _wake_all(self, _fault: Exception) -> None:
        for followers in self._followers.values():
            for follower in followers:
                follower.wake()
