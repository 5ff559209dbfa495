"""JSON-RPC 2.0: dispatch, one connection's conversation, and the sockets that carry it; and the OpenAI routes."""

from kernovad.server.dispatch import Dispatcher
from kernovad.server.session import Session
from kernovad.server.unix import UnixServer

__all__ = ["Dispatcher", "Session", "UnixServer"]
