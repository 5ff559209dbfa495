"""Microsoft Teams, through the Bot Framework's connector."""

import asyncio
import contextlib
import html
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import jwt
from aiohttp import web
from msgspec import Struct, field

from kernova_client.protocol.base import Text
from kernova_client.protocol.channels import ChannelError, ChannelUnavailable
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.gateway import Unauthorized
from kernovad import clock
from kernovad.channels.adapter import Adapter, ChannelConfig, IncomingMessage, OutgoingPart
from kernovad.channels.adapters import bodies, http_client
from kernovad.gateway import http

_ISSUER = "https://api.botframework.com"
_ANY_TENANT = "botframework.com"
_SKEW_S = 300
_KEYS_TTL_MS = 86_400_000
# A token that names an unknown key makes us look for new keys, but anyone can send such a token.
_KEYS_REFETCH_MS = 300_000
# In Markdown, Teams would act on a tag, and fetch an image from wherever a model says.
_TAG = re.compile(r"</?[A-Za-z]|!\[")
_MENTION = re.compile(r"<at>([^<]*)</at>")


class TeamsConfig(ChannelConfig):
    app_id: Text
    app_password: Text
    tenant_id: Text = _ANY_TENANT
    service_url: http_client.Url = "https://smba.trafficmanager.net/teams"
    login_url: http_client.Url = "https://login.microsoftonline.com"
    openid_url: http_client.Url = "https://login.botframework.com/v1/.well-known/openidconfiguration"


class _Account(Struct, rename="camel"):
    id: str = ""
    name: str | None = None
    aad_object_id: str | None = None
    conversation_type: str | None = None
    tenant_id: str | None = None


class _Entity(Struct):
    type: str = ""
    mentioned: _Account | None = None


class _File(Struct, rename="camel"):
    content_type: str = ""
    name: str | None = None


class _ChannelData(Struct):
    tenant: _Account = field(default_factory=_Account)


class _Activity(Struct, rename="camel", kw_only=True):
    type: str
    id: str = ""
    channel_id: str
    service_url: str
    text: str | None = None
    sender: _Account = field(name="from", default_factory=_Account)
    recipient: _Account = field(default_factory=_Account)
    conversation: _Account = field(default_factory=_Account)
    attachments: list[_File] | None = None
    entities: list[_Entity] | None = None
    channel_data: _ChannelData | None = None


