"""JSON-RPC 2.0: dispatch, one connection's conversation, and the Unix socket that carries it."""

from kernovad.server.dispatch import Dispatcher
from kernovad.server.session import Session
from kernovad.server.unix import UnixServer

__all__ = ["Dispatcher", "Session", "UnixServer"]
