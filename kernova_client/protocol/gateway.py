"""The gateway, and the tokens that let callers through it."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import (
    Done,
    Keyed,
    Listing,
    Method,
    Name,
    Page,
    Params,
    Role,
    Timeout,
    Value,
)


class Unauthorized(KernovaError):
    """The token or the signature is missing, wrong, expired or revoked."""

    code = "unauthorized"


class GatewayStatus(Value):
    url: str | None
    """None while the gateway's port is closed."""
    routes: list[str]
    connections: int
    """Open WebSockets."""


class CreateToken(Keyed, kw_only=True):
    role: Role
    name: str = ""
    handlers: list[Annotated[str, Meta(pattern=r"^[^:\s]+:.+$")]] = []
    """What a worker may serve, each as `kind:name`, in which `*` matches any run of characters."""
    ttl_ms: Timeout | None = None
    """How long it works. By default, until it is revoked."""


class AccessToken(Value, kw_only=True):
    id: str
    name: str
    role: Role
    owner: str | None
    app: str | None
    handlers: list[str]
    created_at: datetime
    expires_at: datetime | None = None


class NewToken(AccessToken, kw_only=True):
    token: str
    """Shown this once. Only its hash is stored."""


class RevokeToken(Keyed):
    id: Name


STATUS = Method("gateway.status", Params, GatewayStatus, "admin", "Show the gateway's address and routes.")
CREATE_TOKEN = Method("token.create", CreateToken, NewToken, "admin", "Make a bearer token, shown only once.")
LIST_TOKENS = Method("token.list", Listing, Page[AccessToken], "admin", "List tokens, without their secrets.")
REVOKE_TOKEN = Method(
    "token.revoke", RevokeToken, Done, "admin", "Remove a token, and close its connections."
)
