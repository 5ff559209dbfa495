"""Definitions: named data that belongs to an app, and is stored by content hash."""

import functools
import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import apsw
from msgspec import Struct

from kernova_client.errors import Ambiguous, NotFound
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Defined, Listing, Page
from kernovad import events
from kernovad.store import Reader, Row, Topic, Tx, dump, load, page

T = TypeVar("T")

CHANGED: Topic[Named] = Topic("definition changed or removed")
REMOVED: Topic[tuple[str, Named]] = Topic("definition removed from this app")

_SELECT = "SELECT id, app, name, hash, body FROM definitions JOIN contents USING (hash)"
_IS_IN_USE = "SELECT 1 FROM contents WHERE hash = ? AND hash NOT IN (SELECT hash FROM unused_contents)"


def pin(tx: Tx, value: object) -> str:
    """Store a value once, however many runs use it, and return its hash."""
    body = dump(value)
    hash = _hash(body)
    if not tx.cache.get(hash, lambda: tx.value(_IS_IN_USE, (hash,))):
        tx.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (hash, body))
    return hash


def content_hash(value: object) -> str:
    """The hash that `pin` gives this value."""
    return _hash(dump(value))


def _hash(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()[:32]


def pinned(db: Reader, hash: str, type: type[T]) -> T:
    """The value with this hash. It is shared: do not change it."""
    value: T = _content(db.connection, hash, type)
    return value


def _read_content(connection: apsw.Connection, hash: str, type: Any) -> Any:
    [(body,)] = Reader(connection).all("SELECT body FROM contents WHERE hash = ?", (hash,))
    return _decode(body, type)


_content: Callable[..., Any] = functools.lru_cache(maxsize=256)(_read_content)
_decode: Callable[..., Any] = functools.lru_cache(maxsize=256)(load)


class Definition(Struct, Generic[T], frozen=True):
    id: int
    """Stays the same when the name is defined again. Rows that reference it go when it is removed."""
    app: str
    name: str
    hash: str
    value: T


@dataclass(frozen=True)
class Catalog(Generic[T]):
    """The definitions of one kind."""

    kind: str
    type: type[T]

    def define(self, tx: Tx, app: str, name: str, value: T) -> Defined:
        hash = pin(tx, value)
        before = self.get(tx, app, name)
        if before and before.hash == hash:
            return Defined(name, app, changed=False)
        tx.execute(
            "INSERT INTO definitions (kind, app, name, hash) VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET hash = excluded.hash",
            (self.kind, app, name, hash),
        )
        _emit_change(tx, self.kind, app, name, "updated" if before else "created")
        return Defined(name, app, changed=True)

    def get(self, db: Reader, app: str, name: str) -> Definition[T] | None:
        found = self._select(db, "AND app = ? AND name = ?", app, name)
        return found[0] if found else None

    def find(self, db: Reader, app: str, name: str, *, only_there: bool = False) -> Definition[T] | None:
        """Look a name up in `app`, then among all apps."""
        own = self.get(db, app, name)
        if own or only_there:
            return own
        found = self.named(db, name)
        if len(found) > 1:
            apps = sorted(each.app for each in found)
            message = (
                f"Several apps define the {self.kind} `{name}`: {', '.join(apps)}. Choose one with `app`."
            )
            raise Ambiguous(message, apps=apps)
        return found[0] if found else None

    def require(self, db: Reader, app: str, name: str, *, only_there: bool = False) -> Definition[T]:
        found = self.find(db, app, name, only_there=only_there)
        if found is None:
            raise NotFound(f"There is no {self.kind} named `{name}`. Define it, or see {self.kind}.list.")
        return found

    def all(self, db: Reader, app: str | None = None) -> list[Definition[T]]:
        """An app's definitions, or everyone's, in the order in which they were first defined."""
        if app is None:
            return self._select(db, "ORDER BY id")
        return self._select(db, "AND app = ? ORDER BY id", app)

    def named(self, db: Reader, name: str) -> list[Definition[T]]:
        """Every app's definition of a name."""
        return self._select(db, "AND name = ?", name)

    def page(self, db: Reader, query: Listing) -> Page[T]:
        rows = db.all(
            f"{_SELECT} WHERE kind = ?1 AND (?2 IS NULL OR app = ?2) AND id > ?3 ORDER BY id LIMIT ?4 + 1",
            (self.kind, query.app, int(query.cursor or 0), query.limit),
        )
        return page(rows, query.limit, lambda row: self._definition(row).value)

    def remove(self, tx: Tx, app: str, name: str, *, only_there: bool = False) -> None:
        found = self.require(tx, app, name, only_there=only_there)
        _remove(tx, found.app, Named(self.kind, name))

    def _select(self, db: Reader, clauses: str, *bindings: str) -> list[Definition[T]]:
        def look_up() -> list[Definition[T]]:
            rows = db.all(f"{_SELECT} WHERE kind = ? {clauses}", (self.kind, *bindings))
            return [self._definition(row) for row in rows]

        return db.cache.get((self.kind, self.type, clauses, bindings), look_up).copy()

    def _definition(self, row: Row) -> Definition[T]:
        id, app, name, hash, body = row
        return Definition(id, app, name, hash, _decode(body, self.type))


def exists(db: Reader, app: str, named: Named) -> bool:
    sql = "SELECT 1 FROM definitions WHERE kind = ? AND app = ? AND name = ?"
    return bool(db.value(sql, (named.kind, app, named.name)))


def declare(tx: Tx, app: str, current: Collection[Named], keep: Collection[Named]) -> list[Named]:
    """Remove what the app declared last time and no longer does. What it never declared stays, as does `keep`."""
    rows = tx.all("SELECT kind, name FROM definitions WHERE app = ? AND declared", (app,))
    stale = [Named(*row) for row in rows if Named(*row) not in current and Named(*row) not in keep]
    for named in stale:
        _remove(tx, app, named)
    for named in current:
        tx.execute(
            "UPDATE definitions SET declared = 1 WHERE kind = ? AND app = ? AND name = ?",
            (named.kind, app, named.name),
        )
    return stale


def names(db: Reader, app: str) -> set[Named]:
    return {Named(*row) for row in db.all("SELECT kind, name FROM definitions WHERE app = ?", (app,))}


def keep_only(tx: Tx, app: str, kept: set[Named]) -> None:
    for named in names(tx, app) - kept:
        _remove(tx, app, named)


def move(tx: Tx, id: int, app: str) -> None:
    tx.execute("UPDATE definitions SET app = ?, declared = 0 WHERE id = ?", (app, id))


def app_names(db: Reader, prefix: str) -> set[str]:
    rows = db.all("SELECT DISTINCT app FROM definitions WHERE instr(app, ?) = 1", (prefix,))
    return {app for (app,) in rows}


def remove_app(tx: Tx, app: str) -> None:
    rows = tx.all("SELECT kind, name FROM definitions WHERE app = ?", (app,))
    if not rows:
        raise NotFound(f"There is no app named `{app}`. See app.list.")
    for row in rows:
        _remove(tx, app, Named(*row))


def apps(db: Reader, query: Listing) -> list[Row]:
    """A cursor, a name and a count of definitions for each app."""
    return db.all(
        "SELECT min(id) AS first, app, count(*) FROM definitions GROUP BY app "
        "HAVING first > ? ORDER BY first LIMIT ? + 1",
        (int(query.cursor or 0), query.limit),
    )


def _remove(tx: Tx, app: str, named: Named) -> None:
    for table in ("definitions", "definition_versions"):
        tx.execute(
            f"DELETE FROM {table} WHERE kind = ? AND app = ? AND name = ?", (named.kind, app, named.name)
        )
    _emit_change(tx, named.kind, app, named.name, "removed")
    tx.notify(REMOVED, (app, named))


def _emit_change(tx: Tx, kind: str, app: str, name: str, change: str) -> None:
    events.append(tx, f"{kind}.{change}", {"name": name, "app": app})
    tx.notify(CHANGED, Named(kind, name))
