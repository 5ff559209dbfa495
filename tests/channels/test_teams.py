import time

import pytest
from aiohttp import web

from kernova_client import ChannelError
from tests.support.gateway import bearer, channel_url, messages, post, settled
from tests.support.teams import PERSONAL, private_key
from tests.support.waiting import eventually


async def test_a_mention_is_answered_once_in_its_conversation(app, teams):
    url = await channel_url(app.channel("teams", teams.adapter(), agent="assistant"), "teams")
    others = [{"id": "a2", "from": {"id": "28:bot"}}, {"id": "a3", "type": "conversationUpdate"}]
    for changes in ({}, {}, *others):
        assert (await post(url, json=teams.activity(**changes), headers=bearer(teams.token())))[0] == 200
    await settled(app)
    (message,), (reply,) = await messages(app), teams.sent
    assert message["content"] == "@DevOps status?"
    assert (reply["conversation"], reply["activity"], reply["text"]) == (
        "19:x@thread.tacv2;messageid=1",
        "a1",
        "ok",
    )
    assert (await app.send("teams:19:y", "First word")).message_ids == ["r1"]


async def test_every_flaw_in_a_token_is_refused(app, teams):
    url = await channel_url(app.channel("teams", teams.adapter()), "teams")
    for token, changes in [
        ("", {}),
        (teams.token(private_key("other")), {}),
        (teams.token(kid="k2"), {}),
        (teams.token(None, "none"), {}),
        (teams.token("k" * 32, "HS256"), {}),
        (teams.token(aud="app-2"), {}),
        (teams.token(iss="https://other.example"), {}),
        (teams.token(exp=time.time() - 400), {}),
        (teams.token(), {"serviceUrl": f"{teams.url}/elsewhere"}),
        (teams.token(), {"channelId": "webchat"}),
    ]:
        assert (await post(url, json=teams.activity(**changes), headers=bearer(token)))[0] == 401
    assert await messages(app) == []


async def test_a_wrong_password_fails_ready(app, teams):
    with pytest.raises(ChannelError, match="invalid_client"):
        await app.channel("teams", teams.adapter("mistyped")).ready()


async def test_only_the_own_tenant_is_heard_and_with_none_named_only_the_paired(app, kernel, teams):
    url = await channel_url(app.channel("teams", teams.adapter()), "teams")
    outsiders = [
        {"channelData": {"tenant": {"id": "tenant-2"}}},
        {"channelId": "msteams", "channelData": None},
    ]
    for number, changes in enumerate([*outsiders, {}]):
        await post(url, json=teams.activity(id=f"a{number}", **changes), headers=bearer(teams.token()))
    assert [each["owner"] for each in await messages(app)] == ["teams:#19:x@thread.tacv2"]

    await app.channel("teams", teams.adapter(tenant_id="botframework.com")).ready()
    await post(url, json=teams.activity(id="a9"), headers=bearer(teams.token()))
    assert "channels pair" in (await teams.message())["text"] and len(await messages(app)) == 1
    assert "only paired" in (await kernel.daemon.status()).problems[0]


async def test_a_collision_is_tried_again(app, teams):
    teams.faults.append(web.Response(status=412))
    assert (await app.channel("teams", teams.adapter()).send("teams:a1", "Hello")).success
    assert [each["text"] for each in teams.sent] == ["Hello"]


async def test_work_in_progress_shows_as_typing(app, teams, model):
    async def once_typing(_request):
        await eventually(lambda: teams.typing)
        return "Done."

    model.default = once_typing
    url = await channel_url(app.channel("teams", teams.adapter(), agent="assistant"), "teams")
    await teams.deliver(url, conversation=PERSONAL)
    assert (await teams.message())["text"] == "Done." and teams.typing[0]["conversation"] == PERSONAL["id"]
