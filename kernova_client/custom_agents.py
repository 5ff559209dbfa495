"""Agents whose loop is the user's own code: an `execute` function, or a kernel."""

import contextlib
import inspect
from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from kernova_client._functions import Function, Handler, call_function
from kernova_client._json import to_json
from kernova_client._output import Output
from kernova_client._wire import build, exception_of
from kernova_client.context import Context
from kernova_client.errors import HandlerFailed, InvalidParams, KernovaError
from kernova_client.protocol import agent_runs
from kernova_client.protocol.intents import AgentReply, Assignment
from kernova_client.runs import RunHandle


@dataclass(frozen=True)
class Spawn:
    """Start another agent without waiting for it. The `yield` gives a `RunHandle`."""

    agent: str
    goal: str
    output: Output = None


@dataclass(frozen=True)
class Await:
    """Wait for a run that was spawned. The `yield` gives its `AskResult`, or raises its error."""

    run: RunHandle


@dataclass(frozen=True)
class Interrupt:
    """Wait for a person to approve or deny. The `yield` gives an `ApprovalDecision`."""

    message: str
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Complete:
    """End the run, with anything that `execute` may return."""

    output: Any = ""


Signal = Spawn | Await | Interrupt | Complete


@dataclass(frozen=True)
class KernelDefinition:
    _function: Callable[..., AsyncGenerator[Signal, Any]]

    async def _execute(self, intent: Assignment, context: Context) -> Any:
        signals = self._function(*_accepted_arguments(self._function, intent, context))
        async with contextlib.aclosing(signals):
            with contextlib.suppress(StopAsyncIteration):
                signal = await anext(signals)
                while not isinstance(signal, Complete):
                    try:
                        answer = await _perform(signal, context)
                    except KernovaError as error:
                        signal = await signals.athrow(error)
                    else:
                        signal = await signals.asend(answer)
                return signal.output
        raise HandlerFailed("The kernel ended without yielding Complete.")


def define_kernel(function: Callable[..., AsyncGenerator[Signal, Any]]) -> KernelDefinition:
    """Make an agent's `kernel` from an async generator that takes `(intent, ctx)` and yields signals."""
    if not inspect.isasyncgenfunction(function):
        raise InvalidParams("A kernel must be an `async def` that yields signals.", field="kernel")
    return KernelDefinition(function)


def agent_handler(execute: Function | None, kernel: KernelDefinition | None) -> Handler | None:
    if execute and kernel:
        raise InvalidParams("Give `execute` or `kernel`, and not both.", field="kernel")
    if kernel:
        execute = (kernel if isinstance(kernel, KernelDefinition) else define_kernel(kernel))._execute
    if execute is None:
        return None
    if not callable(execute):
        raise InvalidParams(f"`execute` must be a function, and {execute!r} is not.", field="execute")

    async def handler(input: Any, context: Context) -> Any:
        arguments = _accepted_arguments(execute, msgspec.convert(input, Assignment), context, context)

        async def reply() -> AgentReply:
            return _reply(await call_function(execute, *arguments))

        async with context._with_deps() if len(arguments) > 1 else contextlib.nullcontext():
            return await context._run_durably(reply, is_workflow=False)

    return handler


def _accepted_arguments(function: Function, *arguments: Any) -> tuple[Any, ...]:
    kinds = [parameter.kind for parameter in inspect.signature(function).parameters.values()]
    if inspect.Parameter.VAR_POSITIONAL in kinds:
        return arguments
    return arguments[: sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)]


def _reply(returned: object) -> AgentReply:
    value = to_json(returned)
    if isinstance(value, str):
        return AgentReply(success=True, summary=value)
    if not (isinstance(value, dict) and value.keys() >= {"success", "summary"}):
        return AgentReply(
            success=True, summary="" if value is None else msgspec.json.encode(value).decode(), data=value
        )
    try:
        return msgspec.convert(value, AgentReply)
    except msgspec.ValidationError as error:
        raise HandlerFailed(f"Its result has the wrong shape: {error}.") from None


async def _perform(signal: object, context: Context) -> Any:
    match signal:
        case Spawn():
            return await context._requests.submit(
                signal.goal, {"agent": signal.agent, "output": signal.output, "metadata": context.metadata}
            )
        case Await():
            result = await signal.run.result()
            if result.error:
                raise exception_of(result.error)
            return result
        case Interrupt():
            question = build(agent_runs.PutQuestion, message=signal.message, data=to_json(dict(signal.data)))
            return await context._client.call(agent_runs.INTERRUPT, question)
    raise HandlerFailed(
        f"A kernel yields Spawn, Await, Interrupt or Complete, and {signal!r} is none of them."
    )
