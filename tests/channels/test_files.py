"""Files on Teams and by MMS, whose services neither hand them over nor take them plainly."""

import pytest
from aiohttp import web

from kernova_client import Attachment
from kernovad import clock
from kernovad.channels.adapters.http_client import Hosts
from tests.support.gateway import StandIn, channel_url, fetch, settled
from tests.support.model_server import call, then_report
from tests.support.teams import PERSONAL
from tests.support.twilio import TEXT, text

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


class Elsewhere(StandIn):
    def routes(self):
        return [web.route("*", "/{path:.*}", self._any)]

    async def _any(self, request):
        return await self.take(request, request.path, web.Response(body=b"Not theirs"))


@pytest.fixture
def settings():
    return {"gateway": {"port": 0}, "built_in_tools": {"enabled": ["notify", "file-read", "file-write"]}}


@pytest.fixture
async def elsewhere():
    async with Elsewhere() as server:
        yield server
    assert server.sent == []


async def connected(app, service):
    return await channel_url(app.channel("chat", service.adapter(), agent="assistant"), "chat")


def sends(model, name):
    write, notify = call("file-write", path=name, content="1,2"), call("notify", message="Here", files=[name])
    model.script(write, notify, then_report(None))


def test_a_services_hosts_are_its_api_and_its_domains_over_https():
    hosts = Hosts("https://api.service.example", ["files.example"])
    own = ["https://api.service.example:443/a", "https://files.example/a", "https://EU.files.example/a"]
    others = [
        *("http://api.service.example/a", "https://api.service.example:8443/a", "http://files.example/a"),
        *("https://myfiles.example/a", "https://files.example.test/a", "https://files.example@other.test/a"),
        *("file:///a", "https://[", ""),
    ]
    assert [url for url in own + others if hosts.allows(url)] == own


async def test_an_mms_with_no_text_brings_its_picture_and_its_speech(app, twilio, model):
    model.transcripts.append("Buy milk")
    media = twilio.media(("image/png", PNG), ("audio/ogg", b"OggS\0one"))
    await text(await connected(app, twilio), TEXT | {"Body": ""} | media)
    assert (await twilio.message())["Body"] == "ok"
    assert "data:image/png;base64" in str(model.requests[0]) and "Buy milk" in str(model.requests[0])


@pytest.mark.parametrize("by_redirect", [False, True])
async def test_media_that_twilio_does_not_hold_is_not_fetched(app, twilio, model, elsewhere, by_redirect):
    twilio.store_url = elsewhere.url
    media = twilio.media(("image/png", PNG)) | ({} if by_redirect else {"MediaUrl0": elsewhere.url})
    await text(await connected(app, twilio), TEXT | media)
    await twilio.message(2)
    assert "Twilio does not hold it" in twilio.sent[0]["Body"] and "does not hold it" in str(
        model.requests[0]
    )


async def test_a_file_of_unstated_size_is_refused_past_the_limit(app, twilio):
    await text(await connected(app, twilio), TEXT | twilio.media(("video/mp4", bytes(21 * 2**20))))
    assert "file-1.mp4. It is too large" in (await twilio.message())["Body"]


async def test_twilio_fetches_a_sent_file_at_an_address_that_serves_only_that_for_a_while(app, twilio, model):
    url = await connected(app, twilio)
    sends(model, "report.csv")
    await text(url, TEXT)
    await twilio.message(3)
    await settled(app)
    assert [each.get("Body") or each["data"] for each in twilio.sent[:2]] == ["Here", b"1,2"]
    link = twilio.sent[1]["MediaUrl"]
    assert await fetch("GET", link) == (200, "1,2")
    for changed in (url, link.replace("until=", "until=9"), link.partition("&signature")[0]):
        assert (await fetch("GET", changed))[0] == 404
    clock.jump(11 * 3_600_000)
    assert (await fetch("GET", link))[0] == 404


async def test_what_mms_cannot_carry_is_refused_with_the_reason(app, twilio, model):
    url = await connected(app, twilio)
    sends(model, "notes.py")
    await text(url, TEXT)
    assert "notes.py cannot be sent on chat: MMS carries pictures" in (await twilio.message())["Body"]
    for file, reason in [
        (Attachment("a.png", PNG + bytes(5 * 10**6)), "5 MB"),
        (Attachment("a.png", PNG), "public_url"),
    ]:
        assert reason in (await app.send("chat:+15550001", "Here", attachments=[file])).error.message
    assert len(twilio.sent) == 1


