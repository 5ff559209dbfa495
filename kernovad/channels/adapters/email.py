"""Email: out through SMTP and in through IMAP, or both ways through SendGrid."""

import asyncio
import base64
import email.policy
import logging
from collections.abc import Iterator, Sequence
from email.message import MIMEPart
from typing import Annotated, Literal

from aiohttp import web
from msgspec import Meta, structs

from kernova_client.errors import InvalidParams, ParseError
from kernova_client.protocol.base import Text
from kernova_client.protocol.channels import ChannelUnavailable
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.gateway import Unauthorized
from kernova_client.protocol.rag import UnreadableDocument
from kernovad.channels.adapter import Adapter, ChannelConfig, IncomingMessage, OutgoingPart, Rejection
from kernovad.channels.adapters import bodies, http_client, mail_auth, mail_servers, mime
from kernovad.channels.adapters.mail_servers import MailServer, Security
from kernovad.gateway import http
from kernovad.readers.values import File

log = logging.getLogger(__name__)

_Port = Annotated[int, Meta(ge=1, le=65535)]
_Word = Annotated[str, Meta(pattern=r'^[^\x00-\x1f"\\]+$')]


class EmailConfig(ChannelConfig):
    address: Annotated[str, Meta(pattern=mime.ADDRESS)]
    provider: Literal["smtp", "sendgrid"] = "smtp"
    username: _Word | None = None
    password: Text | None = None
    smtp_host: Text | None = None
    smtp_port: _Port = 587
    smtp_security: Security | None = None
    imap_host: Text | None = None
    imap_port: _Port = 993
    imap_security: Security | None = None
    mailbox: _Word = "INBOX"
    poll_ms: Annotated[int, Meta(ge=10, le=86_400_000)] = 30_000
    read_backlog: bool = False
    allow_automatic: list[str] = []
    api_key: Text | None = None
    secret: Text | None = None
    base_url: http_client.Url = "https://api.sendgrid.com"


