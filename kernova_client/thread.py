"""One conversation."""

from collections import deque
from collections.abc import Generator
from typing import Any, Literal, Self, Unpack

from kernova_client._attachments import Files, read_attachments
from kernova_client._runtime.client import Client
from kernova_client._runtime.requests import Requests
from kernova_client.errors import InvalidParams
from kernova_client.options import AskOptions, TurnOptions
from kernova_client.protocol import threads
from kernova_client.protocol.base import UserType
from kernova_client.protocol.intents import AskResult
from kernova_client.protocol.messages import Message
from kernova_client.protocol.threads import Accepted, ThreadContext, ThreadMessage


class ThreadHandle:
    """A handle on a thread. A thread is identified by its owner and its id, and is created by its first message."""

    def __init__(self, thread_id: str, owner: str | None, client: Client, requests: Requests) -> None:
        self.thread_id = thread_id
        self.owner = owner
        self._client = client
        self._requests = requests
        self._position = 0

    async def ask(self, goal: str, **options: Unpack[TurnOptions[UserType]]) -> AskResult[UserType]:
        """Ask an agent, which sees the earlier turns. The question and its answer are added to the thread."""
        return await self._requests.ask(goal, self._on_this_thread(options))

    async def send(self, content: str, **options: Unpack[TurnOptions]) -> Accepted:
        """Send the agent a message, and return as soon as it is stored. Replies come through `messages`."""
        return await self._requests.send(content, self._on_this_thread(options))

    async def add_message(
        self, role: Literal["user", "assistant", "system"], content: str, *, attachments: Files | None = None
    ) -> None:
        """Append a message to the history. No agent answers it."""
        params = threads.AddMessage(
            thread_id=self.thread_id,
            owner=self.owner,
            role=role,
            content=content,
            attachments=read_attachments(attachments),
        )
        await self._client.call(threads.ADD_MESSAGE, params)

    async def get_context(self) -> ThreadContext:
        """What the next ask will see: a summary of the older turns, and the latest messages."""
        return await self._client.call(
            threads.GET_CONTEXT, threads.GetContext(self.thread_id, owner=self.owner)
        )

    def messages(self, *, after: int | None = None) -> "Messages":
        """The thread's history. Await it for all that there is now, or loop over it to follow it as it grows.

        A handle's first loop starts at the beginning, and each later one where the last left off.
        """
        return Messages(self, after)

    def _on_this_thread(self, options: TurnOptions) -> AskOptions:
        if fixed := options.keys() & {"thread_id", "owner"}:
            raise InvalidParams(
                f"Give `{min(fixed)}` to `app.thread`, and not to its methods.", field=min(fixed)
            )
        return {**options, "thread_id": self.thread_id, "owner": self.owner}

    async def _history(self) -> list[Message]:
        params = threads.ListMessages(self.thread_id, owner=self.owner)
        history: list[Message] = []
        while True:
            page = await self._client.call(threads.MESSAGES, params)
            history += page.items
            if page.next_cursor is None:
                return history
            params.cursor = page.next_cursor


class Messages:
    def __init__(self, thread: ThreadHandle, after: int | None) -> None:
        self._thread = thread
        self._after = thread._position if after is None else after
        self._fetched: deque[ThreadMessage] = deque()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> ThreadMessage:
        thread = self._thread
        while not self._fetched:
            params = threads.FollowThread(thread_id=thread.thread_id, owner=thread.owner, after=self._after)
            self._fetched += (await thread._client.call(threads.FOLLOW, params)).items
        message = self._fetched.popleft()
        self._after = thread._position = message.seq
        return message

    def __await__(self) -> Generator[Any, None, list[Message]]:
        """The whole history, oldest first, including the messages that have been summarised."""
        return self._thread._history().__await__()
