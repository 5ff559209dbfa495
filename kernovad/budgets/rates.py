"""How many asks an owner may start in any minute. The count is in memory, and a restart clears it."""

import asyncio
import contextlib
import functools
import heapq
from collections import deque

from kernova_client.protocol.spend import RateLimited
from kernovad import clock
from kernovad.config.models import RateLimitSettings
from kernovad.engine import Run, RunOptions, StepCall, runs
from kernovad.engine.lifecycle import rank_of
from kernovad.kinds import SUMMARY_KIND
from kernovad.store import Reader, Store, Tx

_MINUTE_MS = 60_000
_TOPIC = "the rate limit of unattended runs"


class _Windows:
    """The latest starts of each owner, by the monotonic clock."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._starts: dict[str, deque[int]] = {}
        self._pruned_at = 0

    def next_free(self, owner: str, now: int) -> int:
        starts = self._starts.get(owner, ())
        return max(now, starts[0] + _MINUTE_MS) if starts and len(starts) == self.limit else now

    def take(self, owner: str, now: int) -> None:
        if now - self._pruned_at > _MINUTE_MS:
            self._pruned_at = now
            self._starts = {who: times for who, times in self._starts.items() if times[-1] > now - _MINUTE_MS}
        starts = self._starts.setdefault(owner, deque(maxlen=self.limit))
        while starts and starts[0] <= now - _MINUTE_MS:
            starts.popleft()
        starts.append(now)


class RateLimits:
    def __init__(self, db: Reader, settings: RateLimitSettings) -> None:
        background = settings.background_per_minute
        self._db = db
        self._callers = _Windows(settings.requests_per_minute)
        self._unattended = _Windows(settings.requests_per_minute if background is None else background)
        self._admitted: set[str] = set()
        """The roots of the unattended trees of runs that may make their first model call."""
        self._waiting: dict[str, str] = {}
        """The root of each run that waits for that."""
        self._queues: dict[str, list[tuple[int, int, str]]] = {}
        """For each owner, a heap of those runs' ids by rank. One that has ended is skipped when it comes up."""
        self._changed = asyncio.Event()

    def admit(self, tx: Tx, options: RunOptions) -> None:
        """Count a caller's ask, or refuse it. Children are free."""
        if options.parent or not self._callers.limit:
            return
        now = clock.monotonic()
        wait_ms = self._callers.next_free(options.owner, now) - now
        if wait_ms:
            raise RateLimited(
                f"The owner `{options.owner}` has asked {self._callers.limit} times within a minute. Ask again in "
                f"{wait_ms / 1000:.1f} s, or raise rate_limits.requests_per_minute.",
                retryAfterMs=wait_ms,
            )
        self._callers.take(options.owner, now)

    async def pace(self, call: StepCall) -> None:
        """Hold an unattended tree's first model call until its owner's allowance has room. Priority goes first."""
        run = call.run
        if not (run.background and self._unattended.limit) or call.attempt > 1 or run.kind == SUMMARY_KIND:
            return
        if run.root_id in self._admitted or runs.usage(self._db, run.root_id)[0] is not None:
            return
        owner, now = run.guest or run.owner, clock.monotonic()
        if owner not in self._queues and self._unattended.next_free(owner, now) == now:
            self._admit_tree(owner, run.root_id, now)
        elif run.id not in self._waiting:
            self._waiting[run.id] = run.root_id
            rank = rank_of(run.created_at, run.priority)
            heapq.heappush(self._queues.setdefault(owner, []), (rank, run.seq, run.id))
            self._changed.set()
        while run.id in self._waiting:
            await call.until(_TOPIC)

    def forget(self, run: Run) -> None:
        # Once a tree has usage, `pace` lets it pass for that.
        self._admitted.discard(run.root_id if run.usage else run.id)
        self._waiting.pop(run.id, None)

    async def serve(self, store: Store) -> None:
        """Wake the waiting runs as room comes. Those from before a restart are woken to queue again."""
        await store.write_with_retry(lambda tx: runs.wake_topic(tx, _TOPIC))
        clock.on_jump.append(self._changed.set)
        try:
            while True:
                self._changed.clear()
                if admitted := self._admit_waiting():
                    await store.write_with_retry(functools.partial(_wake, admitted))
                now = clock.monotonic()
                due = min((self._unattended.next_free(owner, now) for owner in self._queues), default=None)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(None if due is None else (due - now) / 1000):
                        await self._changed.wait()
        finally:
            clock.on_jump.remove(self._changed.set)

    def _admit_waiting(self) -> list[str]:
        admitted, now = [], clock.monotonic()
        for owner, queue in list(self._queues.items()):
            while queue and self._unattended.next_free(owner, now) == now:
                *_, run_id = heapq.heappop(queue)
                if root_id := self._waiting.pop(run_id, None):
                    self._admit_tree(owner, root_id, now)
                    admitted.append(run_id)
            if not queue:
                del self._queues[owner]
        return admitted

    def _admit_tree(self, owner: str, root_id: str, now: int) -> None:
        if root_id not in self._admitted:
            self._admitted.add(root_id)
            self._unattended.take(owner, now)


def _wake(run_ids: list[str], tx: Tx) -> None:
    for run_id in run_ids:
        runs.wake(tx, run_id)
