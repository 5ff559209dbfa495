"""Remembers the answers to lookups in tables that seldom change, such as those of definitions."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_MAX_ENTRIES = 1024


class LookupCache:
    """Shared by the writer and the loop's reader, so it is out of use while they could disagree."""

    def __init__(self, *, is_active: bool) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._is_active = is_active

    def get(self, key: Hashable, look_up: Callable[[], T]) -> T:
        """The answer is shared: do not change it."""
        if key in self._answers:
            known: T = self._answers[key]
            return known
        answer = look_up()
        if self._is_active:
            if len(self._answers) == _MAX_ENTRIES:
                self._answers.clear()
            self._answers[key] = answer
        return answer

    def invalidate(self) -> None:
        """Call this in any transaction that changes an answer. Nothing is kept until its commit has ended."""
        self._answers.clear()
        self._is_active = False

    def resume(self) -> None:
        self._is_active = True


NO_CACHE = LookupCache(is_active=False)
