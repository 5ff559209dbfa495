"""A client that knows nothing but lines of JSON."""

import asyncio
import itertools
import json

from kernova_client._wire import socket_address


class RawClient:
    def __init__(self, data_dir):
        self._socket = data_dir / "kernova.sock"
        self._ids = itertools.count(1)
        self.inbox = []

    async def __aenter__(self):
        with socket_address(self._socket) as address:
            self.reader, self.writer = await asyncio.open_unix_connection(address, limit=2**27)
        return self

    async def __aexit__(self, *_):
        self.writer.close()

    def send(self, message):
        self.writer.write((message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n")

    async def read(self):
        return json.loads(await self.reader.readuntil())

    async def exchange(self, message):
        self.send(message)
        return await self.read()

    async def request(self, method, /, **params):
        """Return the whole reply. Whatever arrives first goes to `inbox`."""
        id = next(self._ids)
        self.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        while (message := await self.read()).get("id") != id:
            self.inbox.append(message)
        return message

    async def call(self, method, /, **params):
        reply = await self.request(method, **params)
        assert "error" not in reply, reply
        return reply["result"]

    async def incoming(self):
        return self.inbox.pop(0) if self.inbox else await self.read()
