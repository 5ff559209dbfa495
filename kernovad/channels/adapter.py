"""What an adapter is: the translation between one service's protocol and the path that all channels share."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

from kernova_client.protocol.approvals import Approval, Decide
from kernova_client.protocol.base import Input, Role
from kernova_client.protocol.channels import Acceptance, Channel, OutboundMessage
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.messages import Attachment
from kernovad.config import Settings
from kernovad.readers.pool import Readers

if TYPE_CHECKING:
    from aiohttp import web

C = TypeVar("C", bound=Input)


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
    attachments: list[Attachment] = []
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
    is_member: bool = False
    """The service vouches that the sender is of the channel's own organisation."""
    is_anonymous: bool = False
    """`sender` stands for anyone, so the message gets no history or memories by it."""
    rejection: Rejection | None = None
    """Set if it must not be heard, whoever the sender is."""


class OutgoingPart(OutboundMessage, kw_only=True):
    """One part of an outgoing message, no longer than the adapter's `max_chars`."""

    in_reply_to: str | None = None
    route: dict[str, str] = {}
    approval_id: str | None = None


@dataclass(frozen=True)
class Host:
    """What the daemon does for an adapter."""

    settings: Settings
    readers: Readers
    is_private: bool
    """Only this machine can reach the gateway."""
    accept: Callable[["Adapter[Any]", IncomingMessage], Awaitable[Acceptance]]
    first_position: Callable[[str, str, int], Awaitable[int]]
    """Takes a channel, a source and its position now, and gives the position at which it was first connected."""
    decide: Callable[[Decide], Awaitable[Approval]]
    wake: Callable[[str], object]


class Adapter(Generic[C]):
    config_type: ClassVar[type[Input]]
    secret_options: ClassVar[Collection[str]] = ()
    """The wire names of the options that are stored apart, and never shown."""
    methods: ClassVar[Collection[str]] = ("POST",)
    roles: ClassVar[tuple[Role, ...] | None] = None
    max_chars: ClassVar[int | None] = None

    sends_files: ClassVar[bool] = False
    audience: Literal["anyone", "members", "paired"] = "paired"
    """Who is heard with no `allow_from`. Only with `paired` is an unknown sender sent a code."""
    exposes: ClassVar[bool] = False
    """Its messages carry text that their senders did not write, so the runs that they start are exposed."""
    two_way = True
    idempotent = False
    """The receiver knows a repeat by the part's id, so one whose fate is unknown can be sent again."""
    takes_decisions = False
    """It can put an approval to named approvers."""

    def __init__(self, channel: Channel, config: C, host: Host) -> None:
        self.channel = channel
        self.config = config
        self.host = host
        self.prepare()

    def prepare(self) -> None:
        """Set up, with no I/O. Raises `InvalidParams` for options that do not fit together."""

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

    async def send(self, outgoing_part: OutgoingPart) -> str:
        """Make one attempt, and return the service's id for the message.

        Raises `ChannelUnavailable` if it was surely not taken and may be later, `ChannelError` if it never
        will be, and `OutcomeUnknown` if it may have been.
        """
        raise NotImplementedError

    def close(self) -> None:
        """The channel has been replaced or removed."""

    async def accept(self, incoming: IncomingMessage) -> Acceptance:
        """Store a message. The service must not be acknowledged before this returns."""
        return await self.host.accept(self, incoming)
