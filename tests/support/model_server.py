"""A scripted model that speaks Chat Completions on 127.0.0.1, and refuses what a real one would."""

import inspect
import itertools
import json
import re

from aiohttp import web

_AUDIO_ENDINGS = (".flac", ".m4a", ".mp3", ".mp4", ".mpeg", ".mpga", ".oga", ".ogg", ".wav", ".webm")
_ids = itertools.count()
_LATE_RESULT = re.compile(r"^\[Your call to .*\]\n(.*)", re.MULTILINE)
_TIME_AND_SENDER = re.compile(r"(?<=<context>\n)Now: .*\n(From: .*\n)?")


def calls(*wanted, text=None):
    """A reply that calls tools: each is a name with its arguments, as a dictionary or as raw text."""
    tool_calls = [
        {
            "id": f"call_{next(_ids)}",
            "type": "function",
            "function": {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)},
        }
        for name, args in wanted
    ]
    return {"content": text, "tool_calls": tool_calls}


def call(name, /, **arguments):
    return calls((name, arguments))


def goal_of(request):
    """The user's last message, without the context and the other messages that are joined to it."""
    said = next(each["content"] for each in reversed(request["messages"]) if each["role"] == "user")
    return said if _LATE_RESULT.search(said) else said.rpartition("\n\n")[2]


def tool_results(request):
    """The tool results since the user last spoke, or those that came late, as a message of the user's."""
    latest = itertools.takewhile(lambda message: message["role"] != "user", reversed(request["messages"]))
    results = [message["content"] for message in latest if message["role"] == "tool"][::-1]
    return results or _LATE_RESULT.findall(str(request["messages"][-1]["content"]))


def then_report(reply):
    """A model that first gives `reply`, and then answers with the results that it got."""
    return lambda request: " | ".join(tool_results(request)) if tool_results(request) else reply


class Chunks:
    """A stream of exactly these deltas. One that is callable is awaited instead. `broken` cuts it off."""

    def __init__(self, *deltas, broken=False, finish_reason="stop"):
        self.deltas, self.broken, self.finish_reason = deltas, broken, finish_reason


class ModelServer:
    """A reply is text, a message, `Chunks`, a `web.Response`, or a function of the request that gives one."""

    def __init__(self):
        self.sent = []
        self.requests = []
        """As `sent`, less the time and the sender that go with each turn, which few tests care about."""
        self.headers = []
        self.violations = []
        self.replies = []
        self.default = "ok"
        self.transcripts = []
        self.speech = []

    def script(self, *replies):
        self.replies += replies

    async def __aenter__(self):
        app = web.Application(client_max_size=2**27)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/audio/transcriptions", self._transcribe)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, access_log=None, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _transcribe(self, http):
        form = await http.post()
        self.speech.append(form["file"].file.read())
        if not form["file"].filename.endswith(_AUDIO_ENDINGS):
            return web.json_response({"error": {"message": "Invalid file format."}}, status=400)
        reply = self.transcripts.pop(0) if self.transcripts else web.Response(status=404)
        reply = await reply() if inspect.iscoroutinefunction(reply) else reply
        duration = {"duration": 60.0} if form.get("response_format") == "verbose_json" else {}
        return web.json_response({"text": reply} | duration) if isinstance(reply, str) else reply

    async def _complete(self, http):
        self.sent.append(await http.json())
        request = _without_time(await http.json())
        self.requests.append(request)
        self.headers.append(http.headers)
        if violation := _violation(request["messages"]):
            self.violations.append(violation)
            return web.json_response({"error": {"message": violation}}, status=400)
        reply = self.replies.pop(0) if self.replies else self.default
        if callable(reply):
            reply = reply(request)
            reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, web.Response):
            return reply
        if isinstance(reply, Chunks):
            return await _stream(http, reply)
        message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
        finish_reason = message.pop("finish_reason", "tool_calls" if message.get("tool_calls") else "stop")
        if request.get("stream"):
            return await _stream(http, Chunks(*_deltas(message), finish_reason=finish_reason))
        choice = {"index": 0, "message": message, "finish_reason": finish_reason}
        return web.json_response(
            {**_ENVELOPE, "object": "chat.completion", "choices": [choice], "usage": _USAGE}
        )


_ENVELOPE = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
_USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


def _without_time(request):
    def plain(text):
        text = _TIME_AND_SENDER.sub("", text)
        return text.replace("<context>\n</context>\n\n", "").replace("<context>\n</context>", "")

    for message in request["messages"]:
        if isinstance(content := message["content"], str):
            message["content"] = plain(content)
        elif content and content[0]["type"] == "text":
            text = plain(content[0]["text"])
            content[:1] = [{"type": "text", "text": text}] if text else []
    return request


def _violation(messages):
    open_calls = set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in open_calls:
                return "a result without its call"
            open_calls.remove(message["tool_call_id"])
            continue
        if open_calls:
            break
        for each in message.get("tool_calls") or ():
            open_calls.add(each["id"])
            try:
                json.loads(each["function"]["arguments"])
            except ValueError:
                return "arguments that are not JSON"
    return "a call without its result" if open_calls else None


def _deltas(message):
    yield {name: value for name, value in message.items() if name not in ("content", "tool_calls")}
    text = message.get("content") or ""
    for start in range(0, len(text), 4):
        yield {"content": text[start : start + 4]}
    for index, each in enumerate(message.get("tool_calls") or ()):
        arguments = each["function"]["arguments"]
        yield {
            "tool_calls": [
                {**each, "index": index, "function": {**each["function"], "arguments": arguments[:3]}}
            ]
        }
        yield {"tool_calls": [{"index": index, "function": {"arguments": arguments[3:]}}]}


async def _stream(http, chunks):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(http)

    async def send(**fields):
        await response.write(f"data: {json.dumps({**_ENVELOPE, **fields})}\n\n".encode())

    try:
        for delta in chunks.deltas:
            if callable(delta):
                await delta()
            else:
                await send(
                    choices=[{"index": 0, "delta": {"content": delta} if isinstance(delta, str) else delta}]
                )
        if not chunks.broken:
            await send(choices=[{"index": 0, "delta": {}, "finish_reason": chunks.finish_reason}])
            await send(choices=[], usage=_USAGE)
            await response.write(b"data: [DONE]\n\n")
    except ConnectionError:
        pass
    return response
