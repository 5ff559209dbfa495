"""One conversation."""

from typing import Literal, Unpack

from kernova_client._app.asking import Asking, TurnOptions
from kernova_client.protocol import threads
from kernova_client.protocol.intents import AskResult
from kernova_client.protocol.messages import Message
from kernova_client.protocol.threads import ThreadContext


class ThreadHandle:
    """A thread is keyed by its owner and its id, and exists once something has been said on it."""

    def __init__(self, app: Asking, thread_id: str, owner: str | None) -> None:
        self.thread_id = thread_id
        self.owner = owner
        self._app = app

    async def ask(self, goal: str, **options: Unpack[TurnOptions]) -> AskResult:
        """Ask with the earlier turns in view. The question and its answer join the thread."""
        return await self._app.ask(goal, thread_id=self.thread_id, owner=self.owner, **options)

    async def add_message(self, role: Literal["user", "assistant", "system"], content: str) -> None:
        params = threads.AddMessage(thread_id=self.thread_id, owner=self.owner, role=role, content=content)
        await self._app._call(threads.ADD_MESSAGE, params)

    async def get_context(self) -> ThreadContext:
        """What the next ask will see: a summary of the older turns, and the latest messages."""
        return await self._app._call(
            threads.GET_CONTEXT, threads.GetContext(self.thread_id, owner=self.owner)
        )

    async def messages(self) -> list[Message]:
        """The whole history, oldest first, whatever has been summarised."""
        params = threads.ListMessages(self.thread_id, owner=self.owner)
        history: list[Message] = []
        while True:
            page = await self._app._call(threads.MESSAGES, params)
            history += page.items
            if page.next_cursor is None:
                return history
            params.cursor = page.next_cursor
