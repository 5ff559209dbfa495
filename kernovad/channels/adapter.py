"""What an adapter is: the translation between one service's protocol and the path that all channels share."""

import re
from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

from kernova_client.protocol.base import Input, Role
from kernova_client.protocol.channels import Acceptance, Channel, OutboundMessage
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.messages import Attachment
from kernovad.channels.moved_rooms import MovedRooms
from kernovad.config import Settings
from kernovad.readers.pool import Readers

if TYPE_CHECKING:
    from aiohttp import web

Choice = Literal["approve", "always", "deny"]

_MEDIA_TYPE = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}")


class ChannelConfig(Input, kw_only=True):
    """The options that every type of channel has."""

    approvers: list[str] = []

    @property
    def is_two_way(self) -> bool:
        return True


C = TypeVar("C", bound=ChannelConfig)


def checked_media_type(declared: str | None) -> str | None:
    """The media type that a sender gave a file, or None if it is malformed."""
    return declared if declared and _MEDIA_TYPE.fullmatch(declared) else None


class RemoteFile(NamedTuple):
    """A file that the service holds. It is fetched only if its message is heard."""

    name: str
    fetch: Callable[[], Awaitable[bytes]]
    media_type: str | None
    size: int | None


class SentFile(NamedTuple):
    """Names a file of an outgoing message, for a service that asks for the bytes later."""

    run_id: str
    file_id: str


class Destination(NamedTuple):
    """The conversation in which an answer to a sent message will come, as an `IncomingMessage` would name it."""

    conversation: str
    room: str | None = None
    sender: str | None = None


class ClickOutcome(NamedTuple):
    text: str
    is_settled: bool
    """False if the buttons should stay, for someone else."""


class Rejection(NamedTuple):
    """Why a message is not heard, for its `channel.ignored` event."""

    reason: str
    detail: str


class IncomingMessage(Struct, frozen=True, kw_only=True):
    """A message as an adapter has read it."""

    id: str | None
    """The service's own id, by which a repeat is known."""
    sender: str
    content: str
    prompt: str | None = None
    """What the channel's agent is shown, where that is more than `content`."""
    command: str | None = None
    """The part that may be a slash command. By default, all of `content`."""
    quoted_id: str | None = None
    """The message that this is a reply to, by the id that `send` gives."""
    attachments: list[Attachment] = []
    remote_files: list[RemoteFile] = []
    read_earlier: Callable[[], Awaitable[list[str]]] | None = None
    """Fetches what was said in its conversation before the agent was called in, each line with its speaker."""
    conversation: str | None = None
    """By default, the sender's."""
    room: str | None = None
    """The group in which it was said, if others can read the answer. A room is an owner of its own."""
    reply_to: str | None = None
    """By default, the sender."""
    route: dict[str, str] = {}
    """What the adapter will need in order to answer in the same place."""
    metadata: dict[str, Any] = {}
    addressed: bool = True
    """False for talk among others, which a handler sees, but which the channel's agent does not answer."""
    owner: str | None = None
    """Set where a token says who the sender is."""
    timezone: str | None = None
    """The sender's, if the service knows it."""
    is_member: bool = False
    """The service vouches that the sender is of the channel's own organisation."""
    is_anonymous: bool = False
    """`sender` stands for anyone, so the message gets no history or memories by it."""
    is_exposed: bool = False
    """It carries text that its sender did not write, such as a forward."""
    rejection: Rejection | None = None
    """Set if it must not be heard, whoever the sender is."""


class OutgoingPart(OutboundMessage, kw_only=True):
    """One part of an outgoing message, no longer than the adapter's `max_chars`."""

    run_id: str
    in_reply_to: str | None = None
    route: dict[str, str] = {}
    markdown: bool = False
    approval_id: str | None = None
    choices: list[Choice] = []
    """The buttons with which to decide that approval."""


