import asyncio
import base64
import gzip
import hashlib
import hmac
import io
import json
import time

import aiohttp
import pytest
from aiohttp import web

from kernova_client import Attachment, Conflict, InvalidParams, Kernova, WebhookChannelAdapter
from kernovad import clock
from kernovad.channels.adapters.webhook import standard_signature
from tests.support.gateway import (
    StandIn,
    bearer,
    channel_url,
    fetch,
    hang_up,
    messages,
    post,
    runs_of,
    settled,
)

SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


async def hook(app, **options):
    return await channel_url(app.channel("hook", WebhookChannelAdapter(**options)), "hook")


def standard(body, id="msg_1", age_s=0):
    timestamp = str(clock.now() // 1000 - age_s)
    signature = f"v1,old {standard_signature(SECRET, id, timestamp, body)}"
    return {"webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature}


def github(body):
    return {"X-Hub-Signature-256": "sha256=" + hmac.digest(SECRET.encode(), body, "sha256").hex()}


def test_the_signature_is_that_of_the_standard_webhooks_example():
    signature = standard_signature(
        SECRET, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", b'{"test": 2432232314}'
    )
    assert signature == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.parametrize(
    ("body", "headers", "content", "metadata"),
    [
        (b'{"message": "down", "n": 1}', JSON, "down", {"message": "down", "n": 1}),
        (b'\xef\xbb\xbf{"text": "caf\xc3\xa9"}\r\n', JSON, "café", {"text": "café"}),
        (b"[1]", JSON, "[1]", {"body": [1]}),
        (b"text=a+b&tag=1&tag=2", FORM, "a b", {"text": "a b", "tag": ["1", "2"]}),
        (b'{"text": "a&b"}', FORM, "a&b", {"text": "a&b"}),
        (b"caf\xe9", {"Content-Type": "text/plain; charset=latin-1"}, "café", {}),
        (
            gzip.compress(b'{"text": "zip"}', mtime=0),
            JSON | {"Content-Encoding": "gzip"},
            "zip",
            {"text": "zip"},
        ),
        (
            b'--b\r\nContent-Disposition: form-data; name="text"\r\n\r\ncaf\xc3\xa9\r\n--b--\r\n',
            {"Content-Type": "multipart/form-data; boundary=b"},
            "café",
            {"text": "café"},
        ),
    ],
)
async def test_a_body_becomes_content_and_metadata(app, body, headers, content, metadata):
    status, reply = await post(await hook(app), data=body, headers=headers)
    (message,) = await messages(app)
    assert (status, reply) == (200, {"id": message["id"], "status": "accepted"})
    assert (message["content"], message["metadata"]) == (content, metadata)


async def test_github_names_its_event_in_a_header_and_may_send_a_form(app):
    url = await hook(app, secret=SECRET)
    body = b"payload=%7B%22ref%22%3A%22main%22%2C%22sender%22%3A%7B%22login%22%3A%22ada%22%7D%7D"
    headers = FORM | github(body) | {"X-GitHub-Event": "push", "X-GitHub-Delivery": "d1"}
    statuses = [(await post(url, data=body, headers=headers))[1]["status"] for _ in range(2)]
    (message,) = await messages(app)
    assert statuses == ["accepted", "duplicate"]
    assert (message["metadata"]["event"], message["metadata"]["ref"], message["sender"]) == (
        "push",
        "main",
        "ada",
    )


async def test_each_kind_of_signature_is_taken(app):
    url = await hook(app, secret=SECRET)
    for headers in (standard(b"{}"), github(b"{}"), bearer(SECRET)):
        assert (await post(url, data=b"{}", headers=JSON | headers))[0] == 200
    assert len(await messages(app)) == 3


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}, "limits": {"webhook_bytes": 1000}}])
async def test_bad_input_is_refused_with_its_cause_and_nothing_is_stored(app):
    async def chunked():
        yield b" " * 1001

    url, good = await hook(app, secret=SECRET), bearer(SECRET)
    for body, headers, status, cause in [
        (b"{}", {}, 401, "not signed"),
        (b"{}", bearer("wrong"), 401, "bearer token"),
        (b"{}", github(b"{ }"), 401, "X-Hub-Signature-256"),
        (b"{}", standard(b"{ }"), 401, "webhook-signature"),
        (b"{}", standard(b"{}", age_s=400), 401, "five minutes"),
        (b" " * 1001, good, 413, "limits.webhook_bytes"),
        (chunked(), good, 413, "limits.webhook_bytes"),
        (gzip.compress(b" " * 100_000), good | {"Content-Encoding": "gzip"}, 413, "limits.webhook_bytes"),
        (b'{"a": ', good, 400, "not JSON"),
        (b'{"a": "\\ud800"}', good, 400, "not JSON"),
        (b"[" * 200 + b"]" * 200, good, 400, "nested"),
        (b"\xff", good, 400, "UTF-8"),
        (b"{}", good | {"Origin": "https://evil.example"}, 403, "origin"),
    ]:
        seen, reply = await post(url, data=body, headers=JSON | headers)
        assert seen == status and cause in reply["error"]["message"], (status, cause, reply)
    assert await messages(app) == [] and await runs_of(app, "message") == []


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0, "public_url": "https://hooks.example"}}])
async def test_an_unsigned_hook_that_others_can_reach_must_be_chosen(app):
    with pytest.raises(InvalidParams, match="allow_unsigned"):
        await hook(app)
    assert (await post(await hook(app, allow_unsigned=True), json={}))[0] == 200


