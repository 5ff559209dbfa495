"""Chat Completions, in which the model is an agent."""

import asyncio
import contextlib
from collections import Counter
from typing import Any, Literal

from aiohttp import web
from msgspec import Struct

from kernova_client._app.streaming import StreamedText
from kernova_client._wire import checked, encode, exception_of
from kernova_client.errors import InvalidParams, KernovaError, NotFound
from kernova_client.protocol.base import new_id
from kernova_client.protocol.intents import SUBMIT, Ask, AskResult, Token
from kernova_client.protocol.messages import Message
from kernovad import clock
from kernovad.agents.asking import ask_result, start_ask
from kernovad.agents.catalog import AGENTS, ASSISTANT
from kernovad.api.caller import Caller, Origin
from kernovad.auth import Identity
from kernovad.budgets import RateLimits
from kernovad.config import Settings
from kernovad.engine import Engine, RunOptions
from kernovad.events import LiveText
from kernovad.gateway import http
from kernovad.handlers import Peer
from kernovad.kinds.ask import ASK
from kernovad.memory import threads
from kernovad.server.scratch_threads import scratch_thread
from kernovad.store import Store, Tx


class _Part(Struct):
    type: str
    text: str = ""


class _Turn(Struct):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[_Part] | None = None

    def message(self) -> Message:
        parts = self.content if isinstance(self.content, list) else [_Part("text", self.content or "")]
        if other := next((part.type for part in parts if part.type != "text"), None):
            raise InvalidParams(f"A message has a part of the type `{other}`. Send only text.")
        role = "system" if self.role == "developer" else self.role
        return Message(role, "\n".join(part.text for part in parts))


class _StreamOptions(Struct):
    include_usage: bool = False


class _Request(Struct):
    """Other fields, such as `top_p`, tune a model, and are left to the agent."""

    model: str
    messages: list[_Turn]
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    user: str | None = None
    n: Literal[1] | None = None
    tools: list[Any] | None = None
    response_format: dict[str, Any] | None = None


