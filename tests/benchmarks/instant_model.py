"""A Chat Completions server that calls `add` at once, and then reports its result."""

import asyncio
import contextlib
import itertools
import json
import sys

from aiohttp import web

GOAL = "What is 2 plus 3?"
INSTRUCTIONS = "Use the tool."

_ids = itertools.count()
_USAGE = {"prompt_tokens": 50, "completion_tokens": 50, "total_tokens": 100}


def answer(result):
    """Fifty words, each of which is a chunk when streamed."""
    return " ".join([str(result), *(f"word{n}" for n in range(49))])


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
    request, n = await http.json(), next(_ids)
    last = request["messages"][-1]
    if last["role"] == "tool":
        first, *rest = answer(last["content"]).split(" ")
        message, finish = {"role": "assistant", "content": answer(last["content"])}, "stop"
        deltas = [{"role": "assistant", "content": first}, *({"content": f" {word}"} for word in rest)]
    else:
        call = {
            "id": f"call_{n}",
            "type": "function",
            "function": {"name": "add", "arguments": '{"a": 2, "b": 3}'},
        }
        message, finish = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
        deltas = [message | {"tool_calls": [call | {"index": 0}]}]

    envelope = {"id": f"chatcmpl-{n}", "object": "chat.completion", "created": 1, "model": request["model"]}
    if not request.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return web.json_response(envelope | {"choices": [choice], "usage": _USAGE})
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks += [
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        {"choices": [], "usage": _USAGE},
    ]
    envelope["object"] = "chat.completion.chunk"
    events = "".join(f"data: {json.dumps(envelope | chunk)}\n\n" for chunk in chunks)
    return web.Response(text=f"{events}data: [DONE]\n\n", content_type="text/event-stream")


async def _serve():
    app = web.Application()
    app.router.add_post("/v1/chat/completions", _complete)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}/v1", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve())
