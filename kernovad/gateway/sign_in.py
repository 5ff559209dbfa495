"""One-time links, and the tokens that browsers get for them."""

import secrets
from typing import NamedTuple

from kernova_client.protocol.gateway import CreateToken, Unauthorized
from kernovad import clock
from kernovad.store import Reader, Tx

TOKEN_NAME = "browser app"

_LINK_TTL_MS = 10 * 60_000
_TOKEN_TTL_MS = 30 * 86_400_000


class _Link(NamedTuple):
    grant: CreateToken
    expires_at: int


class SignInLinks:
    """They are kept in memory alone, so a restart ends them."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def create(self, owner: str | None, app: str | None) -> tuple[str, int]:
        """A code, and when it expires. It is good for an admin's token, unless an owner is given."""
        now, code = clock.now(), secrets.token_urlsafe(32)
        self._links = {key: link for key, link in self._links.items() if link.expires_at > now}
        grant = CreateToken(
            role="user" if owner else "admin", owner=owner, app=app, name=TOKEN_NAME, ttl_ms=_TOKEN_TTL_MS
        )
        self._links[code] = _Link(grant, now + _LINK_TTL_MS)
        return code, now + _LINK_TTL_MS

    def redeem(self, code: str) -> CreateToken:
        link = self._links.pop(code, None)
        if link is None or link.expires_at <= clock.now():
            raise Unauthorized("This link has expired, or has been used. `kernovad web` makes a new one.")
        return link.grant


def has_signed_in_browser(db: Reader) -> bool:
    return bool(db.value("SELECT 1 FROM tokens WHERE name = ? AND expires_at > ?", (TOKEN_NAME, clock.now())))


def sign_out(tx: Tx, token_id: str) -> None:
    """Revoke a token that a link gave. One that was pasted in may be in use elsewhere, and stays."""
    tx.execute("DELETE FROM tokens WHERE id = ? AND name = ?", (token_id, TOKEN_NAME))
