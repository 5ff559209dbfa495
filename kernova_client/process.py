"""`Process`: what a tool returns to carry on in the background."""

import asyncio
import inspect
from typing import Any, ClassVar, Protocol, Self

from kernova_client.errors import Conflict
from kernova_client.protocol.processes import Window


class _Activation(Protocol):
    async def save(self) -> None: ...

    def exit(self, result: Any) -> None: ...


class Process:
    """Background work that outlives the tool call that returned it. It has a state, a description and tools.

    Only `state` survives a suspension or the loss of this client. Methods marked `@tool` are offered to the agent.
    """

    state: Any
    """Any JSON value; by default, the constructor's keywords."""
    id: str
    """Set once it has started."""

    _activation: _Activation | None = None
    _classes: ClassVar[dict[str, type["Process"]]] = {}

    def __init_subclass__(cls) -> None:
        for name in ("describe", "window"):
            if inspect.iscoroutinefunction(getattr(cls, name)):
                raise TypeError(f"{cls.__name__}.{name} must be a plain `def`.")
        Process._classes[f"{cls.__module__}:{cls.__qualname__}"] = cls

    def __new__(cls, *_args: Any, **_kwargs: Any) -> Self:
        process = super().__new__(cls)
        process.state = {}
        return process

    def __init__(self, **state: Any) -> None:
        self.state = state

    @classmethod
    def restore(cls, state: Any) -> Self:
        """Rebuild the process from its last snapshot. `__init__` is not called."""
        process = cls.__new__(cls)
        process.state = state
        return process

    async def call(self, *args: Any, **kwargs: Any) -> Any:
        """Do the work, and return the result. By default, wait for `exit`.

        It may take the tool's arguments, as a dictionary, and a `Context`. After a restore, it is called again.
        """
        await asyncio.Event().wait()

    def describe(self) -> str:
        """The description that the model sees, updated at each snapshot. By default, the class's docstring."""
        return inspect.cleandoc(type(self).__doc__ or type(self).__name__)

    def window(self) -> Window | None:
        """What the browser app shows beside the chat, updated at each snapshot. By default, nothing."""
        return None

    async def save(self) -> None:
        """Store a snapshot, and return when it is on disk."""
        await self._require_started().save()

    def exit(self, result: Any = None) -> None:
        """End the process with a result. `call` is cancelled, unless it returns first."""
        self._require_started().exit(result)

    def _require_started(self) -> _Activation:
        if self._activation is None:
            raise Conflict(f"This {type(self).__name__} has not started. Return it from a tool first.")
        return self._activation
