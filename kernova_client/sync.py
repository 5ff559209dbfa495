"""The blocking client, for scripts, Django and notebooks: `from kernova_client.sync import Kernova`.

It is the asynchronous client, on an event loop in a thread of its own. Any thread may call it, and it serves its
handlers in the background.
"""

import asyncio
import atexit
import contextlib
import functools
import inspect
import os
import signal
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, Unpack, cast

from kernova_client import app, runs, thread
from kernova_client._output import OutputOf
from kernova_client._runtime.proxy import Proxy
from kernova_client._runtime.subscriptions import Subscription
from kernova_client.automation import DaemonConfig
from kernova_client.errors import DaemonUnavailable
from kernova_client.kernel import Kernel
from kernova_client.options import AskOptions, KernovaConfig, StartOptions, TurnOptions
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.base import UserType
from kernova_client.protocol.intents import AskResult
from kernova_client.protocol.messages import Message
from kernova_client.protocol.threads import ThreadMessage

__all__ = ["Kernova", "RunHandle", "ThreadHandle"]

P = ParamSpec("P")
R = TypeVar("R")

_END = object()


class _LoopThread:
    def __init__(self) -> None:
        self._pid = os.getpid()
        self._started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._main()), name="kernova", daemon=True)
        self._thread.start()
        self._loop, self._stopping = self._started.result()

    @property
    def is_alive(self) -> bool:
        return self._pid == os.getpid() and self._thread.is_alive() and not self._stopping.is_set()

    @property
    def is_current(self) -> bool:
        return threading.current_thread() is self._thread

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call a function on the loop, and wait for its result if it gives a coroutine. Ctrl-C cancels that."""

        async def on_loop() -> Any:
            result = function(*args, **kwargs)
            return await result if isinstance(result, Coroutine) else result

        if self._pid != os.getpid():
            raise RuntimeError(
                "This app was opened before the process forked. Open one in each worker instead."
            )
        if self.is_current:
            raise RuntimeError(
                "A blocking call would stall an `async def` handler. Make the handler a plain `def`."
            )
        if not self.is_alive:
            raise DaemonUnavailable("This app is closed.")
        future = asyncio.run_coroutine_threadsafe(on_loop(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    async def _main(self) -> None:
        stopping = asyncio.Event()
        self._started.set_result((asyncio.get_running_loop(), stopping))
        await stopping.wait()


class _Blocking:
    """Stands for an object of the asynchronous client. Each of its methods is called on the loop, and waited for."""

    def __init__(self, target: Any, loop: _LoopThread) -> None:
        self._target = target
        self._loop = loop

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._target, name)
        return self._method(value) if inspect.isroutine(value) else self._wrap(value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *dir(self._target)})

    def __repr__(self) -> str:
        return f"<blocking {self._target!r}>"

    def _method(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def blocking(*args: Any, **kwargs: Any) -> Any:
            result = self._loop.call(method, *args, **kwargs)
            # A decorator that the method made defines something when it is applied, so it must run on the loop too.
            is_decorator = inspect.isfunction(result) or isinstance(result, functools.partial)
            return self._method(result) if is_decorator and result not in args else self._wrap(result)

        return blocking

    def _wrap(self, value: Any) -> Any:
        if value is self._target:
            return self
        if isinstance(value, runs.RunHandle):
            return RunHandle(value, self._loop)
        if isinstance(value, thread.ThreadHandle):
            return ThreadHandle(value, self._loop)
        if isinstance(value, Subscription):
            self._loop.call(_awaited, value)
        if isinstance(value, Kernel | Proxy | Subscription | runs.InterruptedResult):
            return _Blocking(value, self._loop)
        return self._iterate(value) if isinstance(value, AsyncIterator) else value

    def _iterate(self, items: AsyncIterator[Any]) -> Iterator[Any]:
        try:
            while (item := self._loop.call(_next, items)) is not _END:
                yield item
        finally:
            if isinstance(items, AsyncGenerator) and self._loop.is_alive and not self._loop.is_current:
                self._loop.call(_close, items)


def _waits(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]) -> Callable[Concatenate[Any, P], R]:
    """An asynchronous method as a blocking one, with its signature. Those not so declared work too, untyped."""

    @functools.wraps(method)
    def blocking(self: _Blocking, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return cast(R, self._method(getattr(self._target, method.__name__))(*args, **kwargs))

    return blocking


class RunHandle(_Blocking, Generic[UserType]):
    run_id: str
    signal = _waits(runs.RunHandle.signal)
    cancel = _waits(runs.RunHandle.cancel)

    def result(self) -> AskResult[UserType]:
        return cast(AskResult[UserType], self._loop.call(self._target.result))

    def events(self, *, after: int | None = None) -> Iterator[AgentEvent]:
        return self._iterate(self._target.events(after=after))


class ThreadHandle(_Blocking):
    send = _waits(thread.ThreadHandle.send)
    add_message = _waits(thread.ThreadHandle.add_message)
    get_context = _waits(thread.ThreadHandle.get_context)

    def ask(self, goal: str, **options: Unpack[TurnOptions[UserType]]) -> AskResult[UserType]:
        return cast(AskResult[UserType], self._loop.call(self._target.ask, goal, **options))

    def messages(self) -> list[Message]:
        """The whole history, oldest first."""
        return cast(list[Message], self._loop.call(_awaited, self._target.messages()))

    def follow(self, *, after: int | None = None) -> Iterator[ThreadMessage]:
        """Yield the thread's messages, and wait for more, as `async for` over `messages()` does."""
        return self._iterate(self._target.messages(after=after))


