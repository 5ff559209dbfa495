"""The `rules` table: schedules, triggers and watchers, each with how far it has got."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from kernova_client.errors import NotFound
from kernova_client.protocol.base import Listing, Page
from kernova_client.protocol.rules import Rule
from kernova_client.protocol.schedules import Schedule
from kernova_client.protocol.triggers import Trigger
from kernova_client.protocol.watchers import Watcher
from kernovad import definitions
from kernovad.auth import ensure_owner
from kernovad.definitions import Catalog, pin, pinned
from kernovad.engine import Run, runs
from kernovad.kinds import BUILT_IN_APP
from kernovad.store import Reader, Row, Tx, page

T = TypeVar("T", bound=Rule)

_SELECT = "SELECT id, kind, hash, paused, next_at, cursor, failures, held_until, last_run FROM rules"


@dataclass(frozen=True, slots=True)
class Stored(Generic[T]):
    """A row of `rules`, as it was when read. The schema explains the columns."""

    id: int
    kind: str
    spec: T
    paused: int
    next_at: int | None
    cursor: int
    failures: int
    held_until: int | None
    last_run: str | None

    @property
    def is_built_in(self) -> bool:
        return self.spec.app == BUILT_IN_APP


class Rules(Generic[T]):
    """The rules of one kind."""

    def __init__(self, kind: str, type: type[T]) -> None:
        self.kind = kind
        self.catalog = Catalog(kind, type)

    def define(self, tx: Tx, spec: T) -> tuple[Stored[T] | None, Stored[T]]:
        """Store a rule, and return it as it was and as it is."""
        self.catalog.define(tx, spec.app, spec.name, spec)
        return self.put(tx, spec, self.catalog.require(tx, spec.app, spec.name).id)

    def put(self, tx: Tx, spec: T, definition: int | None = None) -> tuple[Stored[T] | None, Stored[T]]:
        """As `define`, for a rule of the daemon's own, which has no definition to list or remove."""
        before = self.named(tx, spec.app, spec.name)
        if spec.owner:
            ensure_owner(tx, spec.owner)
        id = tx.value(
            """INSERT INTO rules (kind, app, name, definition, owner, hash) VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT (kind, app, name) DO UPDATE SET owner = excluded.owner, hash = excluded.hash
            RETURNING id""",
            (self.kind, spec.app, spec.name, definition, spec.owner, pin(tx, spec)),
        )
        return before, by_id(tx, id)

    def keep_built_in(self, tx: Tx, names: Collection[str]) -> list[Stored[T]]:
        """Remove the daemon's own rules that are not among these, and return them."""
        removed = [
            rule for rule in self._select(tx, "app = ?", (BUILT_IN_APP,)) if rule.spec.name not in names
        ]
        for rule in removed:
            tx.execute("DELETE FROM rules WHERE id = ?", (rule.id,))
        return removed

    def get(self, db: Reader, id: int) -> Stored[T] | None:
        return next(iter(self._select(db, "id = ?", (id,))), None)

    def require(self, db: Reader, app: str, name: str, *, only_there: bool) -> Stored[T]:
        """Look a name up in `app`, then among all apps, then among the daemon's own."""
        found = self.catalog.find(db, app, name, only_there=only_there)
        rule = self.named(db, found.app if found else app if only_there else BUILT_IN_APP, name)
        if rule is None:
            raise NotFound(f"There is no {self.kind} named `{name}`. Define it, or see {self.kind}.list.")
        return rule

    def all(self, db: Reader) -> list[Stored[T]]:
        return self._select(db, "1", ())

    def of_unnamed_apps(self, db: Reader, name: str) -> list[Stored[T]]:
        """The newest first."""
        sql = f"{_SELECT} INDEXED BY rules_by_name WHERE kind = ? AND name = ? AND app GLOB '/*' ORDER BY id DESC"
        return [_stored(db, row) for row in db.all(sql, (self.kind, name))]

    def with_later_namesakes(self, db: Reader, app: str) -> list[tuple[Stored[T], Stored[T]]]:
        """Each rule of an app, paired with each rule of its name that another app has defined since."""
        sql = """SELECT old.id, new.id FROM rules AS old JOIN rules AS new USING (kind, name)
            WHERE kind = ? AND old.app = ? AND new.id > old.id"""
        return [(by_id(db, old), by_id(db, new)) for old, new in db.all(sql, (self.kind, app))]

    def move(self, tx: Tx, rule: Stored[T], app: str) -> None:
        """Give a rule to another app, which is about to define it."""
        sql = "UPDATE rules SET app = ? WHERE id = ? RETURNING definition"
        definitions.move(tx, tx.value(sql, (app, rule.id)), app)

    def due(self, db: Reader, now: int, limit: int) -> list[Stored[T]]:
        sql = f"{_SELECT} INDEXED BY rules_due WHERE next_at <= ? AND NOT paused ORDER BY next_at, id LIMIT ?"
        return [_stored(db, row) for row in db.all(sql, (now, limit))]

    def page(self, db: Reader, query: Listing, view: Callable[[Reader, Stored[T]], T]) -> Page[T]:
        rows = db.all(
            f"""{_SELECT} WHERE kind = ?1 AND iif(?2 IS NULL, definition IS NOT NULL, app = ?2)
            AND (?3 IS NULL OR owner = ?3) AND id > ?4 ORDER BY id LIMIT ?5 + 1""",
            (self.kind, query.app, query.owner, int(query.cursor or 0), query.limit),
        )
        return page(rows, query.limit, lambda row: view(db, _stored(db, row)))

    def named(self, db: Reader, app: str, name: str) -> Stored[T] | None:
        return next(iter(self._select(db, "app = ? AND name = ?", (app, name))), None)

    def _select(self, db: Reader, condition: str, bindings: Row) -> list[Stored[T]]:
        rows = db.all(f"{_SELECT} WHERE kind = ? AND {condition} ORDER BY id", (self.kind, *bindings))
        return [_stored(db, row) for row in rows]


