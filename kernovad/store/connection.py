"""`Reader` and `Tx`, through which queries and transactions reach the database."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar, overload

import apsw
import msgspec

from kernova_client.protocol.base import Listing, Page
from kernovad.store.cache import NO_CACHE, LookupCache
from kernovad.store.integrity import CORRUPTION

T = TypeVar("T")

Row = tuple[Any, ...]
Bindings = Sequence[Any] | Mapping[str, Any]


def dump(value: object) -> str:
    """JSON is stored as text, so that the `sqlite3` shell and SQLite's own functions can read it."""
    return msgspec.json.encode(value).decode()


@overload
def load(text: str, type: type[T]) -> T: ...
@overload
def load(text: str | None, type: type[T]) -> T | None: ...
@overload
def load(text: str | None, type: object = ...) -> Any: ...
def load(text: str | None, type: Any = Any) -> Any:
    return None if text is None else _decoder(type).decode(text)


# To work out a union or a generic type takes ten times as long as to decode a usual value.
_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = functools.lru_cache(maxsize=512)(msgspec.json.Decoder)


def page(rows: Sequence[Row], limit: int, item: Callable[[Row], T]) -> Page[T]:
    """One page from up to `limit + 1` rows, each of which starts with its cursor."""
    shown = rows[:limit]
    return Page([item(row) for row in shown], str(shown[-1][0]) if len(rows) > limit else None)


def page_of_list(items: Sequence[T], query: Listing) -> Page[T]:
    """One page of a list that is in memory. Its cursor is the number of items on the pages before."""
    numbered = [*enumerate(items, 1)][int(query.cursor or 0) :]
    return page(numbered, query.limit, lambda row: row[1])


class Topic(Generic[T]):
    """A kind of notification that a transaction sends, once committed, to listeners in this process."""

    def __init__(self, name: str) -> None:
        self.name = name


OnCorruption = Callable[[apsw.Error], Exception]
"""Told of damage that a query has met. It returns the error to raise."""


class Reader:
    def __init__(
        self,
        connection: apsw.Connection,
        on_corruption: OnCorruption = lambda error: error,
        cache: LookupCache = NO_CACHE,
    ) -> None:
        self.connection = connection
        self.cache = cache
        self._cursor = connection.cursor()
        self._on_corruption = on_corruption

    def all(self, sql: str, bindings: Bindings = ()) -> list[Row]:
        # Reading to the end finishes the statement. An unfinished one would pin its snapshot.
        try:
            return self._cursor.execute(sql, bindings).fetchall()
        except CORRUPTION as error:
            raise self._on_corruption(error) from None

    def one(self, sql: str, bindings: Bindings = ()) -> Row | None:
        rows = self.all(sql, bindings)
        return rows[0] if rows else None

    def value(self, sql: str, bindings: Bindings = ()) -> Any:
        rows = self.all(sql, bindings)
        return rows[0][0] if rows else None


class Tx(Reader):
    """What a transaction, which is a plain function, is given. Those that share a commit are given the same one."""

    def __init__(
        self,
        connection: apsw.Connection,
        cache: LookupCache,
        now: int,
        batch: int,
        deliver: Callable[[Topic[Any], Any], None],
    ):
        super().__init__(connection, cache=cache)
        self.now = now
        self.batch = batch
        """The number of the commit."""
        self.effects: list[Callable[[], object]] = []
        self._deliver = deliver

    def execute(self, sql: str, bindings: Bindings = ()) -> int:
        """Run a statement, and return how many rows it changed."""
        self._cursor.execute(sql, bindings).fetchall()
        return self.connection.changes()

    def execute_many(self, sql: str, rows: Sequence[Bindings]) -> None:
        self._cursor.executemany(sql, rows).fetchall()

    @contextlib.contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo this block alone if it raises, for a caller that then carries on."""
        effects = len(self.effects)
        try:
            with self.connection:
                yield
        except Exception:
            del self.effects[effects:]
            raise

    def after_commit(self, effect: Callable[[], object]) -> None:
        self.effects.append(effect)

    def notify(self, topic: Topic[T], payload: T) -> None:
        self.effects.append(functools.partial(self._deliver, topic, payload))
