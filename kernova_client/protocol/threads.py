"""Threads: conversations, keyed by owner and id."""

from datetime import datetime
from typing import Literal

from kernova_client.protocol.base import Done, Keyed, Listing, Method, Name, Owned, Page, Value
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


class ListMessages(Listing):
    thread_id: Name


class ListThreads(Listing):
    pass


class ThreadInfo(Value):
    thread_id: str
    owner: str
    agent: str | None
    messages: int
    created_at: datetime
    updated_at: datetime


class RemoveThread(Keyed):
    thread_id: Name


ADD_MESSAGE = Method("thread.addMessage", AddMessage, Done, "user", "Append a message, with no answer.")
GET_CONTEXT = Method(
    "thread.getContext", GetContext, ThreadContext, "user", "Show what the next ask will see."
)
MESSAGES = Method(
    "thread.messages", ListMessages, Page[Message], "user", "List a whole history, oldest first."
)
LIST = Method("thread.list", ListThreads, Page[ThreadInfo], "user", "List threads, newest first.")
REMOVE = Method("thread.remove", RemoveThread, Done, "user", "Delete a thread with its messages.")