SCHEDULES = Rules("schedule", Schedule)
TRIGGERS = Rules("trigger", Trigger)
WATCHERS = Rules("watcher", Watcher)

_TYPES: dict[str, type[Rule]] = {"schedule": Schedule, "trigger": Trigger, "watcher": Watcher}


def by_id(db: Reader, id: int) -> Stored[Any]:
    return _stored(db, db.all(f"{_SELECT} WHERE id = ?", (id,))[0])


def update(tx: Tx, rule: Stored[Any], **columns: object) -> None:
    assignments = ", ".join(f"{column} = ?" for column in columns)
    tx.execute(f"UPDATE rules SET {assignments} WHERE id = ?", (*columns.values(), rule.id))


def advance_cursors(tx: Tx, seq: int) -> None:
    tx.execute("UPDATE rules SET cursor = ?1 WHERE kind = 'trigger' AND cursor < ?1", (seq,))


def active_counts(db: Reader) -> dict[str, int]:
    """How many of users' rules, of each kind, are waiting for a time or a file."""
    sql = """SELECT kind, count(*) FROM rules WHERE definition IS NOT NULL AND NOT paused
        AND (next_at IS NOT NULL OR kind = 'watcher') GROUP BY kind"""
    return dict(db.all(sql))


def _stored(db: Reader, row: Row) -> Stored[Any]:
    id, kind, hash, *state = row
    return Stored(id, kind, pinned(db, hash, _TYPES[kind]), *state)


def note_origin(tx: Tx, kind: str, spec: Rule, run: Run | None) -> None:
    """A rule that is defined from inside a run passes that run's exposure on to the runs that it starts."""
    rule = tx.value(
        "SELECT id FROM rules WHERE kind = ? AND app = ? AND name = ?", (kind, spec.app, spec.name)
    )
    tx.execute("DELETE FROM rule_origins WHERE rule = ?", (rule,))
    if run and rule:
        tx.execute("INSERT INTO rule_origins VALUES (?, ?, ?)", (rule, *runs.provenance(tx, run.id)))


def origin_of(db: Reader, rule: int) -> tuple[bool, bool]:
    """Its runs' `exposed` and `from_model`."""
    exposed, from_model = db.one("SELECT exposed, from_model FROM rule_origins WHERE rule = ?", (rule,)) or (
        0,
        0,
    )
    return bool(exposed), bool(from_model)
