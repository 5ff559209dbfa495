"""Whatever arrives, and however it is cut, each message gets the reply that it is owed, and no other."""

import asyncio
import json
from collections import Counter

import pytest

from tests.fuzz.damage import pieces, spoil_bytes, spoil_value
from tests.support.gateway import new_token, raw_socket
from tests.support.raw import RawClient
from tests.support.waiting import eventually

ROUNDS, MESSAGES = 20, 50
BYTES, NESTING, BATCH = 2000, 8, 4
# None of these reaches beyond the daemon's own database, whatever its parameters become.
CALLS = {
    "ping": {},
    "no.such.method": {"a": [1]},
    "event.publish": {"type": "fuzz.sent", "data": {"text": "é\n東京", "list": [1, [2.5]]}, "key": "k"},
    "event.list": {"pattern": "fuzz.*", "limit": 2, "after": 0, "cursor": "1"},
    "task.enqueue": {"handler": "nobody", "payload": [None], "priority": 3, "delayMs": 5, "maxRetries": 1},
    "task.stats": {"owner": "ann"},
    "run.get": {"runId": "none"},
    "run.list": {"status": "pending", "limit": 1, "cursor": "9"},
}


@pytest.fixture
def settings():
    return {"gateway": {"port": 0}, "limits": {"message_bytes": BYTES, "nesting": NESTING, "batch": BATCH}}


def request(chance):
    method = chance.choice(list(CALLS))
    message = {"jsonrpc": "2.0", "method": method, "params": CALLS[method], "id": chance.randrange(10**6)}
    match chance.randrange(12):
        case 0:
            del message["id"]
        case 1:
            message = {"jsonrpc": "2.0", "id": "h1", chance.choice(["result", "error"]): {"code": 1}}
        case 2:
            levels = chance.randrange(NESTING - 4, NESTING + 1)
            message["params"] = {"deep": json.loads("[" * levels + "]" * levels)}
        case 3 | 4 | 5:
            message["params"] = spoil_value(chance, message["params"])
    return spoil_value(chance, message) if chance.random() < 0.3 else message


def message(chance):
    is_batch = chance.random() < 0.2
    value = [request(chance) for _ in range(chance.randrange(BATCH + 2))] if is_batch else request(chance)
    text = json.dumps(value, ensure_ascii=chance.random() < 0.5).encode()
    while chance.random() < 0.3:
        text = spoil_bytes(chance, text)
    return text.ljust(BYTES + chance.randrange(-1, 2)) if chance.random() < 0.05 else text


def depth(value):
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


def owed(text):
    """The specification, on another JSON parser: the outline of the reply to a message, or None."""
    if len(text) > BYTES:
        return "limit_exceeded"
    try:
        value = json.loads(text.decode())
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        return "parse_error"
    if isinstance(value, dict) and "method" not in value and value.keys() & {"result", "error"}:
        return None
    if depth(value) > NESTING or (isinstance(value, list) and len(value) > BATCH):
        return "limit_exceeded"
    if isinstance(value, list) and value:
        return tuple(filter(None, map(owed_to_request, value))) or None
    return owed_to_request(value)


def owed_to_request(value):
    match value:
        case {"id": bool() | dict() | list()} | {"params": str() | int() | float()}:
            return "invalid_request"
        case {"jsonrpc": "2.0", "method": str()}:
            return f"reply to {value['id']!r}" if "id" in value else None
    return "invalid_request"


def outline(reply):
    if isinstance(reply, list):
        return tuple(map(outline, reply))
    assert reply.keys() in ({"jsonrpc", "id", "result"}, {"jsonrpc", "id", "error"})
    code = reply["error"]["data"]["code"] if "error" in reply else None
    assert code != "internal_error"
    return (
        code if code in ("parse_error", "invalid_request", "limit_exceeded") else f"reply to {reply['id']!r}"
    )


async def check_replies(client, texts):
    missing = Counter(filter(None, map(owed, texts)))
    async with asyncio.timeout(30):
        while missing.total():
            got = outline(await client.incoming())
            assert missing[got] > 0, f"{got} came, and not one of {+missing}"
            missing[got] -= 1
    assert (await client.call("ping"), client.inbox) == ({"pong": True}, [])


async def test_lines_on_the_unix_socket(daemon, chance):
    async with RawClient(daemon.data_dir) as client:
        for _ in range(ROUNDS):
            stream = b"".join(message(chance) + chance.choice([b"\n", b"\r\n"]) for _ in range(MESSAGES))
            for piece in pieces(chance, stream, 100):
                client.writer.write(piece)
                await asyncio.sleep(0)
            await check_replies(
                client, [line for line in stream.split(b"\n") if line.strip() or line[BYTES:]]
            )


async def test_frames_on_a_websocket(app, chance):
    async with raw_socket(app, await new_token(app, "admin")) as client:
        for _ in range(ROUNDS):
            # A longer one closes the connection.
            texts = [message(chance)[: BYTES - 1] for _ in range(MESSAGES)]
            for text in texts:
                await client.socket.send(pieces(chance, text, 3) or text, text=text.isascii())
            await check_replies(client, texts)


async def test_a_client_that_hangs_up_anywhere_leaves_nothing_behind(daemon, kernel, chance):
    for _ in range(ROUNDS):
        async with RawClient(daemon.data_dir) as client:
            stream = b"\n".join(message(chance) for _ in range(5))
            client.writer.write(stream[: chance.randrange(len(stream))])
            chance.choice([client.writer.write_eof, client.writer.transport.abort])()

    async def is_alone():
        return (await kernel.daemon.status()).clients == 1

    await eventually(is_alone)
