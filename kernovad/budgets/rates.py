"""How many asks an owner may start in any minute. The count is in memory, and a restart clears it."""

from collections import deque

from kernova_client.protocol.spend import RateLimited
from kernovad import clock
from kernovad.config.models import RateLimitSettings
from kernovad.engine import RunOptions, StepCall, runs
from kernovad.store import Reader, Tx

_MINUTE_MS = 60_000


class _Windows:
    """The latest starts of each owner, which may lie ahead."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._starts: dict[str, deque[int]] = {}
        self._swept_at = 0

    def next_free(self, owner: str, now: int) -> int:
        starts = self._starts.get(owner, ())
        return max(now, starts[0] + _MINUTE_MS) if starts and len(starts) == self.limit else now

    def take(self, owner: str, at: int, now: int) -> None:
        if now - self._swept_at > _MINUTE_MS:
            self._swept_at = now
            self._starts = {who: times for who, times in self._starts.items() if times[-1] > now - _MINUTE_MS}
        starts = self._starts.setdefault(owner, deque(maxlen=self.limit))
        while starts and starts[0] <= now - _MINUTE_MS:
            starts.popleft()
        starts.append(at)


class RateLimits:
    def __init__(self, db: Reader, settings: RateLimitSettings) -> None:
        background = settings.background_per_minute
        self._db = db
        self._callers = _Windows(settings.requests_per_minute)
        self._unattended = _Windows(settings.requests_per_minute if background is None else background)
        self._turns: dict[str, int] = {}
        """When each unattended tree of runs may make its first model call."""

    def admit(self, tx: Tx, options: RunOptions) -> None:
        """Count a caller's ask, or refuse it. Children are free."""
        if options.parent or not self._callers.limit:
            return
        wait_ms = self._callers.next_free(options.owner, tx.now) - tx.now
        if wait_ms:
            raise RateLimited(
                f"The owner `{options.owner}` has asked {self._callers.limit} times within a minute. Ask again in "
                f"{wait_ms / 1000:.1f} s, or raise rate_limits.requests_per_minute.",
                retryAfterMs=wait_ms,
            )
        self._callers.take(options.owner, tx.now, tx.now)

    async def pace(self, call: StepCall) -> None:
        """Hold an unattended tree's first model call until its owner's allowance has room."""
        run = call.run
        if not (run.background and self._unattended.limit) or call.attempt > 1:
            return
        if runs.usage(self._db, run.root_id)[0] is not None:
            return
        if run.root_id not in self._turns:
            now = clock.now()
            self._turns[run.root_id] = self._unattended.next_free(run.guest or run.owner, now)
            self._unattended.take(run.guest or run.owner, self._turns[run.root_id], now)
        due = self._turns[run.root_id]
        while clock.now() < due:
            await call.until("the rate limit of unattended runs", due)

    def forget(self, run: runs.Run) -> None:
        self._turns.pop(run.id, None)
