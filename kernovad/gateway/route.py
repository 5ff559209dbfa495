"""A route: the handler of one path, with the methods and roles that it accepts."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kernova_client.protocol.base import Role

if TYPE_CHECKING:
    from aiohttp import web


@dataclass(frozen=True)
class Route:
    handler: Callable[["web.Request"], Awaitable["web.StreamResponse"]]
    methods: Collection[str]
    roles: tuple[Role, ...] | None = ("admin",)
    """The tokens that it lets in. None asks for no token, and leaves any checking to the handler."""
    allows_own_origin: bool = False
    """Whether the gateway's own pages may call it. Any site can pass for one, by pointing its name at this machine,
    so this is only for a route that asks for a secret or gives out nothing private."""
