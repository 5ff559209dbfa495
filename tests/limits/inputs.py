"""Inputs of any size, for each limit. The tests count what they cost, and the benchmark times it."""

import asyncio
import collections
import io
import json
from typing import NamedTuple

from aiohttp import web

from kernova_client import WebhookChannelAdapter
from tests.support.gateway import channel_url, post
from tests.support.model_server import call, calls, then_report
from tests.support.raw import RawClient

MIB = 2**20


class Input(NamedTuple):
    send: object
    counted: int
    """The size at which the tests stop."""
    timed: int
    """The size at which the benchmark does: the default limit, where there is one."""


INPUTS = {}


def sizes(counted, timed):
    def enter(send):
        INPUTS[send.__name__] = Input(send, counted, timed)
        return send

    return enter


def _words(size):
    return "".join(f"w{number:06x} " for number in range(size // 8))


class Inputs:
    def __init__(self, daemon, app, model):
        self.daemon, self.app, self.model = daemon, app, model
        model.requests = model.headers = collections.deque(maxlen=0)

    async def define(self):
        self.app.tool("read", execute=lambda params: "x" * params["size"])
        self.app.tool("pay", execute=lambda _params: "paid", requires_approval=True)
        self.app.agent("clerk").channel("hook", WebhookChannelAdapter())
        self._hook = await channel_url(self.app, "hook")
        await self.app.remember("Something for each ask to search.")
        return self

    async def _publish(self, data):
        async with RawClient(self.daemon.data_dir) as client:
            head = b'{"jsonrpc":"2.0","id":1,"method":"event.publish","params":{"type":"a.b","data":'
            client.send(head + data + b"}}")
            assert b'"result"' in (await client.reader.readuntil())[:50]

    async def _post(self, body, content_type):
        status, reply = await post(self._hook, data=io.BytesIO(body), headers={"Content-Type": content_type})
        assert status == 200, reply
        await self.app.get_kernel().runs.wait(reply["id"])

    async def _ask(self, reply, goal="Go."):
        self.model.default = reply
        result = await self.app.ask(goal)
        assert result.success, result.error

    async def _stream(self, deltas):
        chunks = "".join(f"data: {json.dumps({'choices': [{'delta': each}]})}\n\n" for each in deltas)
        stream = web.Response(text=f"{chunks}data: [DONE]\n\n", content_type="text/event-stream")
        await self._ask(then_report(stream))

    @sizes(MIB, 32 * MIB - 100)
    async def message_of_text(self, size):
        await self._publish(b'"' + b"x" * size + b'"')

    @sizes(MIB // 16, 3_999_000)
    async def message_of_small_objects(self, size):
        await self._publish(b"[" + b'{"a":1},' * (size // 8) + b"0]")

    @sizes(MIB // 16, 1_990_000)
    async def message_nested_to_the_limit(self, size):
        await self._publish(b"[" + (b"[" * 125 + b"]" * 125 + b",") * (size // 251) + b"0]")

    @sizes(MIB // 16, 32 * MIB - 1000)
    async def goal(self, size):
        await self._ask("Done.", _words(size))

    @sizes(200, 1000)
    async def batch(self, size):
        publish = {"jsonrpc": "2.0", "method": "event.publish", "params": {"type": "a.b"}}
        async with RawClient(self.daemon.data_dir) as client:
            replies = await client.exchange([publish | {"id": id} for id in range(size)])
        assert sum("result" in reply for reply in replies) == size

    @sizes(MIB // 16, 3_999_000)
    async def webhook_of_json(self, size):
        await self._post(b"[" + b'{"a":1},' * (size // 8) + b"0]", "application/json")

    @sizes(MIB // 16, 4_999_000)
    async def webhook_of_a_form(self, size):
        await self._post(b"text=" + b"caf%C3%A9+" * (size // 10), "application/x-www-form-urlencoded")

    @sizes(MIB // 16, 25 * MIB - 100)
    async def webhook_of_parts(self, size):
        part = b'--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n' + (b"x" * 78 + b"\r\n") * 100
        await self._post(part * (size // len(part)) + b"--b--\r\n", "multipart/form-data; boundary=b")

    @sizes(MIB, 32 * MIB - 1000)
    async def tool_result(self, size):
        await self._ask(then_report(call("read", size=size)))

    @sizes(64, 1000)
    async def tool_calls_in_one_reply(self, size):
        await self._ask(then_report(calls(*[("read", {"size": 1})] * size)))

    @sizes(MIB, 32 * MIB)
    async def streamed_line(self, size):
        await self._stream([{"content": "x" * size}])

    @sizes(800, 200_000)
    async def streamed_thoughts(self, size):
        await self._stream([{"reasoning_content": "Let me think. "}] * size + [{"content": "Done."}])

    @sizes(800, 200_000)
    async def streamed_arguments(self, size):
        pieces = ['{"size": 1, "note": "', *["some more text"] * size, '"}']
        await self._stream(
            {"tool_calls": [{"function": {"name": "read", "arguments": each}}]} for each in pieces
        )

    @sizes(24, 1000)
    async def asks_in_a_minute(self, size):
        await asyncio.gather(*(self._ask("Done.") for _ in range(size)))

    @sizes(24, 1000)
    async def pending_approvals(self, size):
        kernel, requested = self.app.get_kernel(), asyncio.Queue()
        self.model.default = then_report(call("pay"))
        subscription = await kernel.events.subscribe("approval.requested", requested.put_nowait)
        handles = await asyncio.gather(*(self.app.submit("Pay.") for _ in range(size)))
        for _ in handles:
            await requested.get()
        subscription.unsubscribe()
        pending = (await kernel.approvals.list(limit=size)).items
        await asyncio.gather(*(kernel.approvals.decide(id=each.id, decision="approve") for each in pending))
        assert [(await handle.result()).answer for handle in handles] == ["paid"] * size
