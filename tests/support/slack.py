"""A stand-in for Slack's Web API and Socket Mode, which refuses what Slack documents that it refuses."""

import asyncio
import hmac
import json
import re
import time
from urllib.parse import urlencode

from aiohttp import web

from kernova_client import SlackAdapter
from tests.support.gateway import StandIn, post

TOKEN, APP_TOKEN, SIGNING_SECRET = "xoxb-test", "xapp-test", "signing-test"
NAMES = {"UBOT": "devops", "UADA": "ada", "UBOB": "bob"}


class Slack(StandIn):
    def __init__(self):
        super().__init__()
        self.calls = []
        self.sockets = asyncio.Queue()
        self.acks = []
        self.files = {}
        self.zones = {}
        self.thread = []
        """The messages of the one thread that can be read. None if the scope for it is missing."""
        self.reactions = []
        self.may_react = True

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._api),
            web.get("/link", self._link),
            web.route("*", "/files/{id}", self._file),
        ]

    def adapter(self, **options):
        return SlackAdapter(
            **{"token": TOKEN, "signing_secret": SIGNING_SECRET, "base_url": f"{self.url}/api"} | options
        )

    async def _api(self, request):
        method = request.match_info["method"]
        given = await request.json() if request.content_type == "application/json" else dict(request.query)
        if (
            request.headers.get("Authorization")
            != f"Bearer {APP_TOKEN if method.startswith('apps.') else TOKEN}"
        ):
            return _reply(error="invalid_auth")
        self.calls.append((method, given))
        if method == "auth.test":
            return _reply(user_id="UBOT", user="devops", team_id="T1")
        if method == "users.info":
            name = NAMES.get(given["user"])
            return (
                _reply(
                    user={"name": name, "tz": self.zones.get(given["user"]), "profile": {"display_name": ""}}
                )
                if name
                else _reply("user_not_found")
            )
        if method == "apps.connections.open":
            return _reply(url=self.url.replace("http", "ws") + "/link")
        if method == "files.getUploadURLExternal":
            id = f"F{len(self.files)}"
            return _reply(file_id=id, upload_url=f"{self.url}/files/{id}")
        if method == "files.completeUploadExternal":
            if given["channel_id"][:1] not in "CD" or given["files"][0]["id"] not in self.files:
                return _reply("invalid_arguments")
            return await self.take(request, given, _reply())
        if given.get("channel", "")[:1] not in ("C", "D", "U", "#"):
            return _reply("channel_not_found")
        if method == "conversations.replies":
            if self.thread is None:
                return _reply("missing_scope")
            return _reply(messages=[each for each in self.thread if each["ts"] < given["latest"]])
        if method == "reactions.add":
            return self._react(given)
        if any(
            not 0 < len(block["text"]["text"]) <= 3000 for block in given.get("blocks", ()) if "text" in block
        ):
            return _reply("invalid_blocks")
        if not given.get("text"):
            return _reply("no_text")
        if method == "chat.postMessage":
            channel = {"#": "C1", "U": "D1"}.get(given["channel"][0], given["channel"])
            return await self.take(request, given, _reply(ts=f"200.{len(self.sent)}", channel=channel))
        return _reply() if method in ("chat.update", "chat.postEphemeral") else _reply("unknown_method")

    def _react(self, given):
        reaction = (given["channel"], given.get("timestamp"), given.get("name"))
        rules = {
            "missing_scope": self.may_react,
            "channel_not_found": given["channel"][0] in "CD",
            "bad_timestamp": re.fullmatch(r"\d+\.\d+", given.get("timestamp", "")),
            "invalid_name": re.fullmatch(r"[\w+-]+", given.get("name", "")),
            "already_reacted": reaction not in self.reactions,
        }
        if error := next((error for error, holds in rules.items() if not holds), None):
            return _reply(error)
        self.reactions.append(reaction)
        return _reply()

    async def _file(self, request):
        if request.method == "POST":
            self.files[request.match_info["id"]] = await request.read()
            return web.Response(text="OK")
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.Response(status=302, headers={"Location": "/signin"})
        return web.Response(body=self.files[request.match_info["id"]])

    async def _link(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.put_nowait(socket)
        async for frame in socket:
            self.acks.append(frame.json()["envelope_id"])
        return socket


def _reply(error=None, **fields):
    return web.json_response({"ok": False, "error": error} if error else {"ok": True, **fields})


def event(text, ts="100.1", event_id=None, **fields):
    message = {
        "type": "message",
        "user": "UADA",
        "text": text,
        "channel": "D1",
        "channel_type": "im",
        "ts": ts,
    }
    return {
        "type": "event_callback",
        "event_id": event_id or f"Ev{ts}",
        "team_id": "T1",
        "event": message | fields,
    }


async def deliver(url, payload, *, secret=SIGNING_SECRET, age_s=0, headers=None):
    is_click = payload["type"] == "block_actions"
    body = urlencode({"payload": json.dumps(payload)}) if is_click else json.dumps(payload)
    timestamp = str(int(time.time()) - age_s)
    signed = {
        "Content-Type": "application/x-www-form-urlencoded" if is_click else "application/json",
        "X-Slack-Request-Timestamp": timestamp,
        "X-Slack-Signature": "v0="
        + hmac.digest(secret.encode(), f"v0:{timestamp}:{body}".encode(), "sha256").hex(),
    }
    return await post(url, data=body, headers=signed | (headers or {}))