async def test_an_unsigned_hook_goes_out_of_use_when_the_gateway_is_exposed(app, daemon, kernel):
    await hook(app)
    daemon.settings = {"gateway": {"port": 0, "public_url": "https://hooks.example"}}
    await daemon.restart()
    assert "allow_unsigned" in (await kernel.channels.list()).items[0].problem
    assert (await post((await kernel.gateway.status()).url + "/hooks/hook", json={}))[0] == 404


async def test_a_port_of_its_own_serves_nothing_else_and_closes_with_the_channel(app, kernel):
    url = await hook(app, port=0, path="/in")
    assert (await post(url, json={}))[0] == 200
    assert (await fetch("GET", url.removesuffix("/in") + "/rpc"))[0] == 404
    assert (await post((await kernel.gateway.status()).url + "/in", json={}))[0] == 404
    await kernel.channels.remove("hook")
    await hook(app)
    with pytest.raises(aiohttp.ClientConnectionError):
        await post(url, json={})


async def test_a_path_has_one_channel(app):
    await hook(app)
    for path in ("/hooks/hook", "/rpc", "/v1/models"):
        with pytest.raises(Conflict, match=path):
            await app.channel("other", WebhookChannelAdapter(path=path)).ready()


class Receiver(StandIn):
    def routes(self):
        return [web.post("/", self._receive)]

    async def _receive(self, request):
        body, headers = await request.read(), request.headers
        expected = standard_signature(SECRET, headers["webhook-id"], headers["webhook-timestamp"], body)
        if headers["webhook-signature"] != expected:
            return web.Response(status=401)
        return await self.take(
            request, json.loads(body) | {"key": headers["Idempotency-Key"]}, web.Response()
        )


async def test_a_receiver_that_knows_repeats_is_sent_the_same_key_again(app, kernel):
    async with Receiver() as receiver:
        receiver.faults.append(hang_up)
        await hook(app, secret=SECRET, url=receiver.url, idempotent=True)
        receipt = await app.send("hook:ops", "Deployed")
    assert receipt.success and [each["key"] for each in receiver.sent] == receipt.message_ids * 2
    assert (await kernel.approvals.list(status="all")).items == []


async def test_a_kill_between_sending_and_recording_sends_the_same_key_again(process):
    await process.start("--port", "0")
    async with Receiver() as receiver, Kernova.create(url=process.url) as app:
        receiver.faults.append(lambda _request: asyncio.Event().wait())
        await hook(app, secret=SECRET, url=receiver.url, idempotent=True)
        await app.send("hook:ops", "Deployed", wait_ms=0)
        await receiver.message()
        await process.crash_and_restart(gateway__port=0)
        await settled(app)
        assert (await app.get_kernel().approvals.list(status="all")).items == []
    first, second = receiver.sent
    assert first == second and first["key"]


async def test_a_reply_on_a_one_way_channel_is_a_failed_receipt(app):
    await hook(app)
    receipt = await app.send("hook:ops", "Anyone?")
    assert receipt.status == "failed" and "only receives" in receipt.error.message