async def test_the_person_and_the_model_learn_of_a_file_that_the_service_refused(app, twilio, model):
    url = await connected(app, twilio)
    twilio.faults += [None, web.json_response({"code": 21612}, status=400)]
    sends(model, "report.csv")
    await text(url, TEXT)
    await twilio.message(3)
    await settled(app)
    assert any("could not send report.csv" in each["Body"] for each in twilio.sent)
    await text(url, TEXT | {"MessageSid": "SM2"})
    await twilio.message(4)
    assert "could not send `report.csv`" in str(model.requests[-1]["messages"])


async def test_teams_brings_files_and_pasted_pictures_and_no_cards(app, teams, model):
    others = [
        {"contentType": "text/html", "content": "<p></p>"},
        {"contentType": "application/vnd.microsoft.card.hero"},
    ]
    files = [teams.file("stock.txt", b"Plums: 12"), teams.picture(PNG), *others]
    await teams.deliver(await connected(app, teams), conversation=PERSONAL, text=None, attachments=files)
    assert (await teams.message())["text"] == "ok"
    assert "Plums: 12" in str(model.requests[0]) and "data:image/png;base64" in str(model.requests[0])


async def test_a_file_that_teams_withholds_or_does_not_hold_is_told_of(app, teams, model, elsewhere):
    url, foreign = await connected(app, teams), teams.file("a.txt", b"")
    foreign["content"]["downloadUrl"] = elsewhere.url
    for number, (attachment, reason) in enumerate(
        [
            (
                {"contentType": "reference", "name": "a.pdf", "contentUrl": elsewhere.url},
                "only in a personal chat",
            ),
            (
                {"contentType": "text/html", "content": '<attachment id="1"></attachment>'},
                "only in a personal chat",
            ),
            ({"contentType": "image/*", "contentUrl": elsewhere.url}, "Teams does not hold it"),
            (foreign, "Teams does not hold it"),
        ]
    ):
        await teams.deliver(url, id=f"a{number}", attachments=[attachment])
        await teams.message(2 * number + 2)
        assert reason in teams.sent[-2]["text"] and reason in model.requests[-1]["messages"][-1]["content"]


async def test_teams_is_offered_a_file_and_gets_it_once_when_it_is_accepted(app, daemon, teams, model):
    sends(model, "report.csv")
    await teams.deliver(await connected(app, teams), conversation=PERSONAL)
    await teams.message(3)
    await settled(app)
    (card,) = teams.sent[1]["attachments"]
    assert (card["name"], card["content"]["sizeInBytes"]) == ("report.csv", 3)

    await daemon.restart()
    url = await channel_url(app, "chat")
    teams.faults.append(web.Response(status=412))
    for action in ("decline", "accept", "accept"):
        assert (await teams.deliver(url, **teams.consent(card, action)))[0] == 200
    await settled(app)
    ((uploaded,),) = [each["attachments"] for each in teams.sent[3:]]
    assert teams.files == {"report.csv": b"1,2"} and uploaded["contentType"].endswith("card.file.info")


async def test_an_offered_file_goes_only_to_its_conversation_and_only_to_onedrive(
    app, teams, model, elsewhere
):
    url = await connected(app, teams)
    sends(model, "report.csv")
    await teams.deliver(url, conversation=PERSONAL)
    await teams.message(3)
    (card,) = teams.sent[1]["attachments"]
    await teams.deliver(url, **teams.consent(card) | {"conversation": PERSONAL | {"id": "a:bob"}})
    assert "no longer have that file" in (await teams.message(4))["text"]
    await teams.deliver(url, **teams.consent(card, drive=elsewhere.url))
    assert "could not send `report.csv`" in (await teams.message(5))["text"] and teams.files == {}


async def test_a_teams_channel_is_sent_a_picture_and_told_why_no_other_file(app, teams, model):
    sends(model, "report.csv")
    await teams.deliver(await connected(app, teams))
    assert "only in a personal chat" in (await teams.message())["text"]
    assert (await app.send("chat:19:y", "Chart", attachments=[Attachment("a.png", PNG)])).success
    assert teams.sent[-1]["attachments"][0]["contentUrl"].startswith("data:image/png;base64,")
