import base64

import pytest
from aiohttp import web

from kernova_client import ChannelError, SmsAdapter
from kernovad.channels.adapters.sms import twilio_signature
from tests.support.gateway import StandIn, channel_url, messages, post, settled

TEXT = {"MessageSid": "SM1", "From": "+15550001", "To": "+15559999", "Body": "Où es-tu ?"}


class Twilio(StandIn):
    def routes(self):
        account = "/2010-04-01/Accounts/AC1"
        return [web.get(f"{account}.json", self._call), web.post(f"{account}/Messages.json", self._call)]

    def adapter(self, auth_token="twilio-token"):
        return SmsAdapter(
            account_sid="AC1", auth_token=auth_token, from_number="+15559999", base_url=self.url
        )

    async def _call(self, request):
        credentials = base64.b64decode(request.headers["Authorization"].removeprefix("Basic ")).decode()
        if credentials != "AC1:twilio-token":
            return web.json_response(
                {"code": 20003, "message": f"Cannot authenticate {credentials}"}, status=401
            )
        if request.method == "GET":
            return web.json_response({"sid": "AC1"})
        form = dict(await request.post())
        if form.keys() != {"To", "From", "Body"} or len(form["Body"].encode("utf-16-le")) > 3200:
            return web.json_response({"code": 21617}, status=400)
        return await self.take(request, form, web.json_response({"sid": f"SM{len(self.sent)}"}, status=201))


@pytest.fixture
async def twilio():
    async with Twilio() as service:
        yield service


async def text(url, fields, signed_url=None):
    signature = twilio_signature("twilio-token", signed_url or url, list(fields.items()))
    return await post(url, data=fields, headers={"X-Twilio-Signature": signature})


def test_the_signature_is_that_of_twilios_example():
    caller = "+14158675309"
    fields = {
        "To": "+18005551212",
        "From": caller,
        "Caller": caller,
        "CallSid": "CA1234567890ABCDE",
        "Digits": "1234",
    }
    signature = twilio_signature("12345", "https://mycompany.com/myapp.php?foo=1&bar=2", list(fields.items()))
    assert signature == "RSOYDt4T1cUTdK1PDd93/VVr8B8="


async def test_a_text_is_answered_once_and_a_stop_or_a_report_is_not(app, twilio):
    url = await channel_url(app.channel("sms", twilio.adapter(), agent="assistant"), "sms")
    stop = TEXT | {"MessageSid": "SM2", "Body": "STOP", "OptOutType": "STOP"}
    report = {"MessageSid": "SM3", "From": "+15559999", "To": "+15550001", "MessageStatus": "delivered"}
    for fields in (TEXT, TEXT, stop, report):
        status, body = await text(url + "?a=b%20c", fields)
        assert status == 200 and body.endswith("<Response></Response>")
    await settled(app)
    assert [message["content"] for message in await messages(app)] == ["Où es-tu ?", "STOP"]
    assert twilio.sent == [{"To": "+15550001", "From": "+15559999", "Body": "ok"}]


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0, "public_url": "https://bot.example/"}}])
async def test_behind_a_proxy_the_public_url_is_what_is_signed(app, twilio):
    url = await channel_url(app.channel("sms", twilio.adapter()), "sms")
    assert (await text(url, TEXT))[0] == 401 and await messages(app) == []
    assert (await text(url, TEXT, "https://bot.example/hooks/sms"))[0] == 200


async def test_a_long_text_fits_the_limit_whatever_its_characters(app, twilio):
    assert (await app.channel("sms", twilio.adapter()).send("sms:+15550001", "🙂" * 1000)).success
    assert "".join(each["Body"] for each in twilio.sent) == "🙂" * 1000


async def test_a_refusal_that_quotes_the_secret_does_not_show_it(app, twilio):
    with pytest.raises(ChannelError, match=r"401.*AC1:<secret>"):
        await app.channel("sms", twilio.adapter("mistyped")).ready()