class OpenAiRoutes:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        live: LiveText,
        settings: Settings,
        rates: RateLimits,
    ) -> None:
        self._store = store
        self._engine = engine
        self._live = live
        self._settings = settings
        self._rates = rates

    async def models(self, request: web.Request) -> web.Response:
        listed = [_model(id) for id in self._agents(request[http.IDENTITY])]
        return http.json_response({"object": "list", "data": listed})

    async def model(self, request: web.Request) -> web.Response:
        id = request.path.removeprefix("/v1/models/")
        self._agent(request[http.IDENTITY], id)
        return http.json_response(_model(id))

    async def complete(self, request: web.Request) -> web.StreamResponse:
        limits = self._settings.limits
        body = await http.read_body(request, limits.message_bytes, "limits.message_bytes")
        chat = checked(http.decode_json(http.decode_text(body), limits.nesting), _Request)
        run_id = await self._start(request, chat)
        envelope = {"id": run_id, "created": clock.now() // 1000, "model": chat.model}
        if chat.stream:
            return await self._stream(request, chat, envelope)

        result = ask_result(await self._engine.wait(run_id))
        if result.error:
            response = http.error_response(exception_of(result.error))
            # OpenAI's clients repeat a request that failed, which would repeat what the agent's tools did.
            response.headers["X-Should-Retry"] = "false"
            return response
        message = {"role": "assistant", "content": result.answer}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return http.json_response(
            {**envelope, "object": "chat.completion", "choices": [choice], "usage": _usage(result)}
        )

    def _agents(self, identity: Identity) -> dict[str, tuple[str | None, str]]:
        """The app and name of each agent, by model id. A name that apps share is given as `app/name`."""
        defined = AGENTS.all(self._store.reader, identity.app)
        counts = Counter(agent.name for agent in defined)
        agents: dict[str, tuple[str | None, str]] = {
            agent.name if counts[agent.name] == 1 else f"{agent.app}/{agent.name}": (agent.app, agent.name)
            for agent in defined
        }
        return agents if counts[ASSISTANT] else {**agents, ASSISTANT: (None, ASSISTANT)}

    def _agent(self, identity: Identity, id: str) -> tuple[str | None, str]:
        agent = self._agents(identity).get(id)
        if agent is None:
            raise NotFound(f"There is no agent named {id!a}. /v1/models lists them.")
        return agent

    async def _start(self, request: web.Request, chat: _Request) -> str:
        identity, key = request[http.IDENTITY], request.headers.get("Idempotency-Key")
        history, goal = self._conversation(chat)
        app, agent = self._agent(identity, chat.model)
        fields = {
            "goal": goal,
            "app": app,
            "agent": agent,
            "owner": identity.owner or chat.user,
            "key": key and http.decode_text(key.encode(errors="surrogateescape")),
            "temperature": chat.temperature,
            "maxTokens": chat.max_completion_tokens or chat.max_tokens,
            "threadId": scratch_thread(key or new_id("chat"), history) if history else None,
        }
        ask = checked(fields, Ask)
        origin = Origin(Peer(identity, lambda _message: None), asyncio.Event())
        caller = Caller(self._store, self._engine, origin, SUBMIT, ask)

        def begin(tx: Tx, options: RunOptions) -> str:
            if ask.thread_id:
                threads.append(tx, threads.ensure(tx, caller.owner, ask.thread_id), history)
            run_id = start_ask(tx, ask, options, stream=bool(chat.stream))
            self._rates.admit(tx, options)
            return run_id

        return await caller.start(ASK.kind, begin)

    def _conversation(self, chat: _Request) -> tuple[list[Message], str]:
        if chat.tools:
            raise InvalidParams("An agent calls its own tools, and not the client's. Leave `tools` out.")
        if (chat.response_format or {}).get("type", "text") != "text":
            raise InvalidParams("An agent answers in its own format. Leave `response_format` out.")
        messages = [turn.message() for turn in chat.messages]
        if not messages or messages[-1].role != "user" or not messages[-1].content.strip():
            raise InvalidParams("`messages` must end with a user's message that has some text.")
        if len(messages) > 1 and not self._settings.thread_history:
            raise InvalidParams("This daemon has `thread_history` off, so send only one message.")
        return messages[:-1], messages[-1].content

    async def _stream(
        self, request: web.Request, chat: _Request, envelope: dict[str, Any]
    ) -> web.StreamResponse:
        response = web.StreamResponse(
            headers={"Content-Type": "text/event-stream", "Cache-Control": "no-cache"}
        )

        async def send(**fields: object) -> None:
            chunk = {**envelope, "object": "chat.completion.chunk", **fields}
            await response.write(b"data: " + encode(chunk) + b"\n\n")

        async def say(delta: dict[str, str], finish_reason: str | None = None) -> None:
            await send(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

        run_id, tokens = envelope["id"], asyncio.Queue[Token | None]()
        text, ended = StreamedText(run_id), asyncio.create_task(self._engine.wait(run_id))
        ended.add_done_callback(lambda _: tokens.put_nowait(None))
        with self._live.listening(run_id, tokens.put_nowait), contextlib.suppress(ConnectionError):
            try:
                await response.prepare(request)
                await say({"role": "assistant", "content": ""})
                while token := await self._next(tokens, response):
                    if new := text.take(token):
                        await say({"content": new})
                result = ask_result(ended.result())
                if result.error:
                    raise exception_of(result.error)
                if rest := text.finish(result.answer):
                    await say({"content": rest})
                await say({}, "stop")
                if chat.stream_options and chat.stream_options.include_usage:
                    await send(choices=[], usage=_usage(result))
                await response.write(b"data: [DONE]\n\n")
            except KernovaError as error:
                await response.write(b"data: " + encode(http.error_body(error)) + b"\n\n")
            finally:
                ended.cancel()
        return response

    async def _next(self, tokens: asyncio.Queue[Token | None], response: web.StreamResponse) -> Token | None:
        """The next token. Meanwhile, comments keep the stream open through slow tools and approvals."""
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._settings.gateway.keep_alive_ms / 1000):
                    return await tokens.get()
            await response.write(b": waiting\n\n")


def _model(id: str) -> dict[str, object]:
    return {"id": id, "object": "model", "created": 0, "owned_by": "kernova"}


def _usage(result: AskResult) -> dict[str, int]:
    return {
        "prompt_tokens": result.usage.input_tokens,
        "completion_tokens": result.usage.output_tokens,
        "total_tokens": result.usage.total_tokens,
    }
