"""For testing an application: an app on a private daemon, with a mock for every model and a clock that can be moved.

For the pytest fixtures, put `pytest_plugins = ["kernova_client.testing"]` in `conftest.py`.
"""

import contextlib
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from datetime import timedelta
from typing import Any, Self, TypeVar, Unpack, cast

import msgspec

from kernova_client import sync
from kernova_client._functions import Function, call_function, context_keyword
from kernova_client._json import to_json
from kernova_client._runtime.client import CallName, Client
from kernova_client._runtime.connection import Connection
from kernova_client._runtime.requests import Messages
from kernova_client._runtime.scope import CURRENT_SCOPE
from kernova_client._runtime.startup import Opening
from kernova_client._tool_results import tool_result_json
from kernova_client.app import Kernova
from kernova_client.context import Context
from kernova_client.definitions import ToolDefinition, tool
from kernova_client.errors import HandlerFailed, NotFound
from kernova_client.mock import MockModel, Replies, mock_model
from kernova_client.options import AskOptions, CompleteOptions, KernovaConfig
from kernova_client.protocol import daemon
from kernova_client.protocol.base import DEFAULT, Method, Params, UserType, new_id
from kernova_client.runs import RunResult

__all__ = ["BlockingTestApp", "TestApp", "TestContext"]

A = TypeVar("A", bound=Params)
R = TypeVar("R")


class _AssertingClient(Client):
    """An `assert` that fails in a handler is only an error for the model, so it is raised in the test too."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.failures: list[BaseException] = []

    def raise_failure(self) -> None:
        if self.failures and CURRENT_SCOPE.get() is None:
            raise self.failures.pop(0)

    async def call(self, method: Method[..., A, R], params: A, name: CallName | None = None) -> R:
        with self.checked():
            return await super().call(method, params, name)

    async def call_or_cancel(self, method: Method[..., A, R], params: A) -> R:
        with self.checked():
            return await super().call_or_cancel(method, params)

    @contextlib.contextmanager
    def checked(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.raise_failure()


class TestApp(Kernova):
    """An app whose daemon is its own, has no rate limits, and sends every model call to `model`."""

    __test__ = False
    _client_type = _AssertingClient
    _client: _AssertingClient

    model: MockModel
    """It answers for every agent, whatever model that names. Give it replies with `script`."""

    @classmethod
    def create(cls, *, model: MockModel | None = None, **config: Unpack[KernovaConfig]) -> Opening[Self]:
        """`config` is as for `Kernova.create`."""
        return Opening(cls._open_for_test(model or mock_model(), config))

    @classmethod
    async def _open_for_test(cls, model: MockModel, config: KernovaConfig) -> Self:
        models = {"detect_ollama": False, **config.get("models", {}), "default": model, "force_default": True}
        rate_limits = {"requests_per_minute": 0, **config.get("rate_limits", {})}
        app = await cls._open(
            {"name": "test", **config, "ephemeral": True, "models": models, "rate_limits": rate_limits}
        )
        app.model = model
        app._handlers.on_error.append(app._handler_failed)
        return app

    def script(
        self, response: Replies | None = None, handlers: Mapping[Any, Replies] | None = None
    ) -> MockModel:
        """Replace the model's replies. The arguments are those of `mock_model`."""
        self.model.script(response, handlers)
        return self.model

    async def advance(self, time: int | timedelta = 0) -> None:
        """Move the daemon's clock on, by milliseconds or a `timedelta`, and wait for the work that falls due.

        It stops at each sleep, timeout and retry on the way, so one that follows another is reached too.
        """
        ms = time // timedelta(milliseconds=1) if isinstance(time, timedelta) else time
        await self._client.call(daemon.ADVANCE_CLOCK, daemon.AdvanceClock(ms=ms))

    async def run(self, messages: Messages, **options: Unpack[AskOptions[UserType]]) -> RunResult[UserType]:
        with self._client.checked():
            return await super().run(messages, **options)

    async def close(self, *, drain_ms: int = 0) -> None:
        with self._client.checked():
            await super().close(drain_ms=drain_ms)

    def _handler_failed(self, error: BaseException) -> None:
        # `pytest.fail` and its like raise something that is not an `Exception`.
        if isinstance(error, AssertionError) or not isinstance(error, Exception):
            self._client.failures.append(error)