class Kernova(_Blocking):
    """One app's connection to a daemon, with the methods of `kernova_client.Kernova`. None of them is awaited."""

    ready = _waits(app.Kernova.ready)
    plan = _waits(app.Kernova.plan)
    run_workflow = _waits(app.Kernova.run_workflow)
    remember = _waits(app.Kernova.remember)
    recall = _waits(app.Kernova.recall)
    enqueue = _waits(app.Kernova.enqueue)
    reply = _waits(app.Kernova.reply)
    send = _waits(app.Kernova.send)

    def __init__(self, target: object = None, loop: _LoopThread | None = None, /, **settings: object) -> None:
        if loop is None or settings:
            raise TypeError("An app is not made directly. Write `app = Kernova.create()`.")
        super().__init__(target, loop)
        atexit.register(self._close_at_exit)

    @classmethod
    def create(cls, **config: Unpack[KernovaConfig]) -> Self:
        """Connect to a daemon, starting one if its data folder has none. It is closed by `with`, or at exit."""
        return cls._open(lambda: app.Kernova.create(**config))

    @classmethod
    def _open(cls, create: Callable[[], Coroutine[Any, Any, app.Kernova]]) -> Self:
        loop = _LoopThread()
        try:
            return cls(loop.call(create), loop)
        except BaseException:
            loop.stop()
            raise

    def ask(self, goal: str, **options: Unpack[AskOptions[UserType]]) -> AskResult[UserType]:
        return cast(AskResult[UserType], self._loop.call(self._target.ask, goal, **options))

    def submit(self, goal: str, **options: Unpack[AskOptions[UserType]]) -> RunHandle[UserType]:
        return RunHandle(self._loop.call(self._target.submit, goal, **options), self._loop)

    def stream(self, goal: str, **options: Unpack[AskOptions]) -> Iterator[str]:
        return self._iterate(self._target.stream(goal, **options))

    def start_workflow(self, id: str, input: object = None, **options: Unpack[StartOptions]) -> RunHandle:
        return RunHandle(self._loop.call(self._target.start_workflow, id, input, **options), self._loop)

    def get_run(
        self, run_id: str, *, output: OutputOf[UserType] = None, owner: str | None = None
    ) -> RunHandle[UserType]:
        return RunHandle(self._target.get_run(run_id, output=output, owner=owner), self._loop)

    def thread(self, thread_id: str, owner: str | None = None) -> ThreadHandle:
        return ThreadHandle(self._target.thread(thread_id, owner), self._loop)

    def wait(self, awaitable: Awaitable[R]) -> R:
        """From a plain `def` handler, wait for a method of its `Context`, as in `app.wait(ctx.use_tool(...))`."""
        return cast(R, self._loop.call(_awaited, awaitable))

    def serve(self, **options: Unpack[DaemonConfig]) -> None:
        """Serve until SIGINT, SIGTERM or `close()`, then let running handlers finish, and close."""
        loop = self._loop.call(asyncio.get_running_loop)
        is_main = threading.current_thread() is threading.main_thread()

        def stop(*_signal: object) -> None:
            loop.call_soon_threadsafe(self._target._stopped.set)

        before = {
            number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM) if is_main
        }
        try:
            with contextlib.suppress(CancelledError):
                self._loop.call(self._target.serve, **options)
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
        self.close()

    def close(self, *, drain_ms: int = 5000) -> None:
        """Let running handlers finish, for up to `drain_ms`, and disconnect. Runs carry on in the daemon."""
        atexit.unregister(self._close_at_exit)
        if self._loop.is_alive:
            try:
                with contextlib.suppress(CancelledError):
                    self._loop.call(self._target.close, drain_ms=drain_ms)
            finally:
                self._loop.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _close_at_exit(self) -> None:
        # By now Python starts no threads, and one is wanted to wait for an ephemeral daemon, which ends anyway.
        with contextlib.suppress(RuntimeError):
            self.close()


async def _awaited(awaitable: Awaitable[R]) -> R:
    return await awaitable


async def _next(items: AsyncIterator[Any]) -> Any:
    return await anext(items, _END)


async def _close(items: AsyncGenerator[Any, None]) -> None:
    # After Ctrl-C it is still being cancelled, which closes it.
    with contextlib.suppress(RuntimeError):
        await items.aclose()
