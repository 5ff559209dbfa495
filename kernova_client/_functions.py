"""Calling users' functions, whether plain or async, and reading their signatures."""

import asyncio
import contextlib
import contextvars
import functools
import inspect
import re
import typing
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from kernova_client.context import Context
from kernova_client.errors import InvalidParams

Function = Callable[..., Any]
Handler = Callable[[Any, Context], Awaitable[Any]]

_CONTEXT_ANNOTATION = re.compile(r"""['"]?(\w+\.)*Context\b(?!\.)""")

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
        if isinstance(annotation, str) and _CONTEXT_ANNOTATION.match(annotation):
            return parameter.name
        if any(
            (typing.get_origin(each) or each) is Context
            for each in (annotation, *typing.get_args(annotation))
        ):
            return parameter.name
    return None


async def call_with_context(
    function: Function, context: Context, name: str | None, /, **keywords: Any
) -> Any:
    """Call a function by keywords, with the context too if it has a parameter `name` for it."""
    if name is None:
        return await call_function(function, **keywords)
    async with context._with_deps():
        return await call_function(function, **keywords | {name: context})


def context_keyword(
    function: Function, args: tuple[Any, ...], kwargs: dict[str, Any], context: Context
) -> dict[str, Context]:
    """The keyword that passes a context to a parameter which is annotated `Context`, and was given no argument."""
    try:
        name = context_parameter(function)
        is_given = name is None or name in inspect.signature(function).bind_partial(*args, **kwargs).arguments
    except (TypeError, ValueError):
        return {}
    return {} if is_given else {str(name): context}


def as_handler(function: Function) -> Handler:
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
        async with context._with_deps() if context_name else contextlib.nullcontext():
            return await call_function(function, *args, **keywords)

    return handler


def is_another_closure(earlier: Function, later: Function) -> bool:
    """Whether two functions are the same code over different values."""
    (code, values), (later_code, later_values) = _code_and_values(earlier), _code_and_values(later)
    if code is not later_code:
        return False
    return len(values) != len(later_values) or not all(
        one is other
        or (isinstance(one, str | bytes | int | float) and type(one) is type(other) and one == other)
        for one, other in zip(values, later_values, strict=True)
    )


def _code_and_values(function: Any) -> tuple[object, list[Any]]:
    if isinstance(function, functools.partial):
        code, values = _code_and_values(function.func)
        return code, [*values, *function.args, *function.keywords.values()]
    if inspect.ismethod(function):
        code, values = _code_and_values(function.__func__)
        return code, [*values, function.__self__]
    if not inspect.isfunction(function):
        return type(function), [function]
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):
            values.append(cell.cell_contents)
    return getattr(inspect.unwrap(function), "__code__", function.__code__), values
