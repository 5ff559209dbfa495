"""The `tokens` table."""

import hashlib
import secrets

from msgspec import structs

from kernova_client.errors import NotFound
from kernova_client.protocol.base import Listing, Page, new_id
from kernova_client.protocol.gateway import AccessToken, CreateToken, NewToken
from kernovad import clock
from kernovad.auth import Identity, ensure_owner
from kernovad.store import Reader, Row, Tx, dump, load, page

_SELECT = "SELECT seq, id, name, role, owner, app, handlers, created_at, expires_at FROM tokens"
_UNEXPIRED = "(expires_at IS NULL OR expires_at > ?)"


def create(tx: Tx, params: CreateToken) -> NewToken:
    id, secret = new_id("tok"), f"knv_{secrets.token_hex(32)}"
    if params.owner:
        ensure_owner(tx, params.owner)
    tx.execute(
        "INSERT INTO tokens VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            id,
            _hash(secret),
            params.name,
            params.role,
            params.owner,
            params.app,
            dump(params.handlers),
            tx.now,
            params.ttl_ms and tx.now + params.ttl_ms,
        ),
    )
    (row,) = tx.all(f"{_SELECT} WHERE id = ?", (id,))
    return NewToken(**structs.asdict(_token(row)), token=secret)


def identify(db: Reader, secret: str) -> Identity | None:
    row = db.one(f"{_SELECT} WHERE hash = ? AND {_UNEXPIRED}", (_hash(secret), clock.now()))
    if row is None:
        return None
    token = _token(row)
    return Identity(token.role, token.owner, token.app, tuple(token.handlers), token.id, expires_at=row[-1])


def exists(db: Reader, id: str) -> bool:
    return db.one("SELECT 1 FROM tokens WHERE id = ?", (id,)) is not None


def search(db: Reader, query: Listing) -> Page[AccessToken]:
    rows = db.all(
        f"""{_SELECT} WHERE seq > ?1 AND (?2 IS NULL OR owner = ?2) AND (?3 IS NULL OR app = ?3)
        ORDER BY seq LIMIT ?4 + 1""",
        (int(query.cursor or 0), query.owner, query.app, query.limit),
    )
    return page(rows, query.limit, _token)


def revoke(tx: Tx, id: str) -> None:
    if not tx.execute("DELETE FROM tokens WHERE id = ?", (id,)):
        raise NotFound("There is no token with that id. See token.list.")


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _token(row: Row) -> AccessToken:
    _, id, name, role, owner, app, handlers, created_at, expires_at = row
    return AccessToken(
        id=id,
        name=name,
        role=role,
        owner=owner,
        app=app,
        handlers=load(handlers),
        created_at=clock.moment(created_at),
        expires_at=clock.optional_moment(expires_at),
    )
