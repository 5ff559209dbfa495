"""Showing a chat that its answer is being worked on."""

import asyncio
import contextlib

from kernova_client.errors import KernovaError
from kernovad.channels import conversations
from kernovad.channels.conversations import Conversation
from kernovad.channels.hub import Hub
from kernovad.engine import runs
from kernovad.engine.lifecycle import BACKGROUND
from kernovad.store import Store

# An answer that comes at once needs no sign. Telegram's fades after five seconds.
_DELAY_S, _PERIOD_S = 0.5, 4.0


class TypingIndicator:
    def __init__(self, store: Store, hub: Hub) -> None:
        self._db = store.reader
        self._hub = hub
        self._wanted = asyncio.Event()
        store.listen(runs.READY, self._lane_ready)

    def _lane_ready(self, lane: str) -> None:
        if lane == BACKGROUND and self._hub.has_any():
            self._wanted.set()

    async def serve(self) -> None:
        while True:
            self._wanted.clear()
            await asyncio.sleep(_DELAY_S)
            chats = self._working() if self._hub.has_any() else []
            await asyncio.gather(*map(self._show, chats))
            if chats:
                await asyncio.sleep(_PERIOD_S - _DELAY_S)
            else:
                await self._wanted.wait()

    def _working(self) -> list[Conversation]:
        """Each with the route of the message that is being answered, which in a room may not be the latest."""
        sql = """SELECT id FROM runs INDEXED BY runs_by_status
            WHERE status = 'running' AND kind = 'ask' AND background AND input ->> 'threadId' IS NOT NULL"""
        asks = (runs.require(self._db, id) for (id,) in self._db.all(sql))
        return list(filter(None, (conversations.of_run(self._db, ask) for ask in asks)))

    async def _show(self, chat: Conversation) -> None:
        with contextlib.suppress(KernovaError, TimeoutError):
            async with asyncio.timeout(_PERIOD_S):
                adapter = self._hub.connection(chat.channel).adapter
                await adapter.show_typing(chat.address.partition(":")[2], chat.route)
