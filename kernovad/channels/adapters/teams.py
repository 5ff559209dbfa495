"""Microsoft Teams, through the Bot Framework's connector."""

import asyncio
import base64
import collections
import contextlib
import functools
import html
import mimetypes
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import jwt
from aiohttp import web
from msgspec import Struct, field, to_builtins

from kernova_client.protocol.base import Text
from kernova_client.protocol.channels import ChannelError, ChannelUnavailable
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.gateway import Unauthorized
from kernova_client.protocol.messages import Attachment
from kernovad import clock
from kernovad.channels.adapter import (
    Adapter,
    ChannelConfig,
    IncomingMessage,
    OutgoingPart,
    RemoteFile,
    SentFile,
)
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
_FILE_INFO = "application/vnd.microsoft.teams.file.download.info"
_CONSENT_CARD = "application/vnd.microsoft.teams.card.file.consent"
_FILE_CARD = "application/vnd.microsoft.teams.card.file.info"
# A file's address in OneDrive is its own credential. A pasted picture needs the bot's token.
_DRIVE_DOMAINS = ("sharepoint.com", "sharepoint.us", "sharepoint.cn")
_PICTURE_DOMAINS = ("asm.skype.com",)
_EMOJI_DOMAINS = ("cdn.office.net",)
_INLINE_TYPES = ("image/png", "image/jpeg", "image/gif")
_MAX_INLINE_BYTES = 10**6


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
    content_url: str | None = None
    name: str | None = None
    content: Any = None


class _Upload(Struct, rename="camel"):
    upload_url: str
    content_url: str
    name: str
    unique_id: str
    file_type: str


class _Offer(Struct):
    run: str
    file: str


class _Consent(Struct, rename="camel"):
    context: _Offer
    upload_info: _Upload


class _ChannelData(Struct):
    tenant: _Account = field(default_factory=_Account)


