"""A stand-in for Twilio's Messaging API, which refuses what Twilio documents that it refuses."""

import base64

import aiohttp
from aiohttp import web

from kernova_client import SmsAdapter
from kernovad.channels.adapters.sms import twilio_signature
from tests.support.gateway import StandIn, post

TEXT = {"MessageSid": "SM1", "From": "+15550001", "To": "+15559999", "Body": "Où es-tu ?"}
_ACCOUNT = "/2010-04-01/Accounts/AC1"
_MEDIA_TYPES = ("image/png", "image/jpeg", "application/pdf", "text/csv", "audio/ogg")


class Twilio(StandIn):
    def __init__(self):
        super().__init__()
        self.files, self.store_url = [], ""

    def routes(self):
        return [
            web.get(f"{_ACCOUNT}.json", self._call),
            web.post(f"{_ACCOUNT}/Messages.json", self._call),
            web.get(f"{_ACCOUNT}/Messages/MM1/Media/{{number}}", self._call),
            web.get("/store/{number}", self._stored),
        ]

    def adapter(self, auth_token="twilio-token", **options):
        return SmsAdapter(
            account_sid="AC1",
            auth_token=auth_token,
            from_number="+15559999",
            base_url=self.url,
            **{"allow_from": ["*"]} | options,
        )

    def media(self, *files):
        """The fields that announce files, each given as its type and its bytes."""
        fields = {"NumMedia": str(len(files))}
        for number, (media_type, data) in enumerate(files):
            url = f"{self.url}{_ACCOUNT}/Messages/MM1/Media/{len(self.files)}"
            fields |= {f"MediaUrl{number}": url, f"MediaContentType{number}": media_type}
            self.files.append(data)
        return fields

    async def _call(self, request):
        credentials = base64.b64decode(
            request.headers.get("Authorization", "").removeprefix("Basic ")
        ).decode()
        if credentials != "AC1:twilio-token":
            return web.json_response(
                {"code": 20003, "message": f"Cannot authenticate {credentials}"}, status=401
            )
        if number := request.match_info.get("number"):
            return web.Response(
                status=307, headers={"Location": f"{self.store_url}/store/{number}?Signature=a%2Fb%7E"}
            )
        if request.method == "GET":
            return web.json_response({"sid": "AC1"})
        form = dict(await request.post())
        if form.keys() - {"Body", "MediaUrl"} != {"To", "From"} or not (
            form.get("Body") or form.get("MediaUrl")
        ):
            return web.json_response({"code": 21602}, status=400)
        if len(form.get("Body", "").encode("utf-16-le")) > 3200:
            return web.json_response({"code": 21617}, status=400)
        if url := form.get("MediaUrl"):
            async with aiohttp.request("HEAD", url) as head, aiohttp.request("GET", url) as response:
                form["data"] = await response.read()
            if head.status != 200 or head.content_type not in _MEDIA_TYPES or len(form["data"]) > 5 * 10**6:
                return web.json_response({"code": 21620}, status=400)
        return await self.take(request, form, web.json_response({"sid": f"SM{len(self.sent)}"}, status=201))

    async def _stored(self, request):
        """A signed address takes no other credentials, and no other spelling."""
        if "Authorization" in request.headers or not request.raw_path.endswith("?Signature=a%2Fb%7E"):
            return web.Response(status=400)
        return web.Response(body=self.files[int(request.match_info["number"])])


async def text(url, fields, signed_url=None):
    signature = twilio_signature("twilio-token", signed_url or url, list(fields.items()))
    return await post(url, data=fields, headers={"X-Twilio-Signature": signature})
