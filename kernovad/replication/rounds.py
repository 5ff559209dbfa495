"""Tracks whether the replica is available, and who waits for it. A round is one upload, shared by all who wait."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable

from kernova_client.errors import KernovaError, ReplicaUnavailable

log = logging.getLogger(__name__)

REFUSE_AFTER_S = 10.0
INTERVAL_S = 1.0
"""The time between rounds that nobody asks for."""
FRESH_S = 3.0
"""Past this, a lease that was read may be another's, as after a pause of this machine."""

_UNHURRIED_S = 0.1
_RECHECK_S = 0.25


def uptime() -> float:
    """Unlike the loop's clock, this one counts the time for which the machine was suspended."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Rounds:
    def __init__(self) -> None:
        self.trouble: KernovaError | None = None
        """Why the last round failed, until one succeeds."""
        self.finished = 0
        """The number of the last round that succeeded."""
        self._begun = 0
        self._lease_read_at = -FRESH_S
        self._trying_since: float | None = None
        self._effects: list[tuple[int, Callable[[], object]]] = []
        self._wanted = asyncio.Event()
        self._changed = asyncio.Event()

    @property
    def is_available(self) -> bool:
        return self.trouble is None and uptime() - self._lease_read_at < FRESH_S

    @property
    def refusal(self) -> ReplicaUnavailable | None:
        """Set once the replica has been out of reach for so long that new work is refused."""
        if self.is_available or self._trying_since is None or uptime() - self._trying_since < REFUSE_AFTER_S:
            return None
        cause = self.trouble.message if self.trouble else "The replica does not answer."
        return ReplicaUnavailable(f"No new work is accepted without the replica. {cause}")

    def ask(self) -> Callable[[], bool]:
        """Ask for a round. Return a test of whether all that is committed now has been replicated."""
        number = self._begun + 1
        self._wanted.set()
        return lambda: self.finished >= number

    def after_next(self, effect: Callable[[], object]) -> None:
        if not self._effects or self._effects[-1][0] <= self._begun:
            asyncio.get_running_loop().call_later(_UNHURRIED_S, self._want_if_awaited)
        self._effects.append((self._begun + 1, effect))

    async def until(self, is_met: Callable[[], object], or_else: Callable[[], object] | None = None) -> None:
        """Wait for a condition that a round brings about, or for another that time alone may."""
        while not (is_met() or (or_else and or_else())):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_RECHECK_S if or_else else None):
                    await self._changed.wait()

    async def due(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(INTERVAL_S):
                await self._wanted.wait()

    def note_attempt(self) -> None:
        self._trying_since = self._trying_since or uptime()

    def begin(self) -> None:
        self.note_attempt()
        self._begun += 1
        self._wanted.clear()

    def note_lease(self) -> None:
        self._lease_read_at = uptime()
        self.notify()

    def finish(self) -> None:
        if self.trouble:
            log.info("The replica is available again")
        self.finished, self.trouble, self._trying_since = self._begun, None, None
        effects, self._effects = self._effects, [each for each in self._effects if each[0] > self.finished]
        for number, effect in effects:
            if number <= self.finished:
                effect()
        self.note_lease()

    def fail(self, error: KernovaError) -> None:
        if self.trouble is None or self.trouble.message != error.message:
            log.warning("%s", error.message)
        self.trouble = error
        self.notify()

    def notify(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _want_if_awaited(self) -> None:
        if self._effects and self._effects[-1][0] > self._begun:
            self._wanted.set()
