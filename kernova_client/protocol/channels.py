"""Channels: the ways in which messages come in from other services, and go out to them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import (
    Defined,
    Done,
    Failure,
    Keyed,
    Listing,
    Method,
    Milliseconds,
    Name,
    Page,
    Params,
    Remove,
    Starting,
    Text,
    Value,
)
from kernova_client.protocol.messages import Attachment, Attachments
from kernova_client.protocol.requests import ChannelRequestOptions

ChannelType = Literal["webhook", "websocket", "slack", "telegram", "teams", "sms", "email", "custom"]
ChannelName = Annotated[str, Meta(pattern=r"^\w[\w.-]*$", max_length=100)]
SenderId = Annotated[str, Meta(min_length=1, max_length=512)]

EVERY_CHANNEL = "*"
"""The name of the message handler that takes whichever of its app's channels have none of their own."""


class ChannelError(KernovaError):
    """A channel cannot connect, or its service refused a message."""

    code = "channel_error"


class ChannelUnavailable(ChannelError):
    """A channel's service is down or busy, and has not taken the message."""

    code = "channel_unavailable"


class DefineChannel(Keyed, kw_only=True):
    name: ChannelName
    type: ChannelType
    path: Annotated[str, Meta(pattern=r"^(/[\w.~-]+)+$")] | None = None
    port: Annotated[int, Meta(ge=0, le=65535)] | None = None
    secret: Text | None = None
    agent: Name | None = None
    allow_from: list[str] | None = None
    pairing: bool = True
    """Whether an unknown sender is sent a pairing code, on the types of channel that pair."""
    config: dict[str, Any] = {}
    """The options of its type."""
    request: ChannelRequestOptions | None = None
    """Options for each run that its messages start."""


class Channel(Value, kw_only=True):
    name: str
    app: str
    type: ChannelType
    owner: str
    """The owner of a one-way channel's messages."""
    owner_given: bool = False
    """Whether its definition named that owner, and so lets its runs see the owner's memories."""
    path: str | None
    port: int | None
    agent: str | None
    allow_from: list[str] | None
    """Patterns of the only senders that are heard, beside those who are paired."""
    pairing: bool = True
    config: dict[str, Any]
    """Its options, less the secret ones."""
    secrets: list[str]
    """The names of the secrets that it has."""
    request: ChannelRequestOptions | None = None
    from_settings: bool = False
    """Whether `kernova.toml` declares it."""


class ChannelStatus(Channel, kw_only=True):
    url: str | None
    connected: bool
    problem: str | None


class SubscribeToMessages(Keyed, kw_only=True):
    channel: Name = EVERY_CHANNEL
    idempotent: bool = False


class ChannelMessage(Value, kw_only=True):
    id: str
    """Also the id of the run that handles it."""
    channel: str
    connector_id: str
    """Another name for `channel`."""
    adapter: ChannelType
    external_id: str | None
    """The service's own id."""
    sender: str
    content: str
    reply_to: str
    """The recipient of an answer."""
    owner: str
    thread_id: str | None
    """The conversation, on a two-way channel."""
    metadata: dict[str, Any]
    received_at: datetime
    attachments: list[Attachment] = []


class ReceiveMessage(Params, kw_only=True):
    channel: Name
    id: Name
    sender: SenderId
    content: str
    conversation: SenderId | None = None
    room: SenderId | None = None
    """The group in which it was said, if others can read the answer."""
    reply_to: SenderId | None = None
    attachments: Attachments = []
    metadata: dict[str, Any] = {}


class Acceptance(Value):
    id: str | None
    status: Literal["accepted", "duplicate", "ignored"]


class Pair(Keyed):
    code: Name
    """The code that a sender was given, or their address, as `channel:sender`."""


class Unpair(Keyed):
    address: Name


class ChannelSender(Value, kw_only=True):
    channel: str
    sender: str
    owner: str
    code: str | None = None
    """Set, with `expiresAt`, while the sender waits to be paired."""
    expires_at: datetime | None = None
    paired_at: datetime | None = None


class RunCommand(Keyed, kw_only=True):
    thread_id: Name
    text: str


class CommandReply(Value):
    text: str | None
    """In Markdown. None if the text is no command, and so should be sent as a message."""


class _Sending(Starting, kw_only=True):
    content: Text
    subject: str | None = None
    attachments: Attachments = []
    wait_ms: Milliseconds = 30_000


class SendMessage(_Sending, kw_only=True):
    address: Name


class ReplyToMessage(_Sending, kw_only=True):
    message_id: Name


class DeliveryReceipt(Value, kw_only=True):
    run_id: str
    address: str
    success: bool
    status: Literal["sent", "pending", "failed"]
    """`pending`: the run is still trying after `waitMs`, or waits for a decision on an unknown outcome."""
    message_ids: list[str] = []
    """The service's id for each part of the message."""
    error: Failure | None = None


class OutboundMessage(Value, kw_only=True):
    content: str
    subject: str | None = None
    recipient: str = ""
    id: str = ""
    """The same for each attempt at one message, so it can serve as an idempotency key."""
    conversation: str | None = None
    attachments: list[Attachment] = []


DEFINE = Method("channel.define", DefineChannel, Defined, "admin", "Connect a channel, and store it.")
LIST = Method("channel.list", Listing, Page[ChannelStatus], "admin", "List channels, without their secrets.")
REMOVE = Method("channel.remove", Remove, Done, "admin", "Disconnect a channel, and forget its secrets.")
SUBSCRIBE = Method(
    "channel.subscribe",
    SubscribeToMessages,
    Defined,
    "admin",
    "Handle the messages of one channel, or of all the app's. They wait while the handler is away.",
)
UNSUBSCRIBE = Method("channel.unsubscribe", SubscribeToMessages, Done, "admin", "Remove a message handler.")
RECEIVE = Method(
    "channel.receive", ReceiveMessage, Acceptance, "worker", "Hand in a custom adapter's message."
)
SEND = Method(
    "channel.send", SendMessage, DeliveryReceipt, "worker", "Send a message to `channel:recipient`."
)
REPLY = Method(
    "channel.reply", ReplyToMessage, DeliveryReceipt, "worker", "Answer a message where it came from."
)
COMMAND = Method(
    "channel.command", RunCommand, CommandReply, "admin", "Carry out a chat's slash command on a thread."
)
PAIR = Method(
    "channel.pair",
    Pair,
    ChannelSender,
    "admin",
    "Admit a sender: as `owner` if given, and else as their own.",
)
UNPAIR = Method(
    "channel.unpair", Unpair, Done, "admin", "Undo a pairing. What the sender's owner holds stays."
)
SENDERS = Method(
    "channel.senders",
    Listing,
    Page[ChannelSender],
    "admin",
    "List the senders who are paired, or have a code.",
)
