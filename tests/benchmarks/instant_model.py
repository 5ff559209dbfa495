"""A model server that calls `add` at once, and then reports its result, in each of four wire formats.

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

from tests.benchmarks.contenders import (
    MODEL,
    SLOW_GOAL,
    SLOW_WORDS,
    STREAMED_GOAL,
    STREAMED_WORDS,
    WORDS,
    answer,
)

SLOW_S = 2.0

_ids = itertools.count()
_ARGUMENTS = {"a": 2, "b": 3}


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


def _data(event):
    return f"data: {json.dumps(event)}\n\n".encode()


def _typed(type, **fields):
    return f"event: {type}\n".encode() + _data({"type": type, **fields})


class _Chat:
    """Each format reads a tool's result from a request, and writes a reply of `words`, or a call if there are none."""

    path = "/v1/chat/completions"
    _usage = {"prompt_tokens": 50, "completion_tokens": 50, "total_tokens": 100}

    def result(self, request):
        last = request["messages"][-1]
        return last["content"] if last["role"] == "tool" else None

    def whole(self, words):
        message = {"role": "assistant", "content": "".join(words) or None} | ({} if words else self._call())
        choice = {"index": 0, "message": message, "finish_reason": "stop" if words else "tool_calls"}
        return self._envelope("chat.completion", [choice], usage=self._usage)

    def stream(self, words):
        """What comes before the pieces, the pieces, and what comes after them."""
        first, *rest = [{"content": word} for word in words] or [self._call(index=0)]
        usage = _data(self._envelope("chat.completion.chunk", [], usage=self._usage))
        ending = self._delta({}, "stop" if words else "tool_calls") + usage + b"data: [DONE]\n\n"
        return b"", [self._delta(each) for each in ({"role": "assistant"} | first, *rest)], ending

    def _call(self, **more):
        function = {"name": "add", "arguments": json.dumps(_ARGUMENTS)}
        return {
            "tool_calls": [{"id": f"call_{next(_ids)}", "type": "function", "function": function, **more}]
        }

    def _delta(self, delta, finish=None):
        return _data(
            self._envelope("chat.completion.chunk", [{"index": 0, "delta": delta, "finish_reason": finish}])
        )

    def _envelope(self, kind, choices, **more):
        return {"id": "chatcmpl-1", "created": 1, "model": MODEL, "object": kind, "choices": choices, **more}


class _Messages:
    """Kernova always asks Anthropic for a stream."""

    path = "/v1/messages"

    def result(self, request):
        return request["messages"][-1]["content"][0].get("content")

    def stream(self, words):
        use = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": "add", "input": {}}
        deltas = [{"type": "text_delta", "text": word} for word in words]
        deltas = deltas or [{"type": "input_json_delta", "partial_json": json.dumps(_ARGUMENTS)}]
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "content": [],
            "usage": {"input_tokens": 50},
        }
        opening = _typed("message_start", message=message)
        opening += _typed(
            "content_block_start", index=0, content_block={"type": "text", "text": ""} if words else use
        )
        stop = {"stop_reason": "end_turn" if words else "tool_use"}
        ending = _typed("content_block_stop", index=0) + _typed(
            "message_delta", delta=stop, usage={"output_tokens": 50}
        )
        pieces = [_typed("content_block_delta", index=0, delta=delta) for delta in deltas]
        return opening, pieces, ending + _typed("message_stop")


class _Responses:
    path = "/v1/responses"

    def result(self, request):
        last = request["input"][-1]
        return last["output"][0]["text"] if isinstance(last.get("output"), list) else last.get("output")

    def whole(self, words):
        content = [{"type": "output_text", "text": "".join(words), "annotations": []}]
        message = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
        call = {"type": "function_call", "call_id": f"call_{next(_ids)}", "name": "add"}
        output = [message if words else call | {"arguments": json.dumps(_ARGUMENTS)}]
        usage = {"input_tokens": 50, "output_tokens": 50}
        return {"id": "resp_1", "object": "response", "status": "completed", "output": output, "usage": usage}

    def stream(self, words):
        whole, place = self.whole(words), {"item_id": "msg_1", "output_index": 0, "content_index": 0}
        pieces = [_typed("response.output_text.delta", **place, delta=word, logprobs=[]) for word in words]
        pieces = pieces or [
            _typed("response.function_call_arguments.delta", **place, delta=json.dumps(_ARGUMENTS))
        ]
        opening = _typed("response.created", response=whole | {"status": "in_progress", "output": []})
        ending = _typed("response.output_item.done", output_index=0, item=whole["output"][0])
        return opening, pieces, ending + _typed("response.completed", response=whole)


class _Gemini:
    path = "/v1/models/{model}"

    def result(self, request):
        part = request["contents"][-1]["parts"][0]
        returned = part.get("function_response") or part.get("functionResponse")
        return returned and str(*returned["response"].values())

    def whole(self, words):
        part = {"text": "".join(words)} if words else {"functionCall": {"name": "add", "args": _ARGUMENTS}}
        return self._response(part, finishReason="STOP")

    def stream(self, words):
        parts = [{"text": word} for word in words] or [{"functionCall": {"name": "add", "args": _ARGUMENTS}}]
        ending = _data(self._response({"text": ""}, finishReason="STOP"))
        return b"", [_data(self._response(part)) for part in parts], ending

    def _response(self, part, **more):
        usage = {"promptTokenCount": 50, "candidatesTokenCount": 50, "totalTokenCount": 100}
        candidate = {"content": {"role": "model", "parts": [part]}, "index": 0, **more}
        return {"candidates": [candidate], "usageMetadata": usage}


async def _complete(format, http):
    request = await http.json()
    if SLOW_GOAL in await http.text():
        return await _stream(http, *_answer_stream(format, "Slowly", SLOW_WORDS), SLOW_S / SLOW_WORDS)
    result = format.result(request)
    if request.get("stream") or "stream" in http.path:
        words = STREAMED_WORDS if STREAMED_GOAL in await http.text() else WORDS
        return await _stream(http, *(_answer_stream(format, result, words) if result else format.stream([])))
    return web.json_response(format.whole(answer(result) if result else []))


async def _stream(http, opening, pieces, ending, pause_s=0):
    """Each piece is written by itself, as a real server writes it."""
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(http)
    await response.write(opening)
    loop = asyncio.get_running_loop()
    began = loop.time()
    for count, piece in enumerate(pieces, 1):
        if pause_s:
            await asyncio.sleep(began + count * pause_s - loop.time())
        await response.write(piece)
    await response.write_eof(ending)
    return response


@functools.cache
def _answer_stream(format, result, words):
    return format.stream(answer(result, words))


async def _serve():
    app = web.Application()
    for format in (_Chat(), _Messages(), _Responses(), _Gemini()):
        app.router.add_post(format.path, functools.partial(_complete, format))
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}/v1", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    uvloop.run(_serve())
