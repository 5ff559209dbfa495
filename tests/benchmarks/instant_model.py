"""A Chat Completions server that calls `add` at once, and then reports its result.

Given `SLOW_GOAL`, it calls nothing, and spreads its answer over two seconds.
"""

import asyncio
import contextlib
import functools
import itertools
import json
import resource
import sys

import uvloop
from aiohttp import web

from tests.benchmarks.contenders import MODEL, SLOW_GOAL, SLOW_WORDS, STREAMED_WORDS, answer

SLOW_S = 2.0

_ids = itertools.count()
_USAGE = {"prompt_tokens": 50, "completion_tokens": 50, "total_tokens": 100}
_ENVELOPE = {"id": "chatcmpl-1", "created": 1, "model": MODEL}


@contextlib.asynccontextmanager
async def running():
    """Serve from another process, and give the base URL."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", __name__, stdout=asyncio.subprocess.PIPE
    )
    try:
        yield (await process.stdout.readline()).decode().strip()
    finally:
        process.kill()
        await process.wait()


async def _complete(http):
    request = await http.json()
    last, stream = request["messages"][-1], request.get("stream")
    if str(last["content"]).endswith(SLOW_GOAL):
        return await _stream(http, _said("Slowly", SLOW_WORDS), "stop", SLOW_S / SLOW_WORDS)
    if last["role"] == "tool" and stream:
        return await _stream(http, _said(last["content"], STREAMED_WORDS), "stop")
    if last["role"] == "tool":
        return _whole({"content": "".join(answer(last["content"]))}, "stop")

    function = {"name": "add", "arguments": '{"a": 2, "b": 3}'}
    call = {"id": f"call_{next(_ids)}", "type": "function", "function": function}
    if stream:
        delta = {"role": "assistant", "tool_calls": [call | {"index": 0}]}
        return await _stream(http, [_delta(delta)], "tool_calls")
    return _whole({"content": None, "tool_calls": [call]}, "tool_calls")


def _whole(message, finish):
    choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": finish}
    return web.json_response(_ENVELOPE | {"object": "chat.completion", "choices": [choice], "usage": _USAGE})


async def _stream(http, events, finish, pause_s=0):
    """Each event is written by itself, as a real server writes it."""
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(http)
    loop = asyncio.get_running_loop()
    began = loop.time()
    for count, event in enumerate(events, 1):
        if pause_s:
            await asyncio.sleep(began + count * pause_s - loop.time())
        await response.write(event)
    await response.write_eof(_delta({}, finish) + _event(choices=[], usage=_USAGE) + b"data: [DONE]\n\n")
    return response


@functools.cache
def _said(result, words):
    first, *rest = answer(result, words)
    return [_delta({"role": "assistant", "content": first}), *(_delta({"content": word}) for word in rest)]


def _delta(delta, finish=None):
    return _event(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])


def _event(**chunk):
    return f"data: {json.dumps(_ENVELOPE | {'object': 'chat.completion.chunk'} | chunk)}\n\n".encode()


async def _serve():
    app = web.Application()
    app.router.add_post("/v1/chat/completions", _complete)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}/v1", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    uvloop.run(_serve())
