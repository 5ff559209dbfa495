"""SMS, through Twilio's Messaging API."""

import base64
import hmac
from typing import Annotated
from urllib.parse import urlsplit

from aiohttp import web
from msgspec import Meta, Struct, field

from kernova_client.protocol.base import Text
from kernova_client.protocol.gateway import Unauthorized
from kernovad.channels import formatting
from kernovad.channels.adapter import Adapter, ChannelConfig, IncomingMessage, OutgoingPart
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
_UNSEEN_MEDIA = "[Files were attached, but you cannot see them: this channel takes only text. Say so.]"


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
    num_media: str = "0"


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

    async def connect(self) -> None:
        with http_client.harmless():
            await self._call("GET", ".json")

    async def handle(self, request: web.Request) -> web.Response:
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
                prompt=f"{text.body}\n{_UNSEEN_MEDIA}".strip() if text.num_media != "0" else None,
                route={"from": text.to},
                metadata=dict(fields),
                addressed=text.opt_out_type is None and text.body.strip().upper() not in _KEYWORDS,
            )
            await self.accept(incoming)
        return web.Response(text=_NO_REPLY, content_type="text/xml")

    async def send(self, outgoing_part: OutgoingPart) -> str:
        sender = outgoing_part.route.get("from", self.config.from_number)
        text = outgoing_part.content
        body = formatting.render(text, formatting.PLAIN) if outgoing_part.markdown else text
        form = {"To": outgoing_part.recipient, "From": sender, "Body": body}
        return str((await self._call("POST", "/Messages.json", form)).field("sid") or outgoing_part.id)

    async def _call(self, method: str, path: str, form: dict[str, str] | None = None) -> http_client.Reply:
        config = self.config
        url = f"{config.base_url.rstrip('/')}/2010-04-01/Accounts/{config.account_sid}{path}"
        credentials = base64.b64encode(f"{config.account_sid}:{config.auth_token}".encode()).decode()
        return await http_client.call(
            "Twilio", method, url, data=form, headers={"Authorization": f"Basic {credentials}"}
        )

    def _signed_urls(self, request: web.Request) -> list[str]:
        """Twilio signs the URL that it called, sometimes without its port."""
        base = self.host.settings.gateway.public_url or f"{request.scheme}://{request.host}"
        url = base.rstrip("/") + request.raw_path
        authority = urlsplit(url).netloc if "[" not in base else ""
        return [url, url.replace(authority, authority.partition(":")[0], 1)]


ADAPTER = Sms
