"""SMS and MMS, through Twilio's Messaging API."""

import base64
import functools
import hmac
import mimetypes
import re
from typing import Annotated
from urllib.parse import quote, urlencode, urlsplit

from aiohttp import web
from msgspec import Meta, Struct, field

from kernova_client.errors import NotFound
from kernova_client.protocol.base import Text
from kernova_client.protocol.channels import ChannelError, ChannelUnavailable
from kernova_client.protocol.gateway import Unauthorized
from kernova_client.protocol.messages import Attachment
from kernovad import clock
from kernovad.channels import formatting
from kernovad.channels.adapter import (
    Adapter,
    ChannelConfig,
    IncomingMessage,
    OutgoingPart,
    RemoteFile,
    SentFile,
)
from kernovad.channels.adapters import bodies, http_client

_NO_REPLY = '<?xml version="1.0" encoding="UTF-8"?><Response></Response>'
# Twilio acts on these itself, but says so in `OptOutType` only where Advanced Opt-Out is on.
_KEYWORDS = (
    "STOP",
    "STOPALL",
    "UNSUBSCRIBE",
    "CANCEL",
    "END",
    "QUIT",
    "REVOKE",
    "OPTOUT",
    "START",
    "UNSTOP",
    "HELP",
)
# Twilio's API redirects a request for media to one of these.
_MEDIA_DOMAINS = ("twiliocdn.com", "s3-external-1.amazonaws.com")
_ENDINGS = {"audio/ogg": ".ogg", "audio/mp4": ".m4a"}
_MAX_FILES = 10
_MAX_FILE_BYTES = 5 * 10**6
_SENDABLE_TYPE = re.compile(
    r"image/(jpeg|gif|png|bmp|tiff)|audio/(mp4|mpeg|ogg|vnd\.wave|3gpp2?|aac|ac3|webm|amr)"
    r"|video/(mpeg|mp4|quicktime|webm|3gpp2?)|text/((x-)?vcard|csv|rtf|calendar)"
    r"|application/(pdf|msword|vnd\.ms-(excel|powerpoint)|vnd\.openxmlformats-officedocument\..*)"
)
# As long as Twilio keeps a message in its queue.
_LINK_MS = 36_000_000


class SmsConfig(ChannelConfig):
    account_sid: Annotated[str, Meta(pattern=r"^[A-Za-z0-9]+$")]
    auth_token: Text
    from_number: Text
    base_url: http_client.Url = "https://api.twilio.com"


class _Text(Struct, rename="pascal", kw_only=True):
    message_sid: str
    from_: str = field(name="From")
    to: str
    body: str | None = None
    opt_out_type: str | None = None


def twilio_signature(auth_token: str, url: str, fields: list[tuple[str, str]]) -> str:
    signed = url + "".join(name + value for name, value in sorted(set(fields)))
    return base64.b64encode(
        hmac.digest(auth_token.encode(), signed.encode(errors="replace"), "sha1")
    ).decode()


