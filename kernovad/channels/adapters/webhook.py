"""Webhooks: any service's POST. With a `url`, messages also go out, as Standard Webhooks."""

import base64
import binascii
import contextlib
import hmac
from collections.abc import Sequence
from typing import Any

from aiohttp import web

from kernova_client._wire import checked, encode
from kernova_client.errors import Forbidden, InvalidParams
from kernova_client.protocol.base import Input
from kernova_client.protocol.channels import Acceptance
from kernova_client.protocol.gateway import Unauthorized
from kernova_client.protocol.messages import Attachment, Attachments
from kernovad import clock
from kernovad.channels.adapter import Adapter, ChannelConfig, IncomingMessage, OutgoingPart
from kernovad.channels.adapters import bodies, http_client, mime
from kernovad.gateway import http

_TOLERANCE_S = 300
_ID_HEADERS = ("webhook-id", "svix-id", "X-GitHub-Delivery", "Idempotency-Key", "X-Gitlab-Event-UUID")
_CONTENT_FIELDS = ("content", "text", "message")
_PROXY_HEADERS = (
    "forwarded",
    "via",
    "x-forwarded-",
    "x-real-ip",
    "true-client-ip",
    "cf-",
    "tailscale-",
    "ngrok-",
)


class WebhookConfig(ChannelConfig):
    secret: str | None = None
    allow_unsigned: bool = False
    url: http_client.Url | None = None
    idempotent: bool = False

    @property
    def is_two_way(self) -> bool:
        return self.url is not None


class _Files(Input):
    attachments: Attachments