async def test_files_come_in_base64_or_as_parts_of_a_form_and_stay_out_of_the_text(app):
    url, image = await hook(app), b"\x89PNG\r\n\x1a\n\r\r\xff\n"
    form = aiohttp.FormData({"text": "Look"})
    form.add_field("photo", image, filename="cat.png")
    await post(url, data=form)
    await post(url, json={"attachments": [{"name": "a.txt", "data": "SGk="}]})
    await post(url, json={"text": "Card", "attachments": [{"color": "red"}]})
    assert [
        (each["content"], each["metadata"], [(file["name"], file["id"]) for file in each["attachments"]])
        for each in await messages(app)
    ] == [
        ("Look", {"text": "Look"}, [("cat.png", hashlib.sha256(image).hexdigest())]),
        ("", {}, [("a.txt", hashlib.sha256(b"Hi").hexdigest())]),
        ("Card", {"text": "Card", "attachments": [{"color": "red"}]}, []),
    ]


async def test_a_file_that_is_too_large_or_not_base64_is_refused_by_name(app):
    url, form = await hook(app), aiohttp.FormData()
    form.add_field("file", io.BytesIO(bytes(20 * 2**20 + 1)), filename="big.bin")
    status, reply = await post(url, data=form)
    assert status == 400 and "`big.bin` is too large" in reply["error"]["message"]
    status, reply = await post(url, json={"attachments": [{"name": "a.txt", "data": "?"}]})
    assert status == 400 and "`a.txt`" in reply["error"]["message"]
    assert await messages(app) == []


class FileReceiver(StandIn):
    def routes(self):
        return [web.post("/", self._call)]

    async def _call(self, request):
        return await self.take(request, await request.json(), web.Response())


async def test_files_go_out_in_base64(app):
    async with FileReceiver() as receiver:
        await hook(app, url=receiver.url)
        await app.send("hook:ada", "Here", attachments=[Attachment("a.txt", b"Hi")])
    (file,) = receiver.sent[0]["attachments"]
    assert (file["name"], file["mediaType"], file["data"]) == ("a.txt", "text/plain", "SGk=")


def _stripe(body, age_s=0):
    timestamp = int(time.time()) - age_s
    signature = hmac.digest(b"whsec_c2VjcmV0", f"{timestamp}.{body}".encode(), "sha256").hex()
    return {"Stripe-Signature": f"t={timestamp},v1=00,v1={signature}"}


def _svix(body):
    timestamp = str(int(time.time()))
    signature = base64.b64encode(hmac.digest(b"secret", f"m1.{timestamp}.{body}".encode(), "sha256")).decode()
    return {"svix-id": "m1", "svix-timestamp": timestamp, "svix-signature": f"v1,{signature}"}


async def test_other_services_proofs_are_verified_and_the_agent_sees_every_field(app, model):
    url = await channel_url(
        app.channel("hook", WebhookChannelAdapter(secret="whsec_c2VjcmV0"), agent="assistant"), "hook"
    )
    body = '{"id": "evt_1", "title": "Disk full", "service": "api", "source": "db1", "message": "At 99%"}'

    async def outcome(headers, data=body):
        status, reply = await post(url, data=data, headers=headers | {"Content-Type": "application/json"})
        return reply["status"] if status == 200 else status

    basic = {"Authorization": "Basic " + base64.b64encode(b"grafana:whsec_c2VjcmV0").decode()}
    gitlab = {"X-Gitlab-Token": "whsec_c2VjcmV0"}
    assert [await outcome(each) for each in (_stripe(body), _svix(body), gitlab, basic)] == ["accepted"] * 4
    assert [await outcome(each) for each in (_stripe(body), _svix(body))] == ["duplicate"] * 2
    wrong = (
        _stripe("{}"),
        _stripe(body, 400),
        _svix("{}"),
        {"X-Gitlab-Token": "x"},
        {"Authorization": "Basic !"},
    )
    assert [await outcome(each) for each in wrong] == [401] * 5
    assert await outcome(gitlab | {"X-GitHub-Event": "ping"}) == "ignored"
    await settled(app)
    assert len(model.requests) == 4
    assert all(
        word in model.requests[0]["messages"][-1]["content"] for word in ("Disk full", "api", "db1", "At 99%")
    )
