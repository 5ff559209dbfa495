"""Remembers the answers to lookups in the tables of definitions, which seldom change."""

from collections.abc import Callable
from typing import Any, TypeVar

import apsw

T = TypeVar("T")

_MAX_ENTRIES = 1024
_CACHED_TABLES = ("definitions", "contents", "unused_contents")


class LookupCache:
    """Shared by the writer and the loop's reader, so it is out of use while they could disagree."""

    def __init__(self, *, is_active: bool) -> None:
        self._answers: dict[object, Any] = {}
        self._is_active = is_active

    def get(self, key: object, look_up: Callable[[], T]) -> T:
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

    def watch(self, writer: apsw.Connection) -> None:
        """Have SQLite report each change to those tables, since some are made by its cascades and triggers."""
        writer.create_scalar_function("invalidate_cache", lambda *_: self.invalidate(), 0)
        for table in _CACHED_TABLES:
            for change in ("INSERT", "UPDATE", "DELETE"):
                writer.execute(
                    f"CREATE TEMP TRIGGER cached_{table}_{change} AFTER {change} ON {table} "
                    "BEGIN SELECT invalidate_cache(); END"
                )

    def invalidate(self) -> None:
        """Nothing is kept until the open commit has ended."""
        self._answers.clear()
        self._is_active = False

    def resume(self) -> None:
        self._is_active = True


NO_CACHE = LookupCache(is_active=False)
