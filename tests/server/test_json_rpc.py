"""The cases of the JSON-RPC 2.0 specification, section 7, with our methods in place of its own."""

import json

import pytest

from kernova_client.protocol import method_table
from tests.support.raw import RawClient

PING = {"jsonrpc": "2.0", "method": "ping"}
PARSE_ERROR = (-32700, "Parse error", None)
INVALID = (-32600, "Invalid Request", None)


@pytest.fixture
async def raw(daemon):
    async with RawClient(daemon.data_dir) as client:
        yield client
        assert await client.exchange(PING | {"id": "last"}) == {
            "jsonrpc": "2.0",
            "result": {"pong": True},
            "id": "last",
        }


def brief(reply):
    if isinstance(reply, list):
        return [brief(each) for each in reply]
    assert reply["jsonrpc"] == "2.0"
    if "result" in reply:
        return reply["result"], reply["id"]
    assert isinstance(reply["error"]["data"]["code"], str)
    return reply["error"]["code"], reply["error"]["message"], reply["id"]


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        (b'{"jsonrpc": "2.0", "method": "foobar", "id": "1"}', (-32601, "Method not found", "1")),
        (b'{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]', PARSE_ERROR),
        (b'{"jsonrpc": "2.0", "method": 1, "params": "bar"}', INVALID),
        (
            b'[{"jsonrpc": "2.0", "method": "sum", "params": [1,2,4], "id": "1"},{"jsonrpc": "2.0", "method"]',
            PARSE_ERROR,
        ),
        (b"[]", INVALID),
        (b"[1]", [INVALID]),
        (b"[1,2,3]", [INVALID] * 3),
        (b'"\xff"', PARSE_ERROR),
        (b'{"jsonrpc": "2.0", "method": "ping", "id": "\\ud800"}', PARSE_ERROR),
        (b'{"jsonrpc": "1.0", "method": "ping", "id": 1}', INVALID),
        (b'{"jsonrpc": "2.0", "method": "ping", "id": null}\r', ({"pong": True}, None)),
        (b'{"jsonrpc": "2.0", "method": "ping", "params": [], "id": 1.5}', ({"pong": True}, 1.5)),
    ],
)
async def test_a_message_gets_the_prescribed_reply(raw, message, reply):
    assert brief(await raw.exchange(message)) == reply


async def test_a_mixed_batch_is_answered_member_by_member(raw):
    batch = [PING | {"id": "1"}, PING, {"foo": "boo"}, {"jsonrpc": "2.0", "method": "foo.get", "id": "5"}]
    assert brief(await raw.exchange(batch)) == [
        ({"pong": True}, "1"),
        INVALID,
        (-32601, "Method not found", "5"),
    ]


async def test_notifications_take_effect_and_get_no_reply_even_when_wrong(raw):
    publish = {"jsonrpc": "2.0", "method": "event.publish", "params": {"type": "a.b"}}
    for message in (publish, {"jsonrpc": "2.0", "method": "foobar"}, [publish, PING | {"params": [7]}]):
        raw.send(message)
    assert (await raw.call("event.publish", type="a.c"))["seq"] == 3
    assert raw.inbox == []


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({}, "goal"),
        ({"goal": 5}, "goal"),
        ({"goal": " "}, "goal"),
        ({"goal": "x", "treadId": "t"}, "treadId"),
        ({"goal": "x", "priority": "urgent"}, "priority"),
        ({"goal": "x", "timeoutMs": 2**70}, "timeoutMs"),
        ({"goal": "x", "parent": {"runId": "r", "callId": "c", "more": 1}}, "parent.more"),
    ],
)
async def test_a_bad_parameter_is_named(raw, params, field):
    error = (await raw.request("intent.submit", **params))["error"]
    assert (error["code"], error["data"]) == (-32602, {"code": "invalid_params", "field": field})
    assert field.rpartition(".")[2] in error["message"]


@pytest.mark.parametrize("settings", [{"limits": {"message_bytes": 200_000, "batch": 3}}])
@pytest.mark.parametrize(
    ("message", "setting"),
    [
        (b'"' + b"x" * 500_000 + b'"', "message_bytes"),
        ([PING] * 4, "batch"),
        (b"[" * 129 + b"]" * 129, "nesting"),
        (b"[" * 90_000 + b"]" * 90_000, "nesting"),
    ],
    ids=["size", "batch", "nesting", "stack"],
)
async def test_a_message_past_a_limit_is_refused_by_name(raw, message, setting):
    error = (await raw.exchange(message))["error"]
    assert error["data"]["code"] == "limit_exceeded"
    assert f"limits.{setting}" in error["message"]


async def test_nesting_at_the_limit_is_accepted(raw):
    data = json.loads("[" * 126 + "]" * 126)
    assert (await raw.call("event.publish", type="a.b", data=data))["data"] == data


async def test_a_client_that_closes_its_writing_half_still_gets_its_reply(daemon):
    async with RawClient(daemon.data_dir) as client:
        client.writer.write(b'{"jsonrpc": "2.0", "id": 1, "method": "intent.ask", "params": {"goal": "hi"}}')
        client.writer.write_eof()
        assert (await client.read())["result"]["answer"] == "ok"
        assert await client.reader.read() == b""


async def test_every_method_in_the_table_is_served_and_described(raw):
    document = await raw.call("rpc.discover")
    assert [method["name"] for method in document["methods"]] == list(method_table())
    for name in method_table():
        assert (await raw.request(name, noSuchField=1))["error"]["code"] == -32602


async def test_a_key_gives_the_first_result_and_refuses_other_parameters(raw):
    first = await raw.call("event.publish", type="a.b", key="k")
    assert await raw.call("event.publish", type="a.b", key="k") == first
    assert (await raw.call("event.publish", type="a.b", key="k", owner="other"))["seq"] == first["seq"] + 1
    assert (await raw.request("event.publish", type="a.c", key="k"))["error"]["data"]["code"] == "conflict"


@pytest.mark.parametrize("key", [{"key": "k"}, {"runId": "mine"}])
async def test_a_repeated_ask_is_one_run(raw, model, key):
    submitted = await raw.call("intent.submit", goal="hi", **key)
    assert (await raw.call("intent.ask", goal="hi", **key))["runId"] == submitted["runId"]
    assert (await raw.request("intent.ask", goal="other", **key))["error"]["data"]["code"] == "conflict"
    assert len(model.requests) == 1


async def test_a_fault_in_a_method_shows_the_caller_nothing(raw, daemon, monkeypatch, caplog):
    monkeypatch.setattr(daemon.core.events, "cursor", lambda after: {}["secret detail"])
    error = (await raw.request("event.subscribe"))["error"]
    assert (error["code"], error["data"]) == (-32603, {"code": "internal_error"})
    assert "secret detail" not in error["message"]
    assert "secret detail" in caplog.text
    caplog.clear()
