"""The Unix socket. Whoever can open it is an admin, so its file mode is the access control."""

import asyncio
import select
import socket
from collections.abc import Callable, Sequence
from pathlib import Path

from kernova_client._wire import LineProtocol, socket_address
from kernovad.auth import ADMIN, Identity
from kernovad.server.session import Session

OpenSession = Callable[[Identity, Callable[[bytes], None]], Session]

_HANGUP_CHECK_S = 0.05


class UnixServer:
    def __init__(self, path: Path, open_session: OpenSession, max_line_bytes: int) -> None:
        self.open_session = open_session
        self.connections: set[_Connection] = set()
        self._path = path
        self._max_line_bytes = max_line_bytes
        self._servers: list[asyncio.AbstractServer] = []
        self._is_bound = False

    async def listen(self, passed: Sequence[socket.socket] = ()) -> None:
        """Bind the socket. The caller holds the folder's lock, so any file there is a dead daemon's."""
        # A passed socket stays open when this copy closes, so clients queue there for the next daemon.
        listeners = [each.dup() for each in passed]
        if not any(Path(each.getsockname()).resolve() == self._path.resolve() for each in passed):
            listeners.append(self._bind())
        for listener in listeners:
            self._servers.append(
                await asyncio.get_running_loop().create_server(
                    lambda: _Connection(self, self._max_line_bytes), sock=listener, backlog=1024
                )
            )

    def _bind(self) -> socket.socket:
        self._path.unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
        with socket_address(self._path) as address:
            listener.bind(address)
        # Nobody can connect until `listen`, so nobody gets in before the mode is set.
        self._path.chmod(0o600)
        self._is_bound = True
        return listener

    def stop_listening(self) -> None:
        while self._servers:
            self._servers.pop().close()
        if self._is_bound:
            self._is_bound = False
            self._path.unlink(missing_ok=True)

    def close(self) -> None:
        self.stop_listening()
        for connection in list(self.connections):
            connection.session.close()
            connection.close()


class _Connection(LineProtocol):
    session: Session

    def __init__(self, server: UnixServer, max_line_bytes: int) -> None:
        super().__init__(max_line_bytes)
        self._server = server

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.session = self._server.open_session(ADMIN, self.send)
        self.session.peer.disconnect = self.transport.abort
        self._server.connections.add(self)

    def line_received(self, line: bytes) -> None:
        self.session.receive(line)

    def line_too_long(self) -> None:
        self.session.refuse_size()

    def pause_writing(self) -> None:
        # A client that does not read its replies is not read either, so they cannot pile up.
        self.session.peer.writable.clear()
        self.transport.pause_reading()

    def resume_writing(self) -> None:
        self.session.peer.writable.set()
        self.transport.resume_reading()

    def eof_received(self) -> bool:
        """`echo … | socat` closes its writing half at once, and still wants its replies."""
        self.data_received(b"\n")
        self.session.end_of_input()
        self._close_when_done(_HANGUP_CHECK_S)
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.connections.discard(self)
        # Later, so that a request sent just before the client left has been queued for writing.
        asyncio.get_running_loop().call_later(_HANGUP_CHECK_S, self.session.close)
        self.session.end_of_input()

    def _close_when_done(self, delay: float) -> None:
        if self.transport.is_closing():
            return
        poll = select.poll()
        poll.register(self.transport.get_extra_info("socket").fileno(), select.POLLHUP)
        if poll.poll(0) or not (self.session.calls or self.session.peer.subscriptions):
            self.close()
        else:
            asyncio.get_running_loop().call_later(delay, self._close_when_done, min(delay * 2, 1))
