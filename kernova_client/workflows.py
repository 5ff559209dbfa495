"""Workflow definitions: lists of steps, and async functions."""

import contextlib
import hashlib
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from types import CodeType
from typing import Any, TypedDict, Unpack

from kernova_client._functions import Function, Handler
from kernova_client._json import to_json
from kernova_client._typed_function import TypedFunction
from kernova_client._types import Refused, adapter_for
from kernova_client._wire import build, checked
from kernova_client.context import Context
from kernova_client.errors import HandlerFailed, InvalidParams
from kernova_client.protocol import workflows as rpc


class WorkflowOptions(TypedDict, total=False):
    id: str
    description: str
    output: Any
    version: int | str
    public: bool


@dataclass(frozen=True, kw_only=True)
class WorkflowDefinition:
    id: str
    name: str
    steps: Sequence[Mapping[str, Any]]
    description: str = ""
    output: Any = None
    version: int | str = 1
    public: bool = False
    type: str = "workflow"
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC), compare=False)
    updated_at: datetime = field(default_factory=lambda: datetime.now(UTC), compare=False)


def workflow(
    name: str, steps: Sequence[Mapping[str, Any]], **options: Unpack[WorkflowOptions]
) -> WorkflowDefinition:
    """Define a workflow. Its id is by default its name, so a script that restarts defines the same one."""
    options.setdefault("id", name)
    return WorkflowDefinition(name=name, steps=steps, **options)


def definition_params(fields: Mapping[str, Any]) -> rpc.DefineWorkflow:
    kept = {key: value for key, value in fields.items() if key not in ("created_at", "updated_at")}
    params = checked(to_json(kept), rpc.DefineWorkflow)
    params.id = params.id or params.name
    if params.id is None:
        raise InvalidParams("Give the workflow an `id` or a `name`.", field="id")
    return params


class FunctionOptions(TypedDict, total=False):
    description: str
    public: bool


def function_params(name: str | None, function: Function, options: FunctionOptions) -> rpc.DefineWorkflow:
    if not inspect.iscoroutinefunction(function):
        raise InvalidParams(
            f"A workflow's function must be an `async def` of `(input, ctx)`, and {function!r} is not."
        )
    fields = {"description": inspect.getdoc(function) or "", **options}
    code = getattr(inspect.unwrap(function), "__code__", None)
    version = hashlib.sha256(repr(_meaning(code)).encode()).hexdigest()[:16]
    return build(rpc.DefineWorkflow, id=name or getattr(function, "__name__", None), code=version, **fields)


def function_handler(function: Function) -> Handler:
    """The function takes its input and then its `Context`, or either alone. The input comes in its annotated type."""
    typed = TypedFunction(function)
    names = list(inspect.signature(function).parameters)
    is_last = names[-1:] in (["ctx"], ["context"])
    context_name = typed.context_name or (names[-1] if is_last else next(iter(names[1:]), None))
    input_name = next((name for name in typed.parameters if name != context_name), None)
    input_type = adapter_for(typed.type_of(input_name) if input_name else Any)

    async def handler(input: Any, context: Context) -> Any:
        try:
            # A Pydantic model that starts a workflow is sent by its fields' names, and not their aliases.
            given = {input_name: input_type.load(input, by_name=True), context_name: context}
        except Refused as error:
            raise HandlerFailed(f"The workflow's input does not fit its type: {error}.") from None

        async def code() -> dict[str, Any]:
            return {"output": await function(**{name: value for name, value in given.items() if name})}

        # Outside the code, so that a suspension closes the deps as a return does, and not as an error.
        async with context._with_deps() if context_name else contextlib.nullcontext():
            return await context._run_durably(code, is_workflow=True)

    return handler


def _meaning(constant: object) -> object:
    """What compiled code does, without where it stands in its file."""
    if isinstance(constant, CodeType):
        return constant.co_code, constant.co_names, [_meaning(each) for each in constant.co_consts]
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
