"""One conversation."""

from collections import deque
from collections.abc import Generator, Mapping
from typing import Any, Literal, Self, TypedDict, Unpack

from kernova_client._app.asking import Asking, TurnOptions
from kernova_client._functions import to_json
from kernova_client._wire import build
from kernova_client.protocol import threads
from kernova_client.protocol.base import Priority
from kernova_client.protocol.intents import AskResult
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import ThinkingLevel
from kernova_client.protocol.threads import Accepted, ThreadContext, ThreadMessage
from kernova_client.providers import Model, model_reference


class SendOptions(TypedDict, total=False):
    priority: Priority
    agent: str | None
    app: str | None
    model: Model | None
    temperature: float | None
    max_tokens: int | None
    thinking_level: ThinkingLevel | None
    metadata: Mapping[str, Any] | None
    run_id: str | None
    key: str | None


class ThreadHandle:
    """A thread is keyed by its owner and its id, and exists once something has been said on it."""

    def __init__(self, app: Asking, thread_id: str, owner: str | None) -> None:
        self.thread_id = thread_id
        self.owner = owner
        self._app = app
        self._position = 0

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

    async def send(self, content: str, **options: Unpack[SendOptions]) -> Accepted:
        """Hand the agent a message, and return as soon as it is stored. Replies come through `messages`."""
        fields = {
            **options,
            "model": model_reference(self._app, options.get("model")),
            "metadata": to_json(options.get("metadata") or {}),
        }
        params = build(threads.Send, thread_id=self.thread_id, owner=self.owner, content=content, **fields)
        return await self._app._call(threads.SEND, params)

    def messages(self, *, after: int | None = None) -> "Messages":
        """Loop over this to follow what `send` and processes bring about; or await it for the whole history.

        A handle's first loop starts at the beginning, and each later one where the last left off.
        """
        return Messages(self, after)

    async def _history(self) -> list[Message]:
        params = threads.ListMessages(self.thread_id, owner=self.owner)
        history: list[Message] = []
        while True:
            page = await self._app._call(threads.MESSAGES, params)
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
            self._fetched += (await thread._app._call(threads.FOLLOW, params)).items
        message = self._fetched.popleft()
        self._after = thread._position = message.seq
        return message

    def __await__(self) -> Generator[Any, None, list[Message]]:
        """The whole history, oldest first, whatever has been summarised."""
        return self._thread._history().__await__()
