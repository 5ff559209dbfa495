"""A stand-in for the Bot Framework and OneDrive, which refuses what Microsoft documents that they refuse."""

import base64
import functools
import time

import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa

from kernova_client import TeamsAdapter
from tests.support.gateway import StandIn, bearer, post

PERSONAL = {"id": "a:ada", "conversationType": "personal"}
LOGIN = {
    "grant_type": "client_credentials",
    "client_id": "app-1",
    "client_secret": "teams-password",
    "scope": "https://api.botframework.com/.default",
}


@functools.cache
def private_key(_name):
    return rsa.generate_private_key(65537, 2048)


class BotFramework(StandIn):
    def __init__(self):
        super().__init__()
        self.files, self.typing = {}, []

    def routes(self):
        return [
            web.get("/openid", self._metadata),
            web.get("/keys", self._keys),
            web.post("/{tenant}/oauth2/v2.0/token", self._login),
            web.post("/v3/conversations/{conversation}/activities", self._post),
            web.post("/v3/conversations/{conversation}/activities/{activity}", self._post),
            web.get("/v3/attachments/{id}/views/original", self._picture),
            web.route("*", "/drive/{id}", self._drive),
        ]

    def adapter(self, password="teams-password", tenant_id="tenant-1"):
        urls = {"login_url": self.url, "openid_url": f"{self.url}/openid", "service_url": self.url}
        return TeamsAdapter(app_id="app-1", app_password=password, tenant_id=tenant_id, **urls)

    def token(self, key="own", algorithm="RS256", kid="k1", **changes):
        claims = {"iss": "https://api.botframework.com", "aud": "app-1", "serviceurl": f"{self.url}/"}
        key = private_key(key) if key == "own" else key
        return jwt.encode(claims | {"exp": time.time() + 600} | changes, key, algorithm, {"kid": kid})

    def activity(self, **changes):
        return {
            "type": "message",
            "id": "a1",
            "channelId": "msteams",
            "serviceUrl": f"{self.url}/",
            "text": "<at>DevOps</at> status?",
            "from": {"id": "29:ada", "name": "Ada"},
            "recipient": {"id": "28:bot"},
            "conversation": {"id": "19:x@thread.tacv2;messageid=1", "conversationType": "channel"},
            "channelData": {"tenant": {"id": "tenant-1"}},
            "entities": [{"type": "mention", "mentioned": {"id": "28:bot"}}],
        } | changes

    async def deliver(self, url, **changes):
        return await post(url, json=self.activity(**changes), headers=bearer(self.token()))

    def file(self, name, data):
        self.files[name] = data
        content = {"downloadUrl": f"{self.url}/drive/{name}?tempauth=1", "uniqueId": name, "fileType": "txt"}
        return {
            "contentType": "application/vnd.microsoft.teams.file.download.info",
            "name": name,
            "content": content,
        }

    def picture(self, data):
        self.files["pasted"] = data
        return {"contentType": "image/*", "contentUrl": f"{self.url}/v3/attachments/pasted/views/original"}

    def consent(self, card, action="accept", drive=None):
        """The activity that a press on a file's consent card makes."""
        name = card["name"]
        upload = {"name": name, "uniqueId": "u1", "fileType": name.rpartition(".")[2]} | {
            "uploadUrl": f"{drive or self.url}/drive/{name}?tempauth=1",
            "contentUrl": f"https://contoso.sharepoint.com/{name}",
        }
        value = {"type": "fileUpload", "action": action, "context": card["content"][f"{action}Context"]}
        value |= {"uploadInfo": upload} if action == "accept" else {}
        return {
            "type": "invoke",
            "name": "fileConsent/invoke",
            "value": value,
            "conversation": PERSONAL,
            "text": None,
        }

    async def _picture(self, request):
        is_allowed = request.headers.get("Authorization") == "Bearer access-1"
        return (
            web.Response(body=self.files[request.match_info["id"]])
            if is_allowed
            else web.Response(status=401)
        )

    async def _drive(self, request):
        name, data = request.match_info["id"], await request.read()
        if "Authorization" in request.headers:
            return web.Response(status=401)
        if request.method == "GET":
            return web.Response(body=self.files[name])
        if name in self.files:
            return web.Response(status=404)
        if (
            request.method != "PUT"
            or request.headers.get("Content-Range") != f"bytes 0-{len(data) - 1}/{len(data)}"
        ):
            return web.Response(status=400)
        self.files[name] = data
        return web.json_response({"id": "u1"}, status=201)

    async def _metadata(self, _request):
        return web.json_response({"jwks_uri": f"{self.url}/keys"})

    async def _keys(self, _request):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(private_key("own").public_key(), as_dict=True)
        return web.json_response({"keys": [key | {"kid": "k1", "endorsements": ["msteams"]}]})

    async def _login(self, request):
        if dict(await request.post()) != LOGIN:
            return web.json_response({"error": "invalid_client"}, status=401)
        return web.json_response({"access_token": "access-1", "expires_in": 3600})

    async def _post(self, request):
        if request.headers.get("Authorization") != "Bearer access-1":
            return web.Response(status=401)
        activity = await request.json() | request.match_info
        if activity["type"] == "typing":
            self.typing.append(activity)
            return web.Response(status=202)
        files = activity.get("attachments", [])
        if not (activity.get("text") or files) or not all(
            _is_allowed(each, activity["conversation"]) for each in files
        ):
            return web.json_response({"error": {"code": "BadArgument"}}, status=400)
        return await self.take(request, activity, web.json_response({"id": "r1"}))


def _is_allowed(attachment, conversation):
    if attachment["contentType"].startswith("application/vnd.microsoft.teams.card.file."):
        return conversation.startswith("a:") and "name" in attachment
    size = len(base64.b64decode(attachment["contentUrl"].partition(";base64,")[2]))
    return attachment["contentType"] in ("image/png", "image/jpeg", "image/gif") and 0 < size <= 2**20
