"""`ctx.deps`: what an app's `deps` function makes for each call of a handler."""

import contextlib
import inspect
from collections.abc import AsyncIterator
from typing import Any

from kernova_client._functions import Function, call_function
from kernova_client.context import Context
from kernova_client.errors import InvalidParams


class Deps:
    def __init__(self) -> None:
        self._function: Function | None = None

    def set(self, function: Function) -> None:
        if not callable(function) or len(inspect.signature(function).parameters) > 1:
            raise InvalidParams(f"`deps` must be a function of the `Context`, and {function!r} is not.")
        self._function = function

    @property
    def is_set(self) -> bool:
        return self._function is not None

    @contextlib.asynccontextmanager
    async def open(self, context: Context) -> AsyncIterator[Any]:
        """A generator yields the value, and is resumed when the handler ends, with its exception if it raised."""
        function = self._function
        assert function
        args = (context,) if inspect.signature(function).parameters else ()
        # A function that is already a context manager wraps a generator.
        is_wrapped = not (inspect.isasyncgenfunction(function) or inspect.isgeneratorfunction(function))
        inner = inspect.unwrap(function)
        async with contextlib.AsyncExitStack() as stack:
            if inspect.isasyncgenfunction(inner):
                opener = function if is_wrapped else contextlib.asynccontextmanager(function)
                yield await stack.enter_async_context(opener(*args))
            elif inspect.isgeneratorfunction(inner):
                manager = (function if is_wrapped else contextlib.contextmanager(function))(*args)
                value = await call_function(manager.__enter__)
                stack.push_async_exit(lambda *error: call_function(manager.__exit__, *error))
                yield value
            else:
                yield await call_function(function, *args)
