"""Parses a definition's steps into nodes. It takes both shapes that the SDK has."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, TypeVar, cast

import msgspec
from msgspec import Meta, structs

from kernova_client._choices import convert
from kernova_client.errors import InvalidParams
from kernova_client.protocol.base import Input, Milliseconds, Name
from kernovad.workflows.step_types import STEP_TYPES
from kernovad.workflows.visit import FIXED_PATTERN, REFERENCE_PATTERN, Node

T = TypeVar("T", bound=Input)

_PATTERN_DESCRIPTIONS = {
    f"Expected `str` matching regex {FIXED_PATTERN!r}": "A name cannot hold a reference",
    f"Expected `str` matching regex {REFERENCE_PATTERN!r}": "Text here must be one reference, such as {{input.x}}",
}


class _RawStep(Input, kw_only=True):
    id: Name
    name: str = ""
    description: str = ""
    type: str | None = None
    config: dict[str, Any] = {}
    action: Name | None = None
    input: Any = None
    """These two are shorthand for the same keys of `config`."""
    next: Name | msgspec.UnsetType | None = msgspec.UNSET
    on_failure: Literal["stop", "continue", "retry"] = "stop"
    max_retries: Annotated[int, Meta(ge=0, le=100)] = 3
    retry_delay_ms: Milliseconds = 1000


def parse(steps: Sequence[Any], within: str = "") -> list[Node]:
    written = [_read(step, f"number {place}{within}") for place, step in enumerate(steps, 1)]
    # If all the steps are actions, they may be linked in any order, and the chain ends at one with no `next`.
    linked = {step.next for step in written} if all(step.action for step in written) else set()
    below = [None if step.id in linked else step.id for step in written[1:]]
    return [
        _node(step, following if step.next is msgspec.UNSET else step.next)
        for step, following in zip(written, [*below, None], strict=False)
    ]


def walk(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        for block in node.blocks:
            yield from walk(block)


def invalid_step(id: str, reason: str) -> InvalidParams:
    return InvalidParams(f"Step `{id}`: {reason}", field="steps", step=id)


def _read(step: Any, place: str) -> _RawStep:
    if not isinstance(step, dict) or not isinstance(step.get("id"), str):
        raise InvalidParams(f"Step {place} must be an object with an `id` that is a string.", field="steps")
    return _convert(step["id"], step, _RawStep, "A step")


def _node(step: _RawStep, following: str | None) -> Node:
    type = step.type or ("action" if step.action else None)
    if type is None or type not in STEP_TYPES:
        fault = f"there is no type `{type}`." if type else "give it a `type` or an `action`."
        raise invalid_step(step.id, f"{fault} The types are {', '.join(STEP_TYPES)}.")
    short = {key: value for key in ("action", "input") if (value := getattr(step, key)) is not None}
    if twice := short.keys() & step.config.keys():
        raise invalid_step(step.id, f"`{min(twice)}` is given both beside `config` and in it. Keep one.")

    kind = STEP_TYPES[type]
    config = _convert(step.id, step.config | short, kind.config, f"The config of the type `{type}`")
    return Node(
        id=step.id,
        name=step.name or step.id,
        type=type,
        kind=kind,
        config=config,
        next=following,
        on_failure=step.on_failure,
        max_retries=step.max_retries,
        retry_delay_ms=step.retry_delay_ms,
        blocks=[parse(block, f" in `{step.id}`") for block in kind.blocks(config)],
    )


def _convert(id: str, fields: dict[str, Any], type: type[T], what: str) -> T:
    """Accepts keys both in snake_case, as Python and TOML write them, and in camelCase, as JSON does."""
    camel = {re.sub(r"_([a-z])", lambda match: match[1].upper(), key): value for key, value in fields.items()}
    if len(camel) < len(fields):
        raise invalid_step(id, "a key is given in two spellings. Keep one.")
    try:
        return cast(T, convert(camel, type))
    except msgspec.ValidationError as error:
        keys = ", ".join(field.name.removesuffix("_") for field in structs.fields(type))
        fault, separator, place = str(error).partition(" - at ")
        raise invalid_step(
            id, f"{_PATTERN_DESCRIPTIONS.get(fault, fault)}{separator}{place}. {what} takes {keys}."
        ) from None