class Email(Adapter[EmailConfig]):
    config_type = EmailConfig
    secret_options = ("password", "apiKey", "secret")
    exposes = True

    def prepare(self) -> None:
        config = self.config
        if config.provider == "smtp" and not config.smtp_host:
            raise InvalidParams("Email needs an `smtp_host`, or the provider `sendgrid`.", field="smtpHost")
        if config.provider == "sendgrid" and not config.api_key:
            raise InvalidParams("SendGrid needs an `api_key`.", field="apiKey")
        self._smtp = self._server(config.smtp_host, config.smtp_port, config.smtp_security, 465)
        self._imap = self._server(config.imap_host, config.imap_port, config.imap_security, 993)

    @property
    def default_path(self) -> str | None:
        return super().default_path if self.config.secret else None

    async def connect(self) -> None:
        if self.config.provider == "sendgrid":
            with http_client.harmless():
                await self._sendgrid("GET", "scopes")
        elif self._smtp:
            await asyncio.to_thread(mail_servers.check_smtp, self._smtp)
        if self._imap:
            mailbox = self.config.mailbox
            validity, last = await asyncio.to_thread(mail_servers.last_uid, self._imap, mailbox)
            source = f"{self._imap.username} {self._imap.host} {mailbox} {validity}"
            first = await self.host.first_position(self.channel.name, source, last)
            self._read_after = (validity, 0 if self.config.read_backlog else first)

    def problems(self) -> Iterator[Problem]:
        if self.channel.allow_from is None and (self._imap or self.config.secret):
            yield Problem(
                "channel_closed",
                f"The channel `{self.channel.name}` has no `allow_from`, so its mail is left unread.",
                'Give it `allow_from`: the addresses to hear, [] for paired senders only, or ["*"] for anyone.',
            )

    async def listen(self) -> None:
        mailbox, limit = self.config.mailbox, self.host.settings.limits.webhook_bytes
        while self._imap and self.channel.allow_from is not None:
            unread = await asyncio.to_thread(
                mail_servers.unread, self._imap, mailbox, self._read_after, limit
            )
            for raw in unread.values():
                try:
                    await self._receive(raw, is_truncated=len(raw) >= limit)
                except ParseError as error:
                    log.warning("The channel `%s` skipped a message: %s", self.channel.name, error)
            if unread:
                await asyncio.to_thread(mail_servers.mark_read, self._imap, mailbox, list(unread))
            else:
                await asyncio.sleep(self.config.poll_ms / 1000)

    async def handle(self, request: web.Request) -> web.Response:
        """SendGrid's Inbound Parse, which takes its credentials from the URL that it is given."""
        expected = base64.b64encode(f"kernova:{self.config.secret}".encode()).decode()
        if not bodies.same(bodies.header(request, "Authorization"), f"Basic {expected}"):
            raise Unauthorized(
                "Give SendGrid this URL with the user `kernova`, and the channel's secret as password."
            )
        if self.channel.allow_from is None:
            raise ChannelUnavailable("The channel has no `allow_from`, so it takes no mail yet.")
        fields, files = await bodies.multipart_of(request, await bodies.read(request, self.host.settings))
        await self._receive(
            await asyncio.to_thread(self._posted_message, dict(fields)), files, posted=dict(fields)
        )
        return web.Response()

    async def send(self, outgoing_part: OutgoingPart) -> str:
        address = self.config.address
        headers = mime.headers_of(outgoing_part, address)
        if self.config.provider == "smtp" and self._smtp:
            mail = await asyncio.to_thread(mime.compose, outgoing_part, address)
            await asyncio.to_thread(mail_servers.send, self._smtp, mail)
            return headers["Message-ID"]
        payload: dict[str, object] = {
            "personalizations": [{"to": [{"email": outgoing_part.recipient}]}],
            "from": {"email": address},
            "subject": mime.subject_of(outgoing_part),
            "content": [{"type": "text/plain", "value": outgoing_part.content}],
            "headers": headers,
        }
        if outgoing_part.attachments:
            payload["attachments"] = [
                {
                    "filename": " ".join(file.name.split()),
                    "type": file.media_type,
                    "content": base64.b64encode(file.data).decode(),
                }
                for file in outgoing_part.attachments
            ]
        return (await self._sendgrid("POST", "mail/send", payload)).message_id or headers["Message-ID"]

    def _server(
        self, host: str | None, port: int, security: Security | None, tls_port: int
    ) -> MailServer | None:
        if host is None:
            return None
        security = security or ("tls" if port == tls_port else "starttls")
        return MailServer(
            host, port, security, self.config.username or self.config.address, self.config.password
        )

    async def _sendgrid(self, method: str, path: str, body: object = None) -> http_client.Reply:
        url, key = f"{self.config.base_url.rstrip('/')}/v3/{path}", self.config.api_key
        return await http_client.call(
            "SendGrid", method, url, json=body, headers={"Authorization": f"Bearer {key}"}
        )

    def _posted_message(self, fields: dict[str, bytes]) -> bytes:
        """SendGrid posts either the whole message, or its headers and its decoded parts."""
        if "email" in fields:
            return fields["email"]
        if "headers" not in fields:
            raise ParseError(
                "The form has neither `email` nor `headers`, so it is not SendGrid's Inbound Parse."
            )
        charsets = bodies.shaped(
            bodies.json_of(fields.get("charsets", b"{}"), self.host.settings), dict[str, str]
        )
        name = "text" if fields.get("text", b"").strip() or "html" not in fields else "html"
        mail = mime.parse(fields["headers"].strip() + b"\r\n\r\n")
        mail.clear_content()
        text = fields.get(name, b"")
        subtype, charset = "plain" if name == "text" else "html", charsets.get(name, "")
        mail.set_content(text, "text", subtype, params={"charset": "".join(charset.split())})
        return mail.as_bytes(policy=email.policy.default.clone(refold_source="none"))

    def _posted_forgery(self, sender: str, fields: dict[str, bytes]) -> Rejection | None:
        if not fields.keys() & {"SPF", "dkim"}:
            return None
        spf, dkim = (http.decode_text(fields.get(name, b"")) for name in ("SPF", "dkim"))
        envelope = bodies.json_of(fields.get("envelope", b"{}"), self.host.settings)
        return mail_auth.forgery_by_sendgrid(
            sender, spf=spf, dkim=dkim, return_path=envelope.get("from") or ""
        )

    async def _receive(
        self,
        raw: bytes,
        files: Sequence[MIMEPart] = (),
        *,
        is_truncated: bool = False,
        posted: dict[str, bytes] | None = None,
    ) -> None:
        try:
            text = (
                await self.host.readers.read(File(raw, "The email", format="mail", body_only=True))
            ).markdown
        except UnreadableDocument as error:
            text = f"[{error.message}]"

        def read() -> IncomingMessage:
            try:
                mail = mime.parse(raw)
                incoming = mime.incoming_message(
                    mail,
                    text,
                    self.config.address,
                    files,
                    is_truncated=is_truncated,
                    allow_automatic=self.config.allow_automatic,
                )
                forgery = mail_auth.forgery_by_headers(mail) or self._posted_forgery(
                    incoming.sender, posted or {}
                )
                return structs.replace(incoming, rejection=incoming.rejection or forgery)
            except Exception as error:
                # The standard library parses headers lazily, and has no one error for those that it cannot.
                raise ParseError(f"The message is malformed: {type(error).__name__}.") from None

        await self.accept(await asyncio.to_thread(read))


ADAPTER = Email
