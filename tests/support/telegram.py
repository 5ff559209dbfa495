"""A stand-in for Telegram's Bot API, which refuses what Telegram documents that it refuses."""

import asyncio
import contextlib
import itertools
import json
from xml.etree import ElementTree

from aiohttp import web

from kernova_client import TelegramAdapter
from tests.support.gateway import StandIn

TOKEN = "123456:ABC-test"
BOT = {"id": 123456, "is_bot": True, "first_name": "Helper", "username": "helper_bot"}
ADA, BOB, GROUP, BASIC_GROUP = 4711, 4712, -100200, -300
NAMES = {ADA: "Ada", BOB: "Bob"}
_TAGS = {"b", "i", "u", "s", "a", "code", "pre", "blockquote"}


class Refused(Exception):
    pass


def refusal(status, description, **parameters):
    body = {"ok": False, "error_code": status, "description": description}
    return web.json_response(body | ({"parameters": parameters} if parameters else {}), status=status)


class Telegram(StandIn):
    def __init__(self):
        super().__init__()
        self.calls, self.updates, self.files, self.violations = [], [], {}, []
        self.blocked, self.has_webhook = set(), False
        self.is_upgraded = False
        self._ids, self._news, self._poll = itertools.count(1), asyncio.Event(), None

    def routes(self):
        return [web.post("/bot{token}/{method}", self._api), web.get("/file/bot{token}/{id}", self._file)]

    def adapter(self, **options):
        return TelegramAdapter(**{"token": TOKEN, "base_url": self.url} | options)

    @property
    def texts(self):
        return [each.get("text") for each in self.sent]

    def say(self, text=None, user=ADA, chat=None, **fields):
        message = _message(next(self._ids), chat or user, _user(user)) | ({"text": text} if text else {})
        self.push(message=message | fields)
        return message | fields

    def upgrade(self, announced=("to", "from")):
        """`BASIC_GROUP` becomes the supergroup `GROUP`."""
        self.is_upgraded = True
        if "to" in announced:
            self.say(chat=BASIC_GROUP, migrate_to_chat_id=GROUP)
        if "from" in announced:
            self.say(chat=GROUP, migrate_from_chat_id=BASIC_GROUP)

    def file(self, data, **fields):
        id = f"file{len(self.files)}"
        self.files[id] = data
        return {"file_id": id, "file_unique_id": id, "file_size": len(data), **fields}

    def quote(self, sent):
        return _message(sent["message_id"], int(sent["chat_id"]), BOT) | {"text": sent["plain"]}

    def press(self, sent, label, user=ADA):
        data = next(each["callback_data"] for each in sent["buttons"] if each["text"] == label)
        click = {"id": str(next(self._ids)), "from": _user(user), "chat_instance": "1", "data": data}
        self.push(callback_query=click | {"message": self.quote(sent)})

    def push(self, **update):
        self.updates.append({"update_id": next(self._ids), **update})
        self._news.set()

    def given(self, method):
        return [given for name, given in self.calls if name == method]

    async def _api(self, request):
        if request.match_info["token"] != TOKEN:
            return refusal(401, "Unauthorized")
        method, given = request.match_info["method"], dict(await request.post())
        self.calls.append((method, given))
        if self.is_upgraded and given.get("chat_id") == str(BASIC_GROUP):
            cause = "Bad Request: group chat was upgraded to a supergroup chat"
            return refusal(400, cause, migrate_to_chat_id=GROUP)
        try:
            if method == "getUpdates":
                return await self._updates(given)
            if method in ("sendMessage", "sendDocument", "sendPhoto"):
                return await self._send(request, method, given)
            return _ok(self._other(method, given))
        except Refused as refused:
            return refusal(400, f"Bad Request: {refused}")

    def _other(self, method, given):
        if method == "getFile":
            if len(self.files[given["file_id"]]) > 20 * 2**20:
                raise Refused("file is too big")
            return {"file_id": given["file_id"], "file_unique_id": "u", "file_path": given["file_id"]}
        if method == "answerCallbackQuery" and len(given.get("text", "")) > 200:
            self._violate("MESSAGE_TOO_LONG")
        if method == "editMessageText":
            self._plain(given)
        if method == "getWebhookInfo":
            url = "https://bot.example/hook" * self.has_webhook
            return {"url": url, "has_custom_certificate": False, "pending_update_count": 0}
        return BOT if method == "getMe" else True

    async def _updates(self, given):
        if self.has_webhook:
            return refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self._poll = poll = object()
        self.updates[:] = [each for each in self.updates if each["update_id"] >= int(given.get("offset", 0))]
        if not self.updates:
            self._news.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(float(given.get("timeout", 0))):
                    await self._news.wait()
        if self._poll is not poll:
            return refusal(409, "Conflict: terminated by other getUpdates request")
        return _ok(self.updates[:100])

    async def _send(self, request, method, given):
        if int(given["chat_id"]) not in (*NAMES, GROUP, BASIC_GROUP):
            raise Refused("chat not found")
        if int(given["chat_id"]) in self.blocked:
            return refusal(403, "Forbidden: bot was blocked by the user")
        sent = given | {"method": method, "message_id": next(self._ids)}
        if method == "sendMessage":
            rows = json.loads(given.get("reply_markup", "{}")).get("inline_keyboard", [])
            sent |= {"plain": self._plain(given), "buttons": [button for row in rows for button in row]}
            if any(len(each["callback_data"].encode()) > 64 for each in sent["buttons"]):
                self._violate("BUTTON_DATA_INVALID")
        else:
            file = given.get("document") or given["photo"]
            sent |= {"name": file.filename, "data": file.file.read()}
            if not 0 < len(sent["data"]) <= (10 if method == "sendPhoto" else 50) * 2**20:
                self._violate("file is empty or too big")
        return await self.take(request, sent, _ok(_message(sent["message_id"], int(given["chat_id"]), BOT)))

    def _plain(self, given):
        text = given.get("text", "")
        if given.get("parse_mode") == "HTML":
            try:
                root = ElementTree.fromstring(f"<b>{text}</b>")
            except ElementTree.ParseError:
                self._violate("can't parse entities")
            if {each.tag for each in root.iter()} - _TAGS:
                self._violate("can't parse entities: unsupported start tag")
            text = "".join(root.itertext())
        if not text.strip() or len(text.encode("utf-16-le")) > 2 * 4096:
            self._violate("message is empty or too long")
        return text

    def _violate(self, rule):
        self.violations.append(rule)
        raise Refused(rule)

    async def _file(self, request):
        if request.match_info["token"] != TOKEN:
            return refusal(404, "Not Found")
        return web.Response(body=self.files[request.match_info["id"]])


def _ok(result):
    return web.json_response({"ok": True, "result": result})


def _user(id):
    return {"id": id, "is_bot": False, "first_name": NAMES[id]}


def _message(id, chat, sender):
    kind = "private" if chat > 0 else "group" if chat == BASIC_GROUP else "supergroup"
    return {"message_id": id, "date": 1_800_000_000, "chat": {"id": chat, "type": kind}, "from": sender}
