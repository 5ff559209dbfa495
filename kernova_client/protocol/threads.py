"""Threads: conversations, keyed by owner and id."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.protocol.base import (
    Count,
    Done,
    Failure,
    Keyed,
    Listing,
    Method,
    Milliseconds,
    Name,
    Owned,
    Page,
    Text,
    Value,
)
from kernova_client.protocol.messages import Attachment, Attachments, Message, ToolCall
from kernova_client.protocol.requests import Request

ThreadMessageType = Literal["input", "reply", "tool_calls", "tool_results", "approval", "error"]


class AddMessage(Keyed, kw_only=True):
    thread_id: Name
    role: Literal["user", "assistant", "system"]
    content: str
    attachments: Attachments = []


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


class Send(Request, kw_only=True):
    thread_id: Name
    content: Text


class Accepted(Value):
    run_id: str
    seq: int
    """That of the `input` message."""


class CallResult(Value, kw_only=True, omit_defaults=True):
    call_id: str | None = None
    name: str
    output: Any = None
    error: Failure | None = None
    attachments: list[Attachment] = []
    process_id: str | None = None
    """Set, in place of `callId`, on the result of a process that the tool started earlier."""


class ThreadMessage(Value, kw_only=True, omit_defaults=True):
    seq: int
    type: ThreadMessageType
    run_id: str | None = None
    """None if `thread.addMessage` wrote it, or its run is no longer retained."""
    timestamp: datetime
    text: str = ""
    attachments: list[Attachment] = []
    output: Any = None
    """A reply's structured output."""
    calls: list[ToolCall] = []
    results: list[CallResult] = []
    error: Failure | None = None


class ThreadMessages(Value):
    items: list[ThreadMessage]


class FollowThread(Owned, kw_only=True):
    thread_id: Name
    after: Count = 0
    before: Count | None = None
    """Give the last messages before this `seq` instead, and do not wait. It pages back through a long thread."""
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 100
    timeout_ms: Milliseconds = 30_000


SEND = Method("thread.send", Send, Accepted, "user", "Hand a thread's agent a message, and return at once.")
FOLLOW = Method(
    "thread.follow", FollowThread, ThreadMessages, "user", "Give the messages after `after`, or wait for one."
)
ADD_MESSAGE = Method("thread.addMessage", AddMessage, Done, "user", "Append a message, with no answer.")
GET_CONTEXT = Method(
    "thread.getContext", GetContext, ThreadContext, "user", "Show what the next ask will see."
)
MESSAGES = Method(
    "thread.messages",
    ListMessages,
    Page[Message],
    "user",
    "List a history, oldest first, with its unfinished turns.",
)
LIST = Method("thread.list", ListThreads, Page[ThreadInfo], "user", "List threads, newest first.")
REMOVE = Method("thread.remove", RemoveThread, Done, "user", "Delete a thread with its messages.")
