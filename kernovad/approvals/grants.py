"""Standing grants: what an approver has allowed permanently, by deciding with `always`."""

from typing import Any

import msgspec
from msgspec import structs

from kernova_client.errors import NotFound
from kernova_client.protocol.approvals import Approval, Grant
from kernova_client.protocol.base import Listing, Page, Value, new_id
from kernovad import clock, events
from kernovad.store import Reader, Row, Tx, load, page

_SELECT = "SELECT seq, id, owner, scope, granted_by, created_at FROM grants"


class GrantScope(Value, omit_defaults=True, kw_only=True):
    """A host; or a tool, with the only arguments that are covered, if not all are."""

    host: str | None = None
    tool: str | None = None
    app: str | None = None
    arguments: dict[str, Any] | None = None


def offer(tx: Tx, approval_id: str, scope: GrantScope) -> None:
    """Say what `always` grants on this approval. On any other, such as an unknown outcome, it grants nothing."""
    tx.execute("UPDATE approvals SET grant_scope = ? WHERE id = ?", (_text(scope), approval_id))


def accept(tx: Tx, approval: Approval, edited: dict[str, Any] | None, by: str | None) -> None:
    """Store the grant that an approval offers. With edited arguments, it covers only those."""
    scope = load(tx.value("SELECT grant_scope FROM approvals WHERE id = ?", (approval.id,)), GrantScope)
    if scope is None:
        return
    if edited is not None:
        scope = GrantScope(tool=approval.tool, app=scope.app, arguments=edited)
    id: str = tx.value(
        "INSERT INTO grants VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING id",
        (new_id("grant"), approval.owner, _text(scope), by, tx.now),
    )
    events.append(tx, "grant.created", {"id": id}, owner=approval.owner, run_id=approval.run_id)


def covers(db: Reader, owner: str, scope: GrantScope) -> bool:
    return db.one("SELECT 1 FROM grants WHERE owner = ? AND scope = ?", (owner, _text(scope))) is not None


def search(db: Reader, query: Listing, owner: str | None) -> Page[Grant]:
    rows = db.all(
        f"{_SELECT} WHERE seq > ?1 AND (?2 IS NULL OR owner = ?2) ORDER BY seq LIMIT ?3 + 1",
        (int(query.cursor or 0), owner, query.limit),
    )
    return page(rows, query.limit, _grant)


def revoke(tx: Tx, id: str, owner: str | None) -> None:
    holder = tx.value(
        "DELETE FROM grants WHERE id = ?1 AND (?2 IS NULL OR owner = ?2) RETURNING owner", (id, owner)
    )
    if holder is None:
        raise NotFound(f"There is no grant `{id}`. See grant.list.")
    events.append(tx, "grant.revoked", {"id": id}, owner=holder)


def _text(scope: GrantScope) -> str:
    """Equal scopes have equal texts."""
    return msgspec.json.encode(scope, order="deterministic").decode()


def _grant(row: Row) -> Grant:
    _, id, owner, scope, by, created_at = row
    covered = structs.asdict(load(scope, GrantScope))
    return Grant(id=id, owner=owner, granted_by=by, created_at=clock.moment(created_at), **covered)