@dataclass(frozen=True)
class Host:
    """What the daemon does for an adapter."""

    settings: Settings
    readers: Readers
    is_private: bool
    """Only this machine can reach the gateway."""
    accept: Callable[["Adapter[Any]", IncomingMessage], Awaitable[Acceptance]]
    has_message: Callable[["Adapter[Any]", IncomingMessage], bool]
    first_position: Callable[[str, str, int], Awaitable[int]]
    """Takes a channel, a source and its position now, and gives the position at which it was first connected."""
    moved_rooms: MovedRooms
    decide: Callable[["Adapter[Any]", str, str, str], Awaitable[ClickOutcome]]
    """Takes the sender who pressed a button, the approval's id, and the choice."""
    sent_file: Callable[[str, SentFile], Attachment | None]
    """Takes an address, and gives the file with its bytes, if it was sent there and is still kept."""
    resend_file: Callable[[str, SentFile, dict[str, str]], Awaitable[object]]
    """Takes an address, and sends the file there again by another route, once for each route."""
    wake: Callable[[str], object]


class Adapter(Generic[C]):
    config_type: ClassVar[type[ChannelConfig]]
    secret_options: ClassVar[Collection[str]] = ()
    """The wire names of the options that are stored apart, and never shown."""
    methods: ClassVar[Collection[str]] = ("POST",)
    roles: ClassVar[tuple[Role, ...] | None] = None
    max_chars: ClassVar[int | None] = None

    sends_files_apart: ClassVar[bool] = False
    """Each file is a message of its own, with no text."""
    is_ordered: ClassVar[bool] = True
    """A message to a recipient waits for those before it."""
    audience: Literal["anyone", "members", "paired"] = "paired"
    """Who is heard with no `allow_from`. Only with `paired` is an unknown sender sent a code."""
    exposes: ClassVar[bool] = False
    """Its messages carry text that their senders did not write, so the runs that they start are exposed."""
    idempotent = False
    """The receiver knows a repeat by the part's id, so one whose fate is unknown can be sent again."""

    def __init__(self, channel: Channel, config: C, host: Host) -> None:
        self.channel = channel
        self.config = config
        self.host = host
        self.two_way = config.is_two_way
        self.prepare()

    def prepare(self) -> None:
        """Set up, with no I/O. Raises `InvalidParams` for options that do not fit together."""

    @property
    def approvers(self) -> list[str]:
        return self.config.approvers

    @property
    def default_path(self) -> str | None:
        """None if the service does not call the gateway."""
        return f"/hooks/{self.channel.name}"

    async def connect(self) -> None:
        """Prove that the service takes the credentials, or raise `ChannelError`."""

    async def listen(self) -> None:
        """Fetch messages until cancelled, if they must be fetched. After an error it is called again."""

    async def handle(self, request: "web.Request") -> "web.StreamResponse":
        """Answer the service's call to the channel's path."""
        raise NotImplementedError

    def problems(self) -> Iterator[Problem]:
        """What keeps a connected channel from hearing its messages."""
        return iter(())

    def awaited(self, recipient: str) -> str | None:
        """The topic that a message must wait on, while its recipient cannot be reached."""
        return None

    def file_refusal(self, file: Attachment, recipient: str, route: dict[str, str]) -> str | None:
        """Why the service cannot take this file there, if that is known beforehand. It may have no `data`."""
        return None

    async def send(self, outgoing_part: OutgoingPart) -> str:
        """Make one attempt, and return the service's id for the message.

        Raises `ChannelUnavailable` if it was surely not taken and may be later, `ChannelError` if it never
        will be, and `OutcomeUnknown` if it may have been.
        """
        raise NotImplementedError

    async def show_typing(self, recipient: str, route: dict[str, str]) -> None:
        """Show that work is in progress, if the service can. It is called again every few seconds."""

    def destination(self, recipient: str, message_id: str) -> Destination | None:
        """For a message that was no reply. None means the latest conversation with its recipient."""
        return None

    def close(self) -> None:
        """The channel has been replaced or removed."""

    async def accept(self, incoming: IncomingMessage) -> Acceptance:
        """Store a message. The service must not be acknowledged before this returns."""
        return await self.host.accept(self, incoming)
