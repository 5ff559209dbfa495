"""The adapters that `app.channel` takes. A built-in one is only configuration: its code runs in the daemon."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, Unpack

from kernova_client._attachments import Files, read_attachments
from kernova_client._json import to_json
from kernova_client.errors import InvalidParams
from kernova_client.options import RequestOptions
from kernova_client.protocol.channels import Acceptance, ChannelType, OutboundMessage

Security = Literal["tls", "starttls", "none"]


class ChannelOptions(RequestOptions, total=False):
    allow_from: Sequence[str] | None
    approvers: Sequence[str]
    pairing: bool
    owner: str | None


class HttpOptions(ChannelOptions, total=False):
    path: str | None
    port: int | None


class WebhookOptions(HttpOptions, total=False):
    secret: str | None
    allow_unsigned: bool
    url: str | None
    idempotent: bool


class SlackOptions(HttpOptions, total=False):
    token: str
    signing_secret: str | None
    app_token: str | None
    base_url: str


class TelegramOptions(ChannelOptions, total=False):
    token: str
    base_url: str


class TeamsOptions(HttpOptions, total=False):
    app_id: str
    app_password: str
    tenant_id: str
    service_url: str
    login_url: str
    openid_url: str


class SmsOptions(HttpOptions, total=False):
    account_sid: str
    auth_token: str
    from_number: str
    base_url: str


class EmailOptions(HttpOptions, total=False):
    address: str
    provider: Literal["smtp", "sendgrid"]
    username: str
    password: str
    smtp_host: str
    smtp_port: int
    smtp_security: Security
    imap_host: str
    imap_port: int
    imap_security: Security
    mailbox: str
    poll_ms: int
    read_backlog: bool
    allow_automatic: Sequence[str]
    api_key: str
    secret: str
    base_url: str


class BuiltInAdapter:
    type: ClassVar[ChannelType]
    _options: Mapping[str, Any]


class WebhookChannelAdapter(BuiltInAdapter):
    """Takes POSTs of JSON, forms or text, by default at `/hooks/<name>`."""

    type = "webhook"

    def __init__(self, **options: Unpack[WebhookOptions]) -> None:
        self._options = options


class WebSocketChannelAdapter(BuiltInAdapter):
    """A chat over a WebSocket, by default at `/channels/<name>`, for those who have a token."""

    type = "websocket"

    def __init__(self, **options: Unpack[HttpOptions]) -> None:
        self._options = options


class SlackAdapter(BuiltInAdapter):
    """A Slack app: `token`, with `signing_secret` for the Events API or `app_token` for Socket Mode."""

    type = "slack"

    def __init__(self, **options: Unpack[SlackOptions]) -> None:
        self._options = options


class TelegramAdapter(BuiltInAdapter):
    """A Telegram bot, by the `token` that @BotFather gave it. It needs no public address."""

    type = "telegram"

    def __init__(self, **options: Unpack[TelegramOptions]) -> None:
        self._options = options


class TeamsAdapter(BuiltInAdapter):
    """A Bot Framework bot: `app_id` and `app_password`."""

    type = "teams"

    def __init__(self, **options: Unpack[TeamsOptions]) -> None:
        self._options = options


class SmsAdapter(BuiltInAdapter):
    """A Twilio number: `account_sid`, `auth_token` and `from_number`."""

    type = "sms"

    def __init__(self, **options: Unpack[SmsOptions]) -> None:
        self._options = options


class EmailChannelAdapter(BuiltInAdapter):
    """A mailbox at `address`, through SMTP and IMAP, or through SendGrid."""

    type = "email"

    def __init__(self, **options: Unpack[EmailOptions]) -> None:
        self._options = options


class ChannelAdapter:
    """The base of an adapter of your own, which runs in this process. Without `send`, it is one-way."""

    idempotent: ClassVar[bool] = False
    """Set this if the service drops duplicates by `message.id`. A failed send is then retried."""

    _receiver: Callable[[dict[str, Any]], Awaitable[Acceptance]] | None = None

    async def connect(self) -> None:
        """Called once the channel is defined. If it raises, so do `app.ready()` and `app.serve()`."""

    async def listen(self) -> None:
        """Called after `connect`, and cancelled when the app closes. After an error, it is called again."""

    async def disconnect(self) -> None:
        """Called when the app closes."""

    async def send(self, message: OutboundMessage) -> str | None:
        """Deliver a message, and return the service's id for it."""
        raise NotImplementedError

    async def receive(
        self,
        content: str,
        *,
        sender: str,
        id: str | None = None,
        conversation: str | None = None,
        room: str | None = None,
        reply_to: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        attachments: Files | None = None,
    ) -> Acceptance:
        """Pass an incoming message to the daemon. It is stored when this returns. A repeat of its `id` is dropped.

        Give `room` for a message in a group, so that the answer shows nothing of the sender's own memory.
        """
        if self._receiver is None:
            raise InvalidParams("This adapter has no channel yet. Pass it to app.channel().")
        return await self._receiver(
            {
                "content": content,
                "sender": sender,
                "id": id,
                "conversation": conversation,
                "room": room,
                "reply_to": reply_to,
                "metadata": to_json(metadata or {}),
                "attachments": read_attachments(attachments),
            }
        )
