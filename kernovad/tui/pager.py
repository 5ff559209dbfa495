"""Loads a long list page by page, and keeps the visible part up to date."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from kernova_client.protocol.base import Page

T = TypeVar("T")

PAGE = 200


class Pager(Generic[T]):
    def __init__(
        self, fetch: Callable[[str | None], Awaitable[Page[T]]], key: Callable[[T], Hashable]
    ) -> None:
        self.rows: list[T] = []
        self.loaded = False
        self._fetch = fetch
        self._key = key
        self._keys: list[Hashable] = []
        self._next: str | None = None
        self._cursor_after: dict[Hashable, str] = {}

    @property
    def has_more(self) -> bool:
        return self._next is not None

    def find(self, key: Hashable, start: int = 0) -> int | None:
        try:
            return self._keys.index(key, start)
        except ValueError:
            return None

    async def extend(self) -> None:
        """Load the next page."""
        self._splice(len(self.rows), await self._fetch(self._next))

    async def reload(self, window: range) -> None:
        """Fetch a window's rows again, starting from the nearest cursor before it."""
        start = min(window.start, len(self.rows))
        while start and self._keys[start - 1] not in self._cursor_after:
            start -= 1
        cursor = self._cursor_after[self._keys[start - 1]] if start else None
        pages = [await self._fetch(cursor)]
        while pages[-1].next_cursor and start + sum(len(page.items) for page in pages) < window.stop:
            pages.append(await self._fetch(pages[-1].next_cursor))
        # The list changes only once every page has arrived, so the table never draws a partial update.
        for page in pages:
            self._splice(start, page)
            start += len(page.items)

    def _splice(self, start: int, page: Page[T]) -> None:
        keys = [self._key(row) for row in page.items]
        overlap = self.find(keys[-1], start) if keys and page.next_cursor else None
        if overlap is None:
            # The new page does not overlap the rows that followed it, so rows may be missing between them.
            stop, self._next = len(self.rows), page.next_cursor
        else:
            stop = overlap + 1
        for gone in set(self._keys[start:stop]).difference(keys):
            self._cursor_after.pop(gone, None)
        self.rows[start:stop], self._keys[start:stop] = page.items, keys
        if keys and page.next_cursor:
            self._cursor_after[keys[-1]] = page.next_cursor
        self.loaded = True
