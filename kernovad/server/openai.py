"""Chat Completions, in which the model is an agent."""

import asyncio
import contextlib
import itertools
from collections import Counter
from http import HTTPStatus
from typing import Any

from aiohttp import web
from msgspec import structs

from kernova_client._text import TextStream
from kernova_client._wire import checked, encode, exception_of
from kernova_client.errors import DatabaseChanged, InvalidParams, KernovaError, NotFound
from kernova_client.protocol.base import fields_of
from kernova_client.protocol.intents import SUBMIT, Ask, AskResult
from kernova_client.protocol.requests import RequestOptions
from kernovad import attachments, clock
from kernovad.agents.catalog import AGENTS, ASSISTANT
from kernovad.agents.requests import ask_result, start_ask
from kernovad.api.caller import Caller, Origin
from kernovad.auth import Identity
from kernovad.budgets import RateLimits
from kernovad.config import Settings
from kernovad.engine import Engine, Run, RunOptions, runs
from kernovad.feed.feeds import RunFeeds
from kernovad.gateway import http
from kernovad.handlers import Peer
from kernovad.kinds.ask import ASK, COMPLETION
from kernovad.server.chat_tasks import chat_task_of, start_chat_task
from kernovad.server.openai_request import ChatRequest
from kernovad.server.resends import Resends
from kernovad.server.scratch_threads import scratch_thread
from kernovad.store import Store, Tx
from kernovad.store.replica import replicated
from kernovad.threads import threads
from kernovad.threads.entries import Entry