class Teams(Adapter[TeamsConfig]):
    config_type = TeamsConfig
    secret_options = ("appPassword",)
    max_chars = 7000

    def prepare(self) -> None:
        self._keys: dict[str, dict[str, Any]] = {}
        self._keys_at = 0
        self._fetching = asyncio.Lock()
        self._token, self._token_until = "", 0
        self._tenant = None if self.config.tenant_id == _ANY_TENANT else self.config.tenant_id.lower()
        self.audience = "members" if self._tenant else "paired"

    def problems(self) -> Iterator[Problem]:
        if self._tenant is None and self.channel.allow_from is None:
            yield Problem(
                "channel_closed",
                f"The channel `{self.channel.name}` does not know its organisation, so it hears only paired senders.",
                "Give it your `tenant_id`, or `allow_from`, which may be empty.",
            )

    async def connect(self) -> None:
        await self._access_token()
        await self._fetch_keys()

    async def handle(self, request: web.Request) -> web.Response:
        claims, key = await self._verify(http.bearer_token(request) or "")
        settings = self.host.settings
        activity = bodies.shaped(bodies.json_of(await bodies.read(request, settings), settings), _Activity)
        # Answers carry our own token to this URL, so it must be one that the connector has signed.
        if claims.get("serviceurl", claims.get("serviceUrl")) != activity.service_url:
            raise Unauthorized("The token was issued for another `serviceUrl`.")
        if activity.channel_id not in key.get("endorsements", ()):
            raise Unauthorized(f"The token's key is not endorsed for {activity.channel_id!a}.")
        has_content = activity.text or _files_in(activity)
        if activity.type == "message" and has_content and activity.sender.id != activity.recipient.id:
            await self.accept(_incoming_message(activity, self._tenant))
        return web.Response()

    async def send(self, outgoing_part: OutgoingPart) -> str:
        is_markdown = outgoing_part.markdown and not _TAG.search(outgoing_part.content)
        activity = {
            "type": "message",
            "text": outgoing_part.content,
            "textFormat": "markdown" if is_markdown else "plain",
        }
        reply = await self._post(outgoing_part.recipient, outgoing_part.route, activity)
        return str(reply.field("id") or outgoing_part.id)

    async def show_typing(self, recipient: str, route: dict[str, str]) -> None:
        await self._post(recipient, route, {"type": "typing"})

    async def _post(
        self, recipient: str, route: dict[str, str], activity: dict[str, str]
    ) -> http_client.Reply:
        service = route.get("serviceUrl", self.config.service_url).rstrip("/")
        url = f"{service}/v3/conversations/{quote(recipient, safe='')}/activities"
        if answered := route.get("activityId"):
            url += f"/{quote(answered, safe='')}"
            activity["replyToId"] = answered
        headers = {"Authorization": f"Bearer {await self._access_token()}"}
        try:
            return await http_client.call("Teams", "POST", url, json=activity, headers=headers)
        except ChannelError as error:
            # Teams answers 412 when two operations on a conversation collide, and asks for a retry.
            raise (ChannelUnavailable(error.message) if error.data.get("status") == 412 else error) from None

    async def _verify(self, token: str) -> tuple[dict[str, Any], dict[str, Any]]:
        try:
            key = await self._key(str(jwt.get_unverified_header(token).get("kid")))
            claims = jwt.decode(
                token,
                jwt.PyJWK(key, "RS256").key,
                algorithms=["RS256"],
                audience=self.config.app_id,
                issuer=_ISSUER,
                leeway=_SKEW_S,
                options={"require": ["exp"]},
            )
        except (jwt.PyJWTError, UnicodeError) as error:
            raise Unauthorized(f"The request has no valid Bot Framework token: {error}.") from None
        return claims, key

    async def _key(self, id: str) -> dict[str, Any]:
        async with self._fetching:
            if clock.now() - self._keys_at > (_KEYS_TTL_MS if id in self._keys else _KEYS_REFETCH_MS):
                await self._fetch_keys()
        if id not in self._keys:
            raise Unauthorized("The token is signed with a key that the Bot Framework does not publish.")
        return self._keys[id]

    async def _fetch_keys(self) -> None:
        with http_client.harmless():
            metadata = await http_client.call("The Bot Framework", "GET", self.config.openid_url)
            published = await http_client.call("The Bot Framework", "GET", str(metadata.field("jwks_uri")))
        self._keys = {key["kid"]: key for key in published.field("keys") or () if "kid" in key}
        self._keys_at = clock.now()

    async def _access_token(self) -> str:
        if clock.now() >= self._token_until:
            config = self.config
            form = {
                "grant_type": "client_credentials",
                "client_id": config.app_id,
                "client_secret": config.app_password,
                "scope": f"{_ISSUER}/.default",
            }
            url = f"{config.login_url.rstrip('/')}/{quote(config.tenant_id, safe='')}/oauth2/v2.0/token"
            with http_client.harmless():
                reply = await http_client.call("Microsoft's login", "POST", url, data=form)
            if not reply.field("access_token"):
                raise ChannelError("Microsoft's login gave no access token. Check `login_url`.")
            self._token = reply.field("access_token")
            if self._tenant:
                # `tenant_id` may be a domain name, while activities give the id that the token has.
                with contextlib.suppress(jwt.PyJWTError, KeyError):
                    self._tenant = jwt.decode(self._token, options={"verify_signature": False})["tid"]
            self._token_until = clock.now() + (int(reply.field("expires_in") or 0) - _SKEW_S) * 1000
        return self._token


def _files_in(activity: _Activity) -> list[str]:
    """Teams also attaches each message's own text, as HTML."""
    return [each.name or "A file" for each in activity.attachments or () if each.content_type != "text/html"]


def _incoming_message(activity: _Activity, own_tenant: str | None) -> IncomingMessage:
    conversation, sender = activity.conversation, activity.sender
    mentioned = any(
        each.mentioned and each.mentioned.id == activity.recipient.id for each in activity.entities or ()
    )
    is_personal = conversation.conversation_type in (None, "personal")
    in_data = activity.channel_data.tenant.id if activity.channel_data else None
    tenant = sender.tenant_id or in_data or conversation.tenant_id
    text = _MENTION.sub(lambda match: f"@{html.unescape(match[1])}", activity.text or "").strip()
    unseen = [
        f"[{name} was attached, but you cannot see it: this channel takes only text. Say so.]"
        for name in _files_in(activity)
    ]
    return IncomingMessage(
        id=f"{conversation.id}/{activity.id}" if activity.id else None,
        sender=sender.aad_object_id or sender.id,
        content=text,
        prompt="\n".join([text, *unseen]).strip() if unseen else None,
        command=_MENTION.sub("", activity.text or ""),
        conversation=conversation.id,
        room=None if is_personal else conversation.id.partition(";")[0],
        reply_to=conversation.id,
        route={"serviceUrl": activity.service_url, "activityId": activity.id},
        metadata={
            "senderName": sender.name,
            "conversationType": conversation.conversation_type,
            "tenantId": conversation.tenant_id,
            "mentioned": mentioned,
        },
        addressed=mentioned or is_personal,
        is_member=activity.channel_id == "msteams" and tenant == own_tenant,
    )


ADAPTER = Teams
