"""A process: stateful work that a tool leaves running in its client."""

from typing import Any, cast

from msgspec import json

from kernova_client.protocol.base import Value
from kernovad.kinds import Program, preview


class ProcessInput(Value, kw_only=True, omit_defaults=True):
    type: str
    tool: str
    arguments: dict[str, Any]
    call_id: str
    thread_id: str | None = None
    metadata: dict[str, Any] = {}


PROCESS: Program[ProcessInput, Any] = Program(
    "process",
    ProcessInput,
    cast(Any, Any),
    event="process",
    created="started",
    describe_input=lambda process: {"tool": process.tool, "threadId": process.thread_id},
    describe_output=lambda output: {"output": preview(json.encode(output).decode())},
    works_in_client=True,
    endless=True,
)
