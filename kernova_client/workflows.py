"""Standalone workflow definitions, for `app.add`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypedDict, Unpack

from kernova_client._json import to_json
from kernova_client._wire import checked
from kernova_client.errors import InvalidParams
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
