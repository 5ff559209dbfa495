"""Calling users' functions, whether plain or async, and reading their signatures."""

import asyncio
import contextvars
import functools
import inspect
import typing
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from kernova_client.context import Context
from kernova_client.errors import InvalidParams

Function = Callable[..., Any]
Handler = Callable[[Any, Context], Awaitable[Any]]

# asyncio's default pool is small. Calls beyond its size would queue, and use up their timeouts while waiting.
_threads = ThreadPoolExecutor(256, "kernova-handler")


async def call_function(function: Function, /, *args: Any, **kwargs: Any) -> Any:
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    bound = functools.partial(contextvars.copy_context().run, _in_thread, function, args, kwargs)
    future = asyncio.get_running_loop().run_in_executor(_threads, bound)
    # A thread cannot be stopped, so cancellation is ignored and its result is still reported.
    while not future.done():
        try:
            await asyncio.wait([future])
        except asyncio.CancelledError:
            typing.cast(asyncio.Task[Any], asyncio.current_task()).uncancel()
    result = future.result()
    return await result if inspect.isawaitable(result) else result


def _in_thread(function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    try:
        return function(*args, **kwargs)
    except StopIteration as error:
        # A future cannot hold `StopIteration`, and would never complete.
        raise RuntimeError("The function raised StopIteration: `next` found nothing.") from error


def context_parameter(function: Function) -> str | None:
    """The name of the parameter that is annotated `Context`."""
    for parameter in inspect.signature(function).parameters.values():
        annotation = parameter.annotation
        if isinstance(annotation, str) and annotation.split("|")[0].strip().rpartition(".")[2] == "Context":
            return parameter.name
        if annotation is Context or Context in typing.get_args(annotation):
            return parameter.name
    return None


def passing_input(function: Function) -> Handler:
    """Wrap a function as a handler.

    It is passed the input, if it takes an argument, and a `Context` if it wants one.
    """
    if not callable(function):
        raise InvalidParams(f"A handler must be a function, and {function!r} is not.")
    context_name = context_parameter(function)
    parameters = list(inspect.signature(function).parameters.values())
    positional = [p.name for p in parameters if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]
    input_name = next((name for name in positional if name != context_name), None)
    names = [name for name in positional if name in (input_name, context_name)]

    async def handler(input: Any, context: Context) -> Any:
        args = [context if name == context_name else input for name in names]
        keywords = {context_name: context} if context_name and context_name not in names else {}
        return await call_function(function, *args, **keywords)

    return handler
