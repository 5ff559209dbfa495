"""`Context`: information about the call that a handler is serving, and ways to act within its run."""

import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, Unpack, cast

from msgspec import to_builtins

from kernova_client._runtime.activation import Activation
from kernova_client._runtime.client import Client
from kernova_client._runtime.scope import CURRENT_SCOPE, CallScope
from kernova_client._wire import build, checked, exception_of
from kernova_client.errors import InvalidParams
from kernova_client.options import AskOptions, CompleteOptions
from kernova_client.protocol import agent_events, tools
from kernova_client.protocol.base import UserType
from kernova_client.protocol.durable import Wait
from kernova_client.protocol.handlers import Invoke, RunStep

if TYPE_CHECKING:
    import typing_extensions

    T = typing_extensions.TypeVar("T", default=Any)
else:
    T = TypeVar("T")

log = logging.getLogger("kernova")


class _Requests(Protocol):
    """The part of an app that starts runs."""

    async def complete(self, prompt: str, options: CompleteOptions) -> Any: ...

    async def submit(self, goal: str, options: AskOptions) -> Any: ...


class _Steps(Protocol):
    """The part of an app that runs steps."""

    async def run(
        self, context: "Context", params: RunStep, function: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any: ...

    async def before_effect(self, scope: CallScope) -> None: ...


class _Deps(Protocol):
    """The part of an app that makes `deps`."""

    @property
    def is_set(self) -> bool: ...

    def open(self, context: "Context") -> contextlib.AbstractAsyncContextManager[Any]: ...


_NOT_MADE: Any = object()


class Context(Generic[UserType]):
    """Given to any parameter of a handler that is annotated `Context`. In `Context[T]`, `T` is the type of `deps`."""

    def __init__(
        self, invoke: Invoke, client: Client, requests: _Requests, steps: _Steps, deps: _Deps
    ) -> None:
        self.owner: str = invoke.owner
        self.thread_id: str | None = invoke.thread_id
        self.metadata: dict[str, Any] = invoke.metadata
        self.run_id: str = invoke.run_id
        self.call_id: str = invoke.call_id
        """Stays the same if this call is retried, so it can serve as an idempotency key."""
        self.attempt: int = invoke.attempt
        self._client = client
        self._requests = requests
        self._steps = steps
        self._scope = CallScope(client.connection, invoke)
        self._deps_source = deps
        self._deps: UserType = _NOT_MADE

    @property
    def deps(self) -> UserType:
        """What the app's `@app.deps` function made for this call, such as the owner's database connection."""
        if self._deps is _NOT_MADE:
            raise AttributeError(
                "This context has no `deps`. Give the app a function for them, with `@app.deps`."
            )
        return self._deps

    @contextlib.asynccontextmanager
    async def _with_deps(self) -> AsyncIterator[None]:
        if self._deps is not _NOT_MADE or not self._deps_source.is_set:
            yield
            return
        async with self._deps_source.open(self) as self._deps:
            yield

    def log(self, message: str, *args: object) -> None:
        """Write to the `kernova` logger, at the level INFO, with the run's id."""
        log.info("[%s] %s", self.run_id, message % args if args else message)

    async def progress(self, text: str) -> None:
        """Report progress. It becomes a `progress` event in the run's feed."""
        await self._client.call(
            agent_events.PROGRESS, agent_events.ReportProgress(text=text, parent=self._scope.parent)
        )

    async def step(
        self,
        name: str,
        function: Callable[..., Any],
        /,
        *args: Any,
        idempotent: bool = False,
        timeout_ms: int | None = None,
        **kwargs: Any,
    ) -> Any:
        """Call a plain or async function once, and record its result, which must be JSON.

        When this handler runs again, it gets that result back, found by `name`. If the function is interrupted,
        it is called again only if it is `idempotent` or a person approves. If it raises, this raises `HandlerFailed`.
        """
        params = build(RunStep, name=name, idempotent=idempotent, timeout_ms=timeout_ms)
        return await self._steps.run(self, params, function, *args, **kwargs)

    async def sleep(self, name: str, ms: int | float | timedelta) -> None:
        """Wait for a time that is counted once, however often this code is replayed.

        A long wait leaves memory: the code is cancelled here, and replayed when the time has come.
        """
        await self._wait("sleep", name, None, ms)

    async def receive(self, name: str, *, timeout_ms: int | float | timedelta | None = None) -> Any:
        """Wait for the run's next signal of this name, which may have been sent already. None means a timeout."""
        return await self._wait("receive", name, name, timeout_ms)

    async def _wait(
        self, kind: str, name: str, signal: str | None, ms: int | float | timedelta | None
    ) -> Any:
        if self._scope.activation is None or CURRENT_SCOPE.get() is not self._scope:
            raise InvalidParams(
                f"`ctx.{kind}` works only in a workflow's function, or in an agent's own code, and outside any step."
            )
        if not isinstance(name, str) or (ms is None and signal is None):
            raise InvalidParams(f"`ctx.{kind}` takes a name first, and then the time in milliseconds.")
        ms = ms / timedelta(milliseconds=1) if isinstance(ms, timedelta) else ms
        # A time that was worked out from a deadline may have passed already.
        ms = max(ms, 0) if isinstance(ms, int | float) else ms
        return await self._scope.activation.wait(
            kind,
            name,
            lambda key: checked(to_builtins(build(Wait, key=key, signal=signal, timeout_ms=ms)), Wait),
        )

    async def _run_durably(self, code: Callable[[], Awaitable[Any]], *, is_workflow: bool) -> Any:
        activation = Activation(self._client.connection, self._scope.parent, is_workflow=is_workflow)
        self._scope.activation = activation
        return await activation.run(code, is_replay=self.attempt > 1)

    async def use_tool(
        self, name: str, arguments: Mapping[str, Any] | None = None, *, key: str | None = None
    ) -> Any:
        """Call a tool as a child of this run, under its policy. Returns its output, or raises its error.

        When this handler runs again, it gets the recorded output, found by the arguments, or by `key` if one is given.
        """
        await self._steps.before_effect(self._scope)
        params = tools.InvokeTool(name=name, arguments=dict(arguments or {}))
        result = await self._client.call(tools.INVOKE, params, None if key is None else (name, key))
        if result.error:
            raise exception_of(result.error)
        return result.output

    async def complete(self, prompt: str, **options: Unpack[CompleteOptions[T]]) -> T:
        """Call this run's model, with no tools, as a child of this run. Returns its text, or its `output`."""
        return cast(T, await self._requests.complete(prompt, options))
