"""Each limit at its default: reached, it holds; passed, the refusal names it and the daemon stays small."""

import asyncio
import contextlib
import gzip
import json
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed

from kernova_client import Kernova, RateLimited, WebhookChannelAdapter
from kernovad import clock
from tests.support.automation import DAY, firings, moment, outcomes
from tests.support.gateway import channel_url, new_token, post, raw_socket
from tests.support.model_server import call, then_report
from tests.support.raw import RawClient
from tests.support.resources import memory_cap
from tests.support.waiting import pending_approval

MIB = 2**20
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def assert_names(setting, reply):
    assert reply["error"]["data"]["code"] == "limit_exceeded"
    assert f"limits.{setting}" in reply["error"]["message"]


@pytest.fixture
async def served(process):
    await process.start(gateway__port=0)
    async with Kernova.create(url=process.url) as app:
        await app.channel("hook", WebhookChannelAdapter()).ready()
        yield app


async def test_the_limits_of_an_rpc_message(process, served):
    pid, ping = process.process.pid, json.dumps(PING).encode()
    async with RawClient(process.data_dir) as client:
        with memory_cap(pid, 10):
            assert len(await client.exchange([PING] * 1000)) == 1000
            assert_names("batch", await client.exchange([PING] * 1001))
            assert "result" in await client.request("event.publish", type="a.b", data=nested(126))
            assert_names("nesting", await client.request("event.publish", type="a.b", data=nested(127)))
            assert_names("nesting", await client.exchange(b"[" * MIB))

        with memory_cap(pid, 80):
            # The refusal does not wait for the end of the line, and the rest of that is not kept.
            client.writer.write(ping.ljust(32 * MIB + 1))
            assert_names("message_bytes", await client.read())
            for _ in range(128):
                client.writer.write(b" " * MIB)
                await client.writer.drain()
            client.send(b"")
            assert await client.call("ping")
        assert "result" in await client.exchange(ping.ljust(32 * MIB))

    async with raw_socket(served, await new_token(served, "admin")) as client:
        with memory_cap(pid, 10), pytest.raises(ConnectionClosed):
            await client.socket.send(ping.ljust(32 * MIB + 1))
            await client.incoming()
    assert (await served.get_kernel().daemon.status()).healthy


async def test_the_limit_of_a_webhooks_body(process, served):
    pid, url = process.process.pid, await channel_url(served, "hook")

    async def status_before_the_end(header, start=b""):
        address = urlsplit(url)
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        with contextlib.closing(writer):
            writer.write(f"POST {address.path} HTTP/1.1\r\nHost: test\r\n{header}\r\n\r\n".encode() + start)
            return (await reader.readline()).split()[1]

    with memory_cap(pid, 10):
        assert await status_before_the_end(f"Content-Length: {25 * MIB + 1}") == b"413"
    with memory_cap(pid, 80):
        chunk = b"%x\r\n" % (25 * MIB + 1) + b" " * (25 * MIB + 1)
        assert await status_before_the_end("Transfer-Encoding: chunked", chunk) == b"413"
        status, reply = await post(
            url, data=gzip.compress(b" " * MIB) * 200, headers={"Content-Encoding": "gzip"}
        )
        assert (status, "limits.webhook_bytes" in reply["error"]["message"]) == (413, True)

    body = gzip.compress(b'{"text": "Hello."}'.ljust(25 * MIB), 1)
    headers = {"Content-Encoding": "gzip", "Content-Type": "application/json"}
    assert (await post(url, data=body, headers=headers))[0] == 200


async def test_a_handlers_result_that_is_nested_too_deep_fails_its_call(daemon, app, kernel):
    async with RawClient(daemon.data_dir) as worker:
        await worker.call("task.define", name="deep")
        for levels, status in ((127, "completed"), (128, "failed")):
            task = await app.enqueue("deep", max_retries=0)
            worker.send({"jsonrpc": "2.0", "id": (await worker.incoming())["id"], "result": nested(levels)})
            run = await kernel.runs.wait(task)
            assert run.status == status
    assert "limits.nesting" in run.error.message


async def test_a_run_may_make_25_model_calls_and_no_more(app, model):
    app.tool("look", execute=lambda _params: "nothing")
    model.script(*(call("look") for _ in range(24)), "Found it.", *(call("look") for _ in range(26)))
    assert (await app.ask("Go.")).answer == "Found it."
    result = await app.ask("Go.")
    assert (result.error.code, "limits.model_calls" in result.answer) == ("model_call_limit", True)
    assert len(model.requests) == 50


async def test_an_owner_may_ask_100_times_a_minute_and_a_refusal_stores_nothing(daemon, app, model):
    results = await asyncio.gather(*(app.submit("Go.") for _ in range(150)), return_exceptions=True)
    refusals = [each for each in results if isinstance(each, RateLimited)]
    assert (len(refusals), "rate_limits.requests_per_minute" in refusals[0].message) == (50, True)
    assert daemon.core.store.reader.value("SELECT count(*) FROM runs WHERE kind = 'ask'") == 100
    assert (await app.ask("Go.", owner="another")).success
    clock.jump(refusals[0].data["retryAfterMs"])
    assert (await app.ask("Go.")).success


@pytest.mark.parametrize("settings", [{"models": {"context_sizes": {"openai/scripted": 200_000}}}])
async def test_the_model_is_shown_50000_characters_of_a_result(app, model):
    app.tool("read", execute=lambda params: "é" * params["size"])
    model.default = then_report(call("read", size=50_000))
    assert (await app.ask("Go.")).answer == "é" * 50_000
    model.default = then_report(call("read", size=50_001))
    note = "\n[Cut: this is the first 50000 of 50001 characters.]"
    assert (await app.ask("Go.")).answer == "é" * 50_000 + note


async def test_an_approval_waits_for_a_day(app, kernel, model):
    app.tool("pay", execute=lambda _params: "paid", requires_approval=True)
    model.default = then_report(call("pay"))
    handle = await app.submit("Pay.")
    approval = await pending_approval(app)
    clock.jump(DAY - 300_000)
    await moment()
    assert [each.id for each in (await kernel.approvals.list()).items] == [approval.id]
    clock.jump(300_000)
    assert "expired" in (await handle.result()).answer


async def test_a_chain_holds_its_101st_run(app, kernel):
    app.workflow({"id": "nap", "steps": [{"id": "wait", "type": "delay", "config": {"delay_ms": DAY}}]})
    for number in range(101):
        app.trigger(f"t{number}", "task.completed", workflow="nap")
    await app.task("sound", lambda: None).enqueue("sound")

    assert outcomes(await firings(kernel.triggers, "t99", 1, ended=False)) == ["fired"]
    (last,) = await firings(kernel.triggers, "t100", 1, ended=False)
    assert (last.outcome, [run.run_id for run in (await kernel.runs.held()).items]) == (
        "chain_limit",
        [last.run_id],
    )
