"""Who is calling, what they may do, and for which owner."""

import re
from dataclasses import dataclass

from kernova_client.errors import Forbidden
from kernova_client.protocol.base import AnyMethod, Role
from kernovad.store import Reader, Topic, Tx

OWNER_REMOVED: Topic[str] = Topic("an owner was removed, with its tokens")

_RANKS: dict[Role, int] = {"user": 0, "worker": 1, "admin": 2}


@dataclass(frozen=True, slots=True)
class Identity:
    role: Role
    owner: str | None = None
    """The one owner that it may act as, or None for any."""
    app: str | None = None
    """The one app that it may use, or None for any."""
    handlers: tuple[str, ...] = ()
    """Patterns of the handlers that a worker may serve."""
    token_id: str | None = None
    expires_at: int | None = None

    def require_handler(self, kind: str, name: str) -> None:
        patterns = (re.escape(pattern).replace(r"\*", ".*") for pattern in self.handlers)
        if self.role != "admin" and not any(re.fullmatch(each, f"{kind}:{name}") for each in patterns):
            raise Forbidden(f"This token does not name the handler `{kind}:{name}`. Use one that does.")


ADMIN = Identity("admin")
"""Whoever can open the Unix socket."""


def authorize(identity: Identity, method: AnyMethod, owner: str | None) -> str | None:
    """Check a call, and return the owner that it is confined to, if any."""
    if _RANKS[identity.role] < _RANKS[method.role]:
        raise Forbidden(
            f"{method.name} needs the role `{method.role}`, and this caller is a {identity.role}."
        )
    if identity.owner is not None and owner not in (None, identity.owner):
        raise Forbidden(f"This caller acts only as the owner `{identity.owner}`. Leave `owner` out.")
    return identity.owner or owner


def ensure_owner(tx: Tx, owner: str) -> None:
    tx.execute("INSERT OR IGNORE INTO owners (id) VALUES (?)", (owner,))


def owner_exists(db: Reader, owner: str) -> bool:
    return db.one("SELECT 1 FROM owners WHERE id = ?", (owner,)) is not None