class BlockingTestApp(sync.Kernova):
    """A `TestApp` whose methods are not awaited."""

    @classmethod
    def create(cls, *, model: MockModel | None = None, **config: Unpack[KernovaConfig]) -> Self:
        return cls._open(lambda: TestApp.create(model=model, **config))


class TestContext(Context[UserType]):
    """A `Context` for calling one handler directly, with no daemon. Nothing is recorded, and no sleep takes time.

    `tools` has a function for each tool that it may use, `signals` the data of each signal in the order sent, and
    `completions` what `complete` returns, in order.
    """

    __test__ = False

    def __init__(
        self,
        *,
        owner: str = DEFAULT,
        deps: UserType = cast(Any, None),  # noqa: B008
        thread_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        tools: Mapping[str, Function] | None = None,
        signals: Mapping[str, list[Any]] | None = None,
        completions: list[Any] | None = None,
    ) -> None:
        self.owner, self.thread_id, self.metadata = owner, thread_id, dict(metadata or {})
        self.run_id, self.attempt = new_id("run"), 1
        self.call_id = f"{self.run_id}#call"
        self.reported: list[str] = []
        """What was passed to `progress`."""
        self.slept: list[str] = []
        """The name of each sleep."""
        self._deps = deps
        self._tools = dict(tools or {})
        self._signals = {name: list(data) for name, data in (signals or {}).items()}
        self._completions = list(completions or ())

    async def progress(self, text: str) -> None:
        self.reported.append(text)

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
        try:
            result = await call_function(
                function, *args, **kwargs | context_keyword(function, args, kwargs, self)
            )
            return msgspec.json.decode(msgspec.json.encode(to_json(result)))
        except AssertionError:
            raise
        except Exception as error:
            raise HandlerFailed(f"{type(error).__name__}: {error}") from error

    async def use_tool(
        self, name: str, arguments: Mapping[str, Any] | None = None, *, key: str | None = None
    ) -> Any:
        if name not in self._tools:
            raise NotFound(f"This context has no tool named `{name}`. Give it one, in `tools`.")
        given = self._tools[name]
        definition = given if isinstance(given, ToolDefinition) else tool(name)(given)
        return tool_result_json(await definition._handler(to_json(dict(arguments or {})), self))

    async def complete(self, prompt: str, **options: Unpack[CompleteOptions[R]]) -> R:
        if not self._completions:
            raise NotFound(
                f"This context has no completion left for {prompt[:80]!r}. Add one to `completions`."
            )
        return cast(R, self._completions.pop(0))

    async def _wait(
        self, kind: str, name: str, signal: str | None, ms: int | float | timedelta | None
    ) -> Any:
        if signal is None:
            self.slept.append(name)
        elif self._signals.get(signal):
            return self._signals[signal].pop(0)
        elif ms is None:
            raise NotFound(f"This would wait for ever for the signal `{signal}`. Add one to `signals`.")
        return None


if "pytest" in sys.modules:
    import pytest

    try:
        from pytest_asyncio import fixture as async_fixture
    except ImportError:
        # AnyIO's plugin takes plain fixtures.
        async_fixture = cast(Any, pytest.fixture)

    @pytest.fixture
    def kernova_config() -> KernovaConfig:
        """Override this to give the other fixtures' app a name or settings."""
        return {}

    @async_fixture
    async def kernova(kernova_config: KernovaConfig) -> AsyncIterator[TestApp]:
        """A `TestApp`, on a daemon that no other test shares."""
        async with TestApp.create(**kernova_config) as app:
            yield app

    @pytest.fixture
    def kernova_sync(kernova_config: KernovaConfig) -> Iterator[BlockingTestApp]:
        """The same, for a test that is a plain `def`."""
        with BlockingTestApp.create(**kernova_config) as app:
            yield app
