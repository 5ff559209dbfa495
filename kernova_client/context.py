"""What a handler knows of the call that it is serving."""

import hashlib
import logging
from collections import Counter
from collections.abc import Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Unpack, cast

from kernova_client._wire import exception_of
from kernova_client.protocol import tools
from kernova_client.protocol.handlers import Invoke

if TYPE_CHECKING:
    from kernova_client._app.asking import Asking, CompleteOptions
    from kernova_client._app.core import AppCore

log = logging.getLogger("kernova")


class Context:
    """Given to any parameter of a handler that is annotated `Context`."""

    def __init__(self, app: "AppCore", invoke: Invoke) -> None:
        self.owner: str = invoke.owner
        self.thread_id: str | None = invoke.thread_id
        self.metadata: dict[str, Any] = invoke.metadata
        self.run_id: str = invoke.run_id
        self.call_id: str = invoke.call_id
        """The same each time that this call is made, so it can serve as an idempotency key."""
        self.attempt: int = invoke.attempt
        self._app = app
        self._key_calls_by(invoke.call_id)

    def log(self, message: str, *args: object) -> None:
        """Write to the `kernova` logger, at the level INFO, with the run's id."""
        log.info("[%s] %s", self.run_id, message % args if args else message)

    async def use_tool(self, name: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call a tool as a child of this run, under its policy. Returns its output, or raises its error."""
        result = await self._app._call(
            tools.INVOKE, tools.InvokeTool(name=name, arguments=dict(arguments or {}))
        )
        if result.error:
            raise exception_of(result.error)
        return result.output

    async def complete(self, prompt: str, **options: "Unpack[CompleteOptions]") -> Any:
        """Call this run's model, with no tools, as a child of this run. Returns its text, or its `output`."""
        return await cast("Asking", self._app)._complete(prompt, options)

    def _key_calls_by(self, scope: str) -> None:
        self._scope = scope
        self._occurrences: Counter[bytes] = Counter()

    def _key_for(self, call: bytes) -> str:
        """A key that a handler which runs again will arrive at again, for the same call."""
        digest = hashlib.sha256(self._scope.encode() + call).digest()
        self._occurrences[digest] += 1
        return f"{digest[:16].hex()}-{self._occurrences[digest]}"


_CURRENT: ContextVar[Context | None] = ContextVar("kernova handler", default=None)