class Sms(Adapter[SmsConfig]):
    config_type = SmsConfig
    secret_options = ("authToken",)
    # Twilio's limit is 1,600, in which a character outside the basic plane counts twice.
    max_chars = 800
    methods = ("POST", "GET", "HEAD")
    sends_files_apart = True

    async def connect(self) -> None:
        with http_client.harmless():
            await self._call("GET", ".json")

    async def handle(self, request: web.Request) -> web.Response:
        if request.method != "POST":
            return self._serve_file(request)
        fields = bodies.form_of(await bodies.read(request, self.host.settings))
        given, urls = bodies.header(request, "X-Twilio-Signature"), self._signed_urls(request)
        if not any(bodies.same(given, twilio_signature(self.config.auth_token, url, fields)) for url in urls):
            raise Unauthorized(
                f"`X-Twilio-Signature` does not match {urls[0]!a} and the channel's auth token. "
                "Behind a proxy, set `gateway.public_url`."
            )
        text = bodies.shaped(dict(fields), _Text)
        # A report on a delivery has no body; and Twilio itself answers STOP, START and HELP.
        if text.body is not None:
            incoming = IncomingMessage(
                id=text.message_sid,
                sender=text.from_,
                content=text.body,
                remote_files=self._files_in(dict(fields)),
                route={"from": text.to, "url": urls[0].partition("?")[0]},
                metadata=dict(fields),
                addressed=text.opt_out_type is None and text.body.strip().upper() not in _KEYWORDS,
            )
            await self.accept(incoming)
        return web.Response(text=_NO_REPLY, content_type="text/xml")

    def file_refusal(self, file: Attachment, recipient: str, route: dict[str, str]) -> str | None:
        if not _SENDABLE_TYPE.fullmatch(file.media_type or ""):
            return f"MMS carries pictures, sound, video, PDF, CSV and Office files, and this is {file.media_type}."
        if (file.size or 0) > _MAX_FILE_BYTES:
            return f"MMS carries up to {_MAX_FILE_BYTES // 10**6} MB."
        if self._own_url(route) is None:
            return (
                "Twilio fetches a file from the gateway, whose address is unknown. Set `gateway.public_url`."
            )
        return None

    async def send(self, outgoing_part: OutgoingPart) -> str:
        sender = outgoing_part.route.get("from", self.config.from_number)
        text = outgoing_part.content
        body = formatting.render(text, formatting.PLAIN) if outgoing_part.markdown else text
        form = {"To": outgoing_part.recipient, "From": sender}
        form |= {"MediaUrl": self._link(outgoing_part)} if outgoing_part.attachments else {"Body": body}
        return str((await self._call("POST", "/Messages.json", form)).field("sid") or outgoing_part.id)

    async def _call(self, method: str, path: str, form: dict[str, str] | None = None) -> http_client.Reply:
        config = self.config
        url = f"{config.base_url.rstrip('/')}/2010-04-01/Accounts/{config.account_sid}{path}"
        return await http_client.call("Twilio", method, url, data=form, headers=self._credentials())

    def _credentials(self) -> dict[str, str]:
        pair = f"{self.config.account_sid}:{self.config.auth_token}"
        return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}

    def _files_in(self, fields: dict[str, str]) -> list[RemoteFile]:
        """MMS gives files no names, and providers of transcription go by a name's ending."""
        files = []
        for number in range(_MAX_FILES):
            if url := fields.get(f"MediaUrl{number}"):
                media_type = fields.get(f"MediaContentType{number}", "").partition(";")[0]
                ending = _ENDINGS.get(media_type) or mimetypes.guess_extension(media_type) or ""
                fetch = functools.partial(self._download, url)
                files.append(RemoteFile(f"file-{number + 1}{ending}", fetch, media_type, None))
        return files

    async def _download(self, url: str) -> bytes:
        api = self.config.base_url
        credentials = self._credentials() if http_client.Hosts(api).allows(url) else None
        try:
            return await http_client.download(
                "Twilio", url, http_client.Hosts(api, _MEDIA_DOMAINS), credentials
            )
        except ChannelError as error:
            # Twilio may announce a file a moment before it has it.
            raise (ChannelUnavailable(error.message) if error.data.get("status") == 404 else error) from None

    def _own_url(self, route: dict[str, str]) -> str | None:
        """Where Twilio reaches this channel."""
        if public_url := self.host.settings.gateway.public_url:
            return f"{public_url.rstrip('/')}{self.channel.path or self.default_path}"
        return route.get("url")

    def _link(self, part: OutgoingPart) -> str:
        """Twilio takes no uploads. It is given a signed address, at which it can fetch this one file for a while."""
        query = {
            "to": part.recipient,
            "run": part.run_id,
            "file": part.attachments[0].id or "",
            "until": str(clock.now() + _LINK_MS),
        }
        return f"{self._own_url(part.route)}?{urlencode(query | {'signature': self._link_signature(query)})}"

    def _link_signature(self, query: dict[str, str]) -> str:
        signed = urlencode(sorted(query.items()), errors="replace").encode()
        return hmac.digest(self.config.auth_token.encode(), signed, "sha256").hex()

    def _serve_file(self, request: web.Request) -> web.Response:
        query, file = dict(request.query), None
        given = query.pop("signature", "")
        if bodies.same(given, self._link_signature(query)) and clock.now() < int(query["until"]):
            address = f"{self.channel.name}:{query['to']}"
            file = self.host.sent_file(address, SentFile(query["run"], query["file"]))
        if file is None:
            raise NotFound("No file is served at this address. Twilio's webhook must use POST.")
        headers = {
            "Content-Disposition": f'attachment; filename="{quote(file.name, safe="")}"',
            "X-Content-Type-Options": "nosniff",
        }
        return web.Response(body=file.data, content_type=file.media_type, headers=headers)

    def _signed_urls(self, request: web.Request) -> list[str]:
        """Twilio signs the URL that it called, sometimes without its port."""
        base = self.host.settings.gateway.public_url or f"{request.scheme}://{request.host}"
        url = base.rstrip("/") + request.raw_path
        authority = urlsplit(url).netloc if "[" not in base else ""
        return [url, url.replace(authority, authority.partition(":")[0], 1)]


ADAPTER = Sms
