"""Threads: conversations, keyed by owner and id."""

from typing import Literal

from kernova_client.protocol.base import Done, Keyed, Method, Name, Owned, Value
from kernova_client.protocol.messages import Message


class AddMessage(Keyed, kw_only=True):
    thread_id: Name
    role: Literal["user", "assistant", "system"]
    content: str


class GetContext(Owned):
    thread_id: Name


class ThreadContext(Value):
    summary: str | None
    messages: list[Message]


ADD_MESSAGE = Method("thread.addMessage", AddMessage, Done, "user", "Append a message, with no model call.")
GET_CONTEXT = Method(
    "thread.getContext", GetContext, ThreadContext, "user", "Show what the next ask will see."
)