class _Activity(Struct, rename="camel", kw_only=True):
    type: str
    id: str = ""
    channel_id: str
    service_url: str
    text: str | None = None
    name: str | None = None
    value: Any = None
    local_timezone: str | None = None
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
    sends_files_apart = True

    def prepare(self) -> None:
        self._keys: dict[str, dict[str, Any]] = {}
        self._keys_at = 0
        self._uploaded = collections.deque[str](maxlen=100)
        """An address takes one upload, though the card that follows it may need another attempt."""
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
        if activity.type == "invoke" and activity.name == "fileConsent/invoke":
            await self._handle_consent(activity)
        elif activity.type == "message" and activity.sender.id != activity.recipient.id:
            files = self._files_in(activity)
            if activity.text or files:
                await self.accept(_incoming_message(activity, files, self._tenant))
        return web.Response()

    def file_refusal(self, file: Attachment, recipient: str, route: dict[str, str]) -> str | None:
        # The id of every channel and group chat begins so.
        if recipient.startswith("19:") and not _fits_inline(file):
            return "Teams lets a bot send files only in a personal chat. Elsewhere it takes only pictures up to 1 MB."
        return None

    async def send(self, outgoing_part: OutgoingPart) -> str:
        is_markdown = outgoing_part.markdown and not _TAG.search(outgoing_part.content)
        activity: dict[str, Any] = {
            "type": "message",
            "text": outgoing_part.content,
            "textFormat": "markdown" if is_markdown else "plain",
        }
        if outgoing_part.attachments:
            activity = {"type": "message", "attachments": [await self._attachment(outgoing_part)]}
        reply = await self._post(outgoing_part.recipient, outgoing_part.route, activity)
        return str(reply.field("id") or outgoing_part.id)

    async def show_typing(self, recipient: str, route: dict[str, str]) -> None:
        await self._post(recipient, route, {"type": "typing"})

    async def _attachment(self, part: OutgoingPart) -> dict[str, Any]:
        """A small picture goes in the message. Any other file is offered, and uploaded once the person accepts it."""
        (file,) = part.attachments
        if "uploadUrl" in part.route:
            return await self._upload(file, part.route)
        if _fits_inline(file):
            url = f"data:{file.media_type};base64,{base64.b64encode(file.data).decode()}"
            return {"contentType": file.media_type, "contentUrl": url, "name": file.name}
        offer = {
            "description": file.name,
            "sizeInBytes": len(file.data),
            "acceptContext": {"run": part.run_id, "file": file.id},
            "declineContext": {},
        }
        return {"contentType": _CONSENT_CARD, "name": file.name, "content": offer}

    async def _handle_consent(self, activity: _Activity) -> None:
        if not (isinstance(activity.value, dict) and activity.value.get("action") == "accept"):
            return
        consent = bodies.shaped(activity.value, _Consent)
        await self.host.resend_file(
            f"{self.channel.name}:{activity.conversation.id}",
            SentFile(consent.context.run, consent.context.file),
            {"serviceUrl": activity.service_url, **to_builtins(consent.upload_info)},
        )

    async def _upload(self, file: Attachment, route: dict[str, str]) -> dict[str, Any]:
        if not http_client.Hosts(route["serviceUrl"], _DRIVE_DOMAINS).allows(route["uploadUrl"]):
            raise ChannelError("The address for the upload is not in OneDrive.")
        headers = {"Content-Range": f"bytes 0-{len(file.data) - 1}/{len(file.data)}"}
        if route["uploadUrl"] not in self._uploaded:
            with http_client.harmless():
                await http_client.call(
                    "OneDrive",
                    "PUT",
                    route["uploadUrl"],
                    http_client.timeout_for(file.data),
                    data=file.data,
                    headers=headers,
                )
            self._uploaded.append(route["uploadUrl"])
        item = {"uniqueId": route["uniqueId"], "fileType": route["fileType"]}
        return {
            "contentType": _FILE_CARD,
            "contentUrl": route["contentUrl"],
            "name": route["name"],
            "content": item,
        }

    def _files_in(self, activity: _Activity) -> list[RemoteFile]:
        """Cards and quotations are attachments too, and so is each message's own text, as HTML."""
        service, files = activity.service_url, []
        for each in activity.attachments or ():
            if each.content_type == _FILE_INFO and isinstance(each.content, dict):
                url, hosts = str(each.content.get("downloadUrl")), http_client.Hosts(service, _DRIVE_DOMAINS)
                fetch = functools.partial(http_client.download, "Teams", url, hosts)
                files.append(RemoteFile(each.name or "file", fetch, None, None))
            elif each.content_type.startswith("image/") and each.content_url:
                name = each.name or f"picture{mimetypes.guess_extension(each.content_type) or ''}"
                fetch = functools.partial(self._download_picture, service, each.content_url)
                files.append(RemoteFile(name, fetch, each.content_type, None))
            elif each.content_type == "reference":
                files.append(RemoteFile(each.name or "file", _withheld, None, None))
        # In a channel or a group chat, a file may leave no more than a mark in that HTML.
        match activity.attachments:
            case [_File(content_type="text/html", content=str(text))] if "<attachment " in text:
                files.append(RemoteFile("attachment", _withheld, None, None))
        return files

    async def _download_picture(self, service: str, url: str) -> bytes:
        needs_token = http_client.Hosts(service, _PICTURE_DOMAINS).allows(url)
        token = {"Authorization": f"Bearer {await self._access_token()}"} if needs_token else None
        hosts = http_client.Hosts(service, (*_PICTURE_DOMAINS, *_EMOJI_DOMAINS))
        return await http_client.download("Teams", url, hosts, token)

    async def _post(
        self, recipient: str, route: dict[str, str], activity: dict[str, Any]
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


def _fits_inline(file: Attachment) -> bool:
    return file.media_type in _INLINE_TYPES and (file.size or 0) <= _MAX_INLINE_BYTES


async def _withheld() -> bytes:
    raise ChannelError("Teams gives a bot files only in a personal chat. Send it to me there.")


def _incoming_message(
    activity: _Activity, files: list[RemoteFile], own_tenant: str | None
) -> IncomingMessage:
    conversation, sender = activity.conversation, activity.sender
    mentioned = any(
        each.mentioned and each.mentioned.id == activity.recipient.id for each in activity.entities or ()
    )
    is_personal = conversation.conversation_type in (None, "personal")
    in_data = activity.channel_data.tenant.id if activity.channel_data else None
    tenant = sender.tenant_id or in_data or conversation.tenant_id
    text = _MENTION.sub(lambda match: f"@{html.unescape(match[1])}", activity.text or "").strip()
    return IncomingMessage(
        id=f"{conversation.id}/{activity.id}" if activity.id else None,
        sender=sender.aad_object_id or sender.id,
        content=text,
        remote_files=files,
        timezone=activity.local_timezone,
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
