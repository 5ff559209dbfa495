import pytest

from kernova_client import ChannelError, NotFound
from kernovad import clock
from kernovad.channels.adapters.sms import twilio_signature
from tests.support.daemons import cli
from tests.support.gateway import channel_url, messages, settled
from tests.support.twilio import TEXT, text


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
    for fields in (TEXT, TEXT, stop, report, TEXT | {"MessageSid": "SM4", "Body": "Stop "}):
        status, body = await text(url + "?a=b%20c", fields)
        assert status == 200 and body.endswith("<Response></Response>")
    await settled(app)
    assert [message["content"] for message in await messages(app)] == ["Où es-tu ?", "STOP", "Stop "]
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


async def test_a_stranger_gets_one_code_and_no_model_call_until_paired(app, kernel, daemon, twilio, model):
    url = await channel_url(app.channel("sms", twilio.adapter(allow_from=None), agent="assistant"), "sms")
    await kernel.memory.remember(content="The gate's code is 4711")
    for number in range(3):
        await text(url, TEXT | {"MessageSid": f"SM{number}"})
    await settled(app)
    (reply,), (waiting,) = twilio.sent, (await kernel.channels.senders()).items
    assert reply["Body"].endswith(f"kernovad channels pair {waiting.code}")
    assert (model.requests, await messages(app)) == ([], [])

    with pytest.raises(NotFound, match="no owner `defualt`"):
        await kernel.channels.pair(waiting.code, owner="defualt")
    typed = f" {waiting.code[:4]}-{waiting.code[4:]} ".lower()
    paired = await cli("channels", "pair", typed, "--owner", "default", "--data-dir", daemon.data_dir)
    assert "+15550001 is now heard on sms, as the owner default" in paired[1]
    await text(url, TEXT | {"MessageSid": "SM4", "Body": "What is the gate's code?"})
    await twilio.message(2)
    assert "4711" in str(model.requests[0])

    await kernel.channels.unpair("sms:+15550001")
    await text(url, TEXT | {"MessageSid": "SM5"})
    assert "channels pair" in (await twilio.message(3))["Body"] and len(model.requests) == 1


async def test_strangers_cause_ten_replies_an_hour_and_their_codes_expire(app, kernel, twilio):
    url = await channel_url(app.channel("sms", twilio.adapter(allow_from=["+1555999*"])), "sms")
    for number in range(12):
        await text(url, TEXT | {"MessageSid": f"SM{number}", "From": f"+1555000{number}"})
    await settled(app)
    assert len(twilio.sent) == 10
    clock.jump(3_600_000)
    with pytest.raises(NotFound, match="lasts an hour"):
        await kernel.channels.pair(twilio.sent[0]["Body"].split()[-1])
    await text(url, TEXT | {"From": "+155500011"})
    code = (await twilio.message(11))["Body"].split()[-1]
    assert (await kernel.channels.pair(code)).owner == "sms:+155500011"

    await app.channel("sms", twilio.adapter(allow_from=None, pairing=False)).ready()
    for number in ("+155500011", "+15550002"):
        await text(url, TEXT | {"From": number})
    await settled(app)
    assert len(twilio.sent) == 11 and [each["sender"] for each in await messages(app)] == ["+155500011"]
