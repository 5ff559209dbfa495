import asyncio
import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from kernova_client import (
    Attachment,
    ChannelAdapter,
    ChannelError,
    Forbidden,
    Kernova,
    WebSocketChannelAdapter,
)
from tests.support.gateway import channel_url, gateway_url, messages, new_token, open_socket, settled
from tests.support.waiting import run_in_status


class Pager(ChannelAdapter):
    def __init__(self):
        self.sent = asyncio.Queue()
        self.connected = False

    async def connect(self):
        self.connected = True

    async def disconnect(self):
        self.connected = False

    async def send(self, message):
        self.sent.put_nowait(message)
        return "page-1"


async def test_an_adapter_of_ones_own_takes_the_same_path(daemon):
    pager = Pager()
    async with Kernova.create(url=daemon.url) as app:
        await app.channel("pager", pager, agent="assistant").ready()
        assert pager.connected
        statuses = [
            (await pager.receive("Help", sender="ada", id="1", conversation="c")).status for _ in range(2)
        ]
        reply = await pager.sent.get()
        assert statuses == ["accepted", "duplicate"]
        assert (reply.recipient, reply.conversation, reply.content) == ("ada", "c", "ok")
        assert (await app.send("pager:bob", "Wake up")).message_ids == ["page-1"]
    assert not pager.connected


async def test_an_adapter_that_cannot_connect_fails_ready(app):
    class Broken(ChannelAdapter):
        async def connect(self):
            raise OSError("no modem")

    with pytest.raises(ChannelError, match=r"`fax`.*no modem"):
        await app.channel("fax", Broken()).ready()


@pytest.mark.parametrize(("idempotent", "attempts", "status"), [(False, 1, "failed"), (True, 2, "sent")])
async def test_a_send_that_raises_is_repeated_only_if_that_is_safe(app, idempotent, attempts, status):
    ids = []

    class Flaky(ChannelAdapter):
        async def send(self, message):
            ids.append(message.id)
            if len(ids) == 1:
                raise TimeoutError

    Flaky.idempotent = idempotent
    assert (await app.channel("flaky", Flaky()).send("flaky:ada", "Hi")).status == status
    assert ids == ids[:1] * attempts


async def test_a_worker_runs_only_the_adapter_that_its_token_names(app, kernel):
    for name in ("pager", "other"):
        await app._client.connection.send_raw(
            "channel.define", {"name": name, "type": "custom", "agent": "assistant"}
        )
    await app._client.connection.send_raw("handler.withdraw", {})
    token, pager = await new_token(app, "worker", handlers=["channel:pager"]), Pager()
    async with Kernova.create(url=await gateway_url(app, "ws"), token=token) as worker:
        await worker.channel("pager", pager).ready()
        await pager.receive("Help", sender="ada")
        assert (await pager.sent.get()).content == "ok"
        with pytest.raises(Forbidden, match="channel:other"):
            await worker.get_kernel().channels.receive(channel="other", id="1", sender="ada", content="Hi")


async def chat_url(app):
    app.channel("chat", WebSocketChannelAdapter(), agent="assistant")
    return (await channel_url(app, "chat")).replace("http", "ws", 1)


async def test_a_websocket_chat_speaks_as_the_owner_of_its_token(app):
    url = await chat_url(app)
    for owner in ("ada", "bob"):
        async with open_socket(f"{url}?sender=eve", await new_token(app, "user", owner=owner)) as socket:
            await socket.send(json.dumps({"id": "1", "content": "Hello", "conversation": "c"}))
            ack, answer = [json.loads(await socket.recv()) for _ in range(2)]
            assert (ack["status"], answer["inReplyTo"], answer["content"]) == (
                "accepted",
                ack["messageId"],
                "ok",
            )
            await socket.send('{"content": ')
            assert json.loads(await socket.recv())["error"]["code"] == "parse_error"
    assert [message["owner"] for message in await messages(app)] == ["ada", "bob"]
    with pytest.raises(InvalidStatus, match="401"):
        await open_socket(url)


async def test_a_message_waits_for_its_recipient_to_connect(app, kernel):
    url = await chat_url(app)
    receipt = await app.send("chat:ada", "Good morning", wait_ms=0)
    await run_in_status(app, receipt.run_id, "waiting")
    async with open_socket(url, await new_token(app, "user", owner="ada")) as socket:
        assert json.loads(await socket.recv())["content"] == "Good morning"
        await settled(app)
        await kernel.channels.remove("chat")
        with pytest.raises(ConnectionClosed):
            await socket.recv()


async def test_a_websocket_carries_files_both_ways(app, model):
    async with open_socket(await chat_url(app), await new_token(app, "user", owner="ada")) as socket:
        await socket.send(json.dumps({"attachments": [{"name": "a.txt", "data": "cHVmZmlu"}]}))
        ack, answer = [json.loads(await socket.recv()) for _ in range(2)]
        assert (ack["status"], answer["content"]) == ("accepted", "ok")
        assert "puffin" in str(model.requests[-1])
        await socket.send(json.dumps({"content": "Hi", "attachments": [{"name": "b.txt", "data": "?"}]}))
        assert "`b.txt`" in json.loads(await socket.recv())["error"]["message"]
        await app.send("chat:ada", "Here", attachments=[Attachment("c.txt", b"Hi")])
        (file,) = json.loads(await socket.recv())["attachments"]
        assert (file["name"], file["data"]) == ("c.txt", "SGk=")
