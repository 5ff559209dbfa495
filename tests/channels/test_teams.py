import time

import jwt
import pytest
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa

from kernova_client import ChannelError, TeamsAdapter
from tests.support.gateway import StandIn, bearer, channel_url, messages, post, settled

KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))
LOGIN = {
    "grant_type": "client_credentials",
    "client_id": "app-1",
    "client_secret": "teams-password",
    "scope": "https://api.botframework.com/.default",
}


class BotFramework(StandIn):
    def routes(self):
        return [
            web.get("/openid", self._metadata),
            web.get("/keys", self._keys),
            web.post("/{tenant}/oauth2/v2.0/token", self._login),
            web.post("/v3/conversations/{conversation}/activities", self._post),
            web.post("/v3/conversations/{conversation}/activities/{activity}", self._post),
        ]

    def adapter(self, password="teams-password", tenant_id="tenant-1"):
        urls = {"login_url": self.url, "openid_url": f"{self.url}/openid", "service_url": self.url}
        return TeamsAdapter(app_id="app-1", app_password=password, tenant_id=tenant_id, **urls)

    def token(self, key=KEY, algorithm="RS256", kid="k1", **changes):
        claims = {"iss": "https://api.botframework.com", "aud": "app-1", "serviceurl": f"{self.url}/"}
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

    async def _metadata(self, _request):
        return web.json_response({"jwks_uri": f"{self.url}/keys"})

    async def _keys(self, _request):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
        return web.json_response({"keys": [key | {"kid": "k1", "endorsements": ["msteams"]}]})

    async def _login(self, request):
        if dict(await request.post()) != LOGIN:
            return web.json_response({"error": "invalid_client"}, status=401)
        return web.json_response({"access_token": "access-1", "expires_in": 3600})

    async def _post(self, request):
        if request.headers.get("Authorization") != "Bearer access-1":
            return web.Response(status=401)
        return await self.take(
            request, await request.json() | request.match_info, web.json_response({"id": "r1"})
        )


@pytest.fixture
async def teams():
    async with BotFramework() as service:
        yield service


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
        (teams.token(OTHER_KEY), {}),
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
