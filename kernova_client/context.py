"""`Context`: information about the call that a handler is serving, and ways to act within its run."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, Protocol, Unpack

from kernova_client._runtime.client import Client
from kernova_client._runtime.scope import CallScope
from kernova_client._wire import build, exception_of
from kernova_client.options import AskOptions, CompleteOptions
from kernova_client.protocol import agent_events, tools
from kernova_client.protocol.handlers import Invoke, RunStep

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


class Context:
    """Given to any parameter of a handler that is annotated `Context`."""

    def __init__(self, invoke: Invoke, client: Client, requests: _Requests, steps: _Steps) -> None:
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

    async def complete(self, prompt: str, **options: Unpack[CompleteOptions]) -> Any:
        """Call this run's model, with no tools, as a child of this run. Returns its text, or its `output`."""
        return await self._requests.complete(prompt, options)