class OpenAiRoutes:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        feeds: RunFeeds,
        settings: Settings,
        rates: RateLimits,
    ) -> None:
        self._store = store
        self._engine = engine
        self._feeds = feeds
        self._settings = settings
        self._rates = rates
        self._resends = Resends(store.reader)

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
        fields: Any = http.decode_json(http.decode_text(body), limits.nesting, limits.values)
        chat = checked(fields, ChatRequest)
        try:
            run_id = await replicated(self._store.replica, self._start)(
                request, body, chat, chat.options(fields)
            )
        except DatabaseChanged as error:
            return http.error_response(error, HTTPStatus.FAILED_DEPENDENCY)
        with self._resends.answering(request, run_id):
            return await self._answer(request, chat, run_id)

    async def _answer(self, request: web.Request, chat: ChatRequest, run_id: str) -> web.StreamResponse:
        envelope = {"id": run_id, "created": clock.now() // 1000, "model": chat.model}
        if chat.stream:
            return await self._stream(request, chat, envelope)

        result = await self._result(await self._engine.wait(run_id))
        if result.error:
            response = http.error_response(exception_of(result.error))
            is_retried = response.status in (408, 409, 429) or response.status >= 500
            # Not every client heeds the header, and a retry would repeat what the agent's tools did.
            if is_retried and runs.may_have_had_effects(self._store.reader, run_id):
                response.set_status(HTTPStatus.FAILED_DEPENDENCY)
            response.headers["X-Should-Retry"] = "false"
            return response
        message = {"role": "assistant", "content": result.answer}
        choice = {"index": 0, "message": message, "finish_reason": result.finish_reason}
        return http.json_response(
            {**envelope, "object": "chat.completion", "choices": [choice], "usage": _usage(result)}
        )

    async def _result(self, run: Run) -> AskResult:
        if replica := self._store.replica:
            await replica.confirm(only_if_available=True)
        return ask_result(run)

    def _agents(self, identity: Identity) -> dict[str, tuple[str | None, str]]:
        """The app and name of each agent, by model id. A name that apps share is given as `app/name`."""
        defined = AGENTS.all(self._store.reader, identity.app)
        counts = Counter(agent.name for agent in defined)
        agents: dict[str, tuple[str | None, str]] = {
            agent.name if counts[agent.name] == 1 else f"{agent.app}/{agent.name}": (agent.app, agent.name)
            for agent in defined
        }
        return agents if counts[ASSISTANT] or identity.app else {**agents, ASSISTANT: (None, ASSISTANT)}

    def _agent(self, identity: Identity, id: str) -> tuple[str | None, str]:
        agent = self._agents(identity).get(id)
        if agent is None:
            raise NotFound(f"There is no agent named {id!a}. /v1/models lists them.")
        return agent

    async def _start(
        self, request: web.Request, body: bytes, chat: ChatRequest, options: dict[str, Any]
    ) -> str:
        identity, key = request[http.IDENTITY], request.headers.get("Idempotency-Key")
        # A chat page may share one token among many people, so none of them is taken for the operator.
        owner = identity.owner or chat.user or f"token:{identity.token_id}"
        is_keyed = bool(key)
        if not key:
            joined, key = self._resends.find(request, body, owner)
            if joined:
                return joined
        history, last = chat.conversation()
        if task := chat_task_of(history, last.content):
            history = []
        if history and not self._settings.thread_history:
            raise InvalidParams("This daemon has `thread_history` off, so send only one message.")
        app, agent = self._agent(identity, chat.model)
        fields = {
            "app": app,
            "agent": agent,
            "owner": owner,
            "key": http.decode_text(key.encode(errors="surrogateescape")),
            "threadId": scratch_thread(key, history) if history else None,
        }
        given = fields_of(checked(options | fields, RequestOptions), RequestOptions)
        ask = Ask(goal=last.content, attachments=last.attachments, **given)
        origin = Origin(Peer(identity, lambda _message: None), asyncio.Event())
        caller = Caller(self._store, self._engine, origin, SUBMIT, ask)

        def begin(tx: Tx, options: RunOptions) -> str:
            if is_keyed:
                self._resends.refuse_across_restore(request)
            if ask.thread_id:
                stored = [
                    structs.replace(each, attachments=attachments.store(tx, caller.owner, each.attachments))
                    for each in history
                ]
                threads.append(tx, threads.ensure(tx, caller.owner, ask.thread_id), [*map(Entry, stored)])
            run_id = (
                start_chat_task(tx, task, ask, options, submitted=bool(chat.stream))
                if task
                else start_ask(tx, ask, options, submitted=bool(chat.stream))
            )
            self._rates.admit(tx, options)
            return run_id

        return await caller.start(COMPLETION.kind if task else ASK.kind, begin)

    async def _stream(
        self, request: web.Request, chat: ChatRequest, envelope: dict[str, Any]
    ) -> web.StreamResponse:
        response = web.StreamResponse(
            headers={"Content-Type": "text/event-stream", "Cache-Control": "no-cache"}
        )

        async def send(**fields: object) -> None:
            chunk = {**envelope, "object": "chat.completion.chunk", **fields}
            await response.write(b"data: " + encode(chunk) + b"\n\n")

        async def say(delta: dict[str, str], finish_reason: str | None = None) -> None:
            await send(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

        async def keep_alive() -> None:
            """Comments keep the stream open through slow tools and approvals."""
            with contextlib.suppress(ConnectionError):
                while True:
                    await asyncio.sleep(self._settings.gateway.keep_alive_ms / 1000)
                    await response.write(b": waiting\n\n")

        run = runs.require(self._store.reader, envelope["id"])
        text = TextStream(run.id)
        with self._feeds.follow(run) as follower, contextlib.suppress(ConnectionError):
            await response.prepare(request)
            keeping_alive = asyncio.create_task(keep_alive())
            try:
                await say({"role": "assistant", "content": ""})
                async for batch in follower.batches():
                    for new in itertools.chain.from_iterable(map(text.new_text, batch)):
                        await say({"content": new})
                result = await self._result(follower.run)
                if result.error:
                    raise exception_of(result.error)
                await say({}, result.finish_reason)
                if chat.stream_options and chat.stream_options.include_usage:
                    await send(choices=[], usage=_usage(result))
                await response.write(b"data: [DONE]\n\n")
            except KernovaError as error:
                await response.write(b"data: " + encode(http.error_body(error)) + b"\n\n")
            finally:
                keeping_alive.cancel()
        return response


def _model(id: str) -> dict[str, object]:
    return {"id": id, "object": "model", "created": 0, "owned_by": "kernova"}


def _usage(result: AskResult) -> dict[str, object]:
    return {
        "prompt_tokens": result.usage.input_tokens,
        "completion_tokens": result.usage.output_tokens,
        "total_tokens": result.usage.total_tokens,
        "prompt_tokens_details": {"cached_tokens": result.usage.cached_tokens},
        "completion_tokens_details": {"reasoning_tokens": result.usage.reasoning_tokens},
    }
