"""The HTTP listener and its tokens. It has no routes of its own: each feature registers those that it serves.

Importing this package does not import aiohttp. `http` and `listener` do, once a port is opened.
"""

from kernovad.gateway.gateway import Gateway
from kernovad.gateway.route import Route

__all__ = ["Gateway", "Route"]
