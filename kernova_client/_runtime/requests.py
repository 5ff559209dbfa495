"""Requests to agents. Every entry point builds its call from the same options, in `_prepare`."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from msgspec import structs

from kernova_client._attachments import read_attachments
from kernova_client._functions import call_function
from kernova_client._json import camel_keys, to_json
from kernova_client._output import Output, as_type, schema_of
from kernova_client._runtime.approvals import Approvals
from kernova_client._runtime.client import Client
from kernova_client._runtime.feeds import Feeds
from kernova_client._runtime.handlers import Handlers
from kernova_client._runtime.middleware import MiddlewareHandler
from kernova_client._runtime.outputs import Outputs
from kernova_client._runtime.providers import Providers
from kernova_client._text import TextStream
from kernova_client._wire import build, checked, exception_of, failure_of
from kernova_client.errors import InvalidParams, KernovaError, RunCancelled, StreamRestarted
from kernova_client.options import AskOptions, CompleteOptions
from kernova_client.protocol import agent_events, agent_runs, intents, threads
from kernova_client.protocol.agent_events import AgentEvent, TextEvent
from kernova_client.protocol.agent_runs import RunAgent, RunMessage
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Method
from kernova_client.protocol.intents import AskResult, InvalidOutput
from kernova_client.protocol.requests import Request
from kernova_client.protocol.runs import GetRun
from kernova_client.runs import CompleteResult, InterruptedResult, RunHandle, RunResult

A = TypeVar("A", bound=Request)
R = TypeVar("R")

Messages = str | Sequence[Mapping[str, Any] | RunMessage]

log = logging.getLogger("kernova")


def option_fields(options: Mapping[str, Any], providers: Providers) -> dict[str, Any]:
    """Convert options to their wire form. Only those that may hold Python objects need it."""
    converters: dict[str, Callable[[Any], Any]] = {
        "model": providers.reference,
        "output": schema_of,
        "metadata": to_json,
        "model_settings": lambda given: camel_keys(given) if isinstance(given, Mapping) else given,
        "attachments": read_attachments,
    }
    return {name: converters[name](value) if name in converters else value for name, value in options.items()}


class _Prepared(Generic[A]):
    """A request that is ready to send, with the parts of it that stay in this process until the run ends."""

    def __init__(
        self,
        params: A,
        options: AskOptions,
        middleware: MiddlewareHandler | None,
        client: Client,
        handlers: Handlers,
    ) -> None:
        self.params = params
        self.run_id = str(params.run_id)
        self.output = options.get("output")
        self._on_event = options.get("on_event")
        self._client = client
        self._cleanup = contextlib.ExitStack()
        if middleware:
            name = Named(agent_runs.MIDDLEWARE, self.run_id)
            handlers.by_name[name] = middleware
            self._cleanup.callback(self._release, middleware, handlers)
        if signal := options.get("signal"):
            self._cleanup.callback(client.spawn(self._cancel_on(signal)).cancel)
        self.needs_this_process = bool(middleware or signal or self._on_event)

    async def deliver(self, event: AgentEvent) -> None:
        if self._on_event is None or isinstance(event, TextEvent):
            return
        try:
            await call_function(self._on_event, event)
        except Exception:
            log.exception("on_event failed on event %d, of type %s", event.seq, event.type)

    def close(self) -> None:
        self._cleanup.close()

    def _release(self, middleware: MiddlewareHandler, handlers: Handlers) -> None:
        """The run's tasks and processes may outlive it, and are bound by its middleware too."""
        name = Named(agent_runs.MIDDLEWARE, self.run_id)

        async def hold() -> None:
            try:
                with contextlib.suppress(KernovaError):
                    await self._client.connection.send(agent_runs.HOLD_MIDDLEWARE, GetRun(self.run_id))
            finally:
                # A repeat of the request's key may have put its own in this one's place.
                if handlers.by_name.get(name) is middleware:
                    del handlers.by_name[name]
                middleware.close()

        if not self._client.is_closing:
            self._client.spawn(hold())

    async def _cancel_on(self, signal: asyncio.Event) -> None:
        await signal.wait()
        self._client.cancel_run(self.run_id, keep_queued=False)