def standard_signature(secret: str, id: str, timestamp: str, body: bytes) -> str:
    key = secret.encode()
    if secret.startswith("whsec_"):
        key = base64.b64decode(secret.removeprefix("whsec_") + "==")
    return "v1," + base64.b64encode(hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")).decode()


class Webhook(Adapter[WebhookConfig]):
    config_type = WebhookConfig
    secret_options = ("secret", "url")
    audience = "anyone"
    exposes = True
    is_ordered = False

    def prepare(self) -> None:
        config = self.config
        self.idempotent = config.idempotent
        if not (config.secret or config.allow_unsigned or self.host.is_private):
            raise InvalidParams(
                "Other machines can reach the gateway, so a webhook needs a `secret`, or `allow_unsigned`.",
                field="secret",
            )
        try:
            standard_signature(config.secret or "", "", "", b"")
        except (binascii.Error, ValueError):
            raise InvalidParams(
                "A secret that starts with `whsec_` must go on in base64.", field="secret"
            ) from None

    async def handle(self, request: web.Request) -> web.Response:
        body = await bodies.read(request, self.host.settings)
        if self.config.secret:
            _verify(request, body, self.config.secret)
        elif not self.config.allow_unsigned and any(
            name.lower().startswith(_PROXY_HEADERS) for name in request.headers
        ):
            raise Unauthorized(
                "This request came through a proxy or a tunnel, so the channel needs a `secret`, or `allow_unsigned`."
            )
        # GitHub sends this once, to see that the hook is there.
        if bodies.header(request, "X-GitHub-Event") == "ping":
            return http.json_response(Acceptance(None, "ignored"))
        text, fields, attachments = await self._parse(request, body)
        if event := bodies.header(request, "X-GitHub-Event") or bodies.header(request, "X-Gitlab-Event"):
            fields["event"] = event
        sender, content = _sender(fields), _first_text(fields, *_CONTENT_FIELDS)
        # Stripe names an event only in its body.
        body_id = _first_text(fields, "id") if "Stripe-Signature" in request.headers else None
        incoming = IncomingMessage(
            id=next(filter(None, (bodies.header(request, name) for name in _ID_HEADERS)), body_id),
            sender=(sender or "anonymous")[:512],
            is_anonymous=sender is None,
            content=content or text,
            prompt=self._prompt(content, fields) if content else f"Event: {event}\n{text}" if event else None,
            attachments=attachments,
            conversation=(conversation := _first_text(fields, "conversation")) and conversation[:512],
            route={"conversation": conversation} if conversation else {},
            metadata=fields,
        )
        acceptance = await self.accept(incoming)
        if acceptance.status == "ignored":
            raise Forbidden("This sender is not in the channel's `allow_from`.")
        return http.json_response(acceptance)

    async def send(self, outgoing_part: OutgoingPart) -> str:
        assert self.config.url
        body = encode(
            {
                "id": outgoing_part.id,
                "channel": self.channel.name,
                "recipient": outgoing_part.recipient,
                "subject": outgoing_part.subject,
                "content": outgoing_part.content,
                "conversation": outgoing_part.conversation,
                "inReplyTo": outgoing_part.in_reply_to,
            }
            | ({"attachments": outgoing_part.attachments} if outgoing_part.attachments else {})
        )
        timestamp = str(clock.now() // 1000)
        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": outgoing_part.id,
            "webhook-id": outgoing_part.id,
            "webhook-timestamp": timestamp,
        }
        if self.config.secret:
            headers["webhook-signature"] = standard_signature(
                self.config.secret, outgoing_part.id, timestamp, body
            )
        await http_client.call("The webhook's receiver", "POST", self.config.url, data=body, headers=headers)
        return outgoing_part.id

    def _prompt(self, content: str, fields: dict[str, Any]) -> str | None:
        """In a chat, `sender` and `conversation` only choose the thread. In an alert, every field may matter."""
        others = {
            name: value
            for name, value in fields.items()
            if not (name in _CONTENT_FIELDS and value in (content, ""))
            and not (self.two_way and name in ("sender", "conversation") and isinstance(value, str))
        }
        return f"{content}\n\nIts other fields: {encode(others).decode()}" if others else None

    async def _parse(self, request: web.Request, body: bytes) -> tuple[str, dict[str, Any], list[Attachment]]:
        """The body as text, its fields, and its files."""
        kind, charset = request.content_type, request.charset
        if kind == "multipart/form-data":
            pairs, parts = await bodies.multipart_of(request, body)
            fields = _grouped([(name, http.decode_text(value)) for name, value in pairs])
            return _with_files(fields, [mime.attachment_of(part) for part in parts])
        text = http.decode_text(body, charset)
        is_json = kind == "application/json" or kind.endswith("+json")
        # `curl -d '{…}'` calls its JSON a form.
        if kind == "application/x-www-form-urlencoded" and not (
            is_json := text.lstrip().startswith(("{", "["))
        ):
            fields = _grouped(bodies.form_of(body, charset, max_values=self.host.settings.limits.values))
            # GitHub can be set to send its JSON as a form's one field.
            is_json = list(fields) == ["payload"] and str(fields["payload"]).startswith("{")
            if not is_json:
                return text, fields, []
            text = fields["payload"]
        if not is_json:
            return text, {}, []
        value = http.decode_json(text, self.host.settings.limits.nesting, self.host.settings.limits.values)
        if not isinstance(value, dict):
            return text, {"body": value}, []
        if _are_files(value.get("attachments")):
            known = ("name", "data", "mediaType")
            files = [{key: file[key] for key in known if key in file} for file in value.pop("attachments")]
            return _with_files(value, files)
        return text, value, []


def _are_files(value: object) -> bool:
    """Services that imitate Slack's webhooks use `attachments` for cards, which stay in the metadata."""
    return (
        isinstance(value, list)
        and bool(value)
        and all(
            isinstance(each, dict) and "name" in each and isinstance(each.get("data"), str) for each in value
        )
    )


def _with_files(
    fields: dict[str, Any], files: Sequence[object]
) -> tuple[str, dict[str, Any], list[Attachment]]:
    attachments = checked({"attachments": files}, _Files).attachments
    return encode(fields).decode() if fields or not files else "", fields, attachments


def _verify(request: web.Request, body: bytes, secret: str) -> None:
    def signed(payload: bytes) -> str:
        return hmac.digest(secret.encode(), payload, "sha256").hex()

    if prefix := next(
        (each for each in ("webhook", "svix") if bodies.header(request, f"{each}-signature")), None
    ):
        id, timestamp, given = (
            bodies.header(request, f"{prefix}-{each}") for each in ("id", "timestamp", "signature")
        )
        _require_match(
            f"`{prefix}-signature`", given.split(), standard_signature(secret, id, timestamp, body)
        )
        _require_fresh(f"`{prefix}-timestamp`", timestamp)
    elif given := bodies.header(request, "Stripe-Signature"):
        pairs = [each.strip().partition("=")[::2] for each in given.split(",")]
        timestamp = dict(pairs).get("t", "")
        signatures = [value for name, value in pairs if name == "v1"]
        _require_match("`Stripe-Signature`", signatures, signed(f"{timestamp}.".encode() + body))
        _require_fresh("The time in `Stripe-Signature`", timestamp)
    elif given := bodies.header(request, "X-Hub-Signature-256"):
        _require_match("`X-Hub-Signature-256`", [given], f"sha256={signed(body)}")
    elif tokens := _tokens(request):
        if not any(bodies.same(token, secret) for token in tokens):
            raise Unauthorized("The bearer token, password or GitLab token is not the channel's secret.")
    else:
        raise Unauthorized(
            "The request is not signed. Send `webhook-signature`, `svix-signature`, `Stripe-Signature` or "
            "`X-Hub-Signature-256`; or the channel's secret as a bearer token, a password or `X-Gitlab-Token`."
        )


def _tokens(request: web.Request) -> list[str]:
    """With Basic auth, the secret is the password, or the whole of `user:password`."""
    tokens = [http.bearer_token(request), bodies.header(request, "X-Gitlab-Token")]
    scheme, _, encoded = bodies.header(request, "Authorization").partition(" ")
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            credentials = base64.b64decode(encoded).decode()
            tokens += [credentials, credentials.partition(":")[2]]
    return list(filter(None, tokens))


def _require_match(header: str, signatures: list[str], expected: str) -> None:
    if not any(bodies.same(signature, expected) for signature in signatures):
        raise Unauthorized(f"{header} does not match the body and the channel's secret.")


def _require_fresh(header: str, timestamp: str) -> None:
    if not timestamp.isdecimal() or abs(clock.now() // 1000 - int(timestamp[:20])) > _TOLERANCE_S:
        raise Unauthorized(f"{header} is more than five minutes from this machine's clock.")


def _grouped(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    """A field that a form repeats becomes a list."""
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}


def _first_text(fields: dict[str, Any], *names: str) -> str | None:
    return next((value for name in names if isinstance(value := fields.get(name), str) and value), None)


def _sender(fields: dict[str, Any]) -> str | None:
    account = fields.get("sender")
    login = _first_text(account, "login") if isinstance(account, dict) else None
    return login or _first_text(fields, "sender", "source", "from")


ADAPTER = Webhook