class Requests:
    def __init__(
        self,
        client: Client,
        handlers: Handlers,
        providers: Providers,
        approvals: Approvals,
        outputs: Outputs,
    ) -> None:
        self.feeds = Feeds(client)
        self._client = client
        self._handlers = handlers
        self._providers = providers
        self._approvals = approvals
        self._outputs = outputs

    async def ask(self, goal: str, options: AskOptions) -> AskResult:
        if options.get("on_event"):
            return await self._ask_with_events(goal, options)
        with self._until_it_ends(await self._prepare(intents.ASK, options, goal=goal)) as request:
            return self._with_type(
                await self._client.call_or_cancel(intents.ASK, request.params), request.output
            )

    async def submit(self, goal: str, options: AskOptions) -> RunHandle:
        request = await self._prepare(intents.SUBMIT, options, goal=goal)
        started = await self._start_detached(intents.SUBMIT, request)
        return self.handle(started.run_id, request.output, options.get("owner"))

    async def send(self, content: str, options: AskOptions) -> threads.Accepted:
        return await self._start_detached(
            threads.SEND, await self._prepare(threads.SEND, options, content=content)
        )

    async def stream(self, goal: str, options: AskOptions) -> AsyncGenerator[str, None]:
        request = await self._prepare(intents.STREAM, options, goal=goal)
        text = TextStream(request.run_id)
        try:
            with self.feeds.follow(intents.STREAM, request.params) as follower:
                try:
                    async for event in follower:
                        if not isinstance(event, TextEvent):
                            await request.deliver(event)
                        for piece in text.new_text(event):
                            yield piece
                except StreamRestarted:
                    follower.cancels_run = False
                    raise
                error = (await follower.reply).error
                self._outputs.run_ended(request.run_id)
                if error:
                    raise exception_of(error)
        finally:
            # The run may outlive this loop, and would then still need its middleware.
            self._serve_until_it_ends(request, after=request.params.after)

    async def run(self, messages: Messages, options: AskOptions) -> RunResult:
        return await self._follow_run(
            await self._prepare(agent_runs.RUN, options, messages=_conversation(messages))
        )

    async def complete(self, prompt: str, options: CompleteOptions) -> Any:
        fields = option_fields(options, self._providers)
        key = fields.pop("key", None)
        params = build(agent_runs.Complete, prompt=prompt, **fields)
        await self._client.ready()
        run_id = str(
            self._client.with_key(agent_runs.COMPLETE, params, None if key is None else (key,)).run_id
        )
        self._outputs.run_started(run_id, options.get("output"))
        try:
            result = await self._client.connection.send(agent_runs.COMPLETE, params)
        finally:
            self._outputs.run_ended(run_id)
        if result.error:
            raise exception_of(result.error)
        return as_type(result.output, options.get("output"))

    def handle(self, run_id: str, output: Output, owner: str | None) -> RunHandle:
        return RunHandle(
            run_id, owner, self._client, self.feeds, functools.partial(self._with_type, output=output)
        )

    async def _prepare(
        self, method: Method[..., A, Any], options: AskOptions, **content: Any
    ) -> _Prepared[A]:
        given = {
            name: value for name, value in options.items() if name not in ("on_event", "signal", "middleware")
        }
        middleware = MiddlewareHandler(layers) if (layers := options.get("middleware")) else None
        if unknown := given.keys() & {"follow_id", "after", *content}:
            raise InvalidParams(
                f"Invalid params: Unexpected keyword argument {min(unknown)!r}.", field=min(unknown)
            )
        params = build(
            method.params, middleware=bool(middleware), **content, **option_fields(given, self._providers)
        )
        params.trace |= bool(options.get("on_event")) and not isinstance(params, RunAgent)

        await self._client.ready()
        if (signal := options.get("signal")) and signal.is_set():
            raise RunCancelled("The signal was already set, so no run was started.")
        request = _Prepared(
            self._client.with_key(method, params), options, middleware, self._client, self._handlers
        )
        self._outputs.run_started(request.run_id, request.output)
        return request

    @contextlib.contextmanager
    def _until_it_ends(self, request: _Prepared[A]) -> Iterator[_Prepared[A]]:
        try:
            yield request
        finally:
            self._forget(request)

    def _forget(self, request: _Prepared[Any]) -> None:
        self._outputs.run_ended(request.run_id)
        request.close()

    async def _ask_with_events(self, goal: str, options: AskOptions) -> AskResult:
        with self._until_it_ends(await self._prepare(intents.STREAM, options, goal=goal)) as request:
            with self.feeds.follow(intents.STREAM, request.params) as follower:
                async for event in follower:
                    await request.deliver(event)
                result = await follower.reply
            return self._with_type(result, request.output)

    async def _start_detached(self, method: Method[..., A, R], request: _Prepared[A]) -> R:
        try:
            result = await self._client.connection.send(method, request.params)
        except BaseException:
            self._forget(request)
            raise
        self._serve_until_it_ends(request, after=0)
        return result

    def _serve_until_it_ends(self, request: _Prepared[Any], after: int) -> None:
        """Keep serving a run's middleware, `on_event` and `signal` after the call that started it has returned."""

        async def follow() -> None:
            params = agent_events.Follow(request.run_id, after=after)
            with (
                contextlib.closing(request),
                contextlib.suppress(KernovaError),
                self.feeds.follow(agent_events.FOLLOW, params) as follower,
            ):
                async for event in follower:
                    await request.deliver(event)

        if request.needs_this_process and not self._client.is_closing:
            self._client.spawn(follow())

    async def _follow_run(self, request: _Prepared[RunAgent]) -> RunResult:
        try:
            outcome = await self._next_outcome(request)
            while outcome.approvals and await self._approvals.handler_decides(outcome.approvals):
                outcome = await self._next_outcome(request)
        except BaseException as error:
            if isinstance(error, asyncio.CancelledError):
                self._client.cancel_run(request.run_id)
            self._forget(request)
            raise

        if outcome.status == "interrupted":
            return InterruptedResult(
                run_id=request.run_id,
                approval=outcome.approvals[0],
                usage=outcome.usage,
                _client=self._client,
                _follow=lambda: self._follow_run(request),
            )
        self._forget(request)
        output = self._typed(outcome.output, request.output, outcome.agent)
        return CompleteResult(
            run_id=request.run_id,
            output=output,
            answer=outcome.answer,
            finish_reason=outcome.finish_reason,
            usage=outcome.usage,
        )

    async def _next_outcome(self, request: _Prepared[RunAgent]) -> agent_runs.RunOutcome:
        with self.feeds.follow(agent_runs.RUN, request.params) as follower:
            async for event in follower:
                await request.deliver(event)
            return await follower.reply

    def _typed(self, value: Any, output: Output, agent: str) -> Any:
        """Convert the output to the type that the call asked for, or else to the agent's output type."""
        return as_type(value, self._outputs.of_agent.get(agent) if output is None else output)

    def _with_type(self, result: AskResult, output: Output) -> AskResult:
        self._outputs.run_ended(result.run_id)
        try:
            if result.success:
                result.output = self._typed(result.output, output, result.intent.agent)
        except InvalidOutput as error:
            return structs.replace(
                result, success=False, answer=error.message, output=None, error=failure_of(error)
            )
        return result


def _conversation(messages: Messages) -> list[RunMessage]:
    if isinstance(messages, str):
        return [RunMessage("user", messages)]
    listed = [camel_keys(each if isinstance(each, Mapping) else structs.asdict(each)) for each in messages]
    files = [read_attachments(each.pop("attachments", None)) for each in listed]
    conversation = checked({"messages": to_json(listed)}, RunAgent).messages
    return [
        structs.replace(each, attachments=attached)
        for each, attached in zip(conversation, files, strict=True)
    ]
