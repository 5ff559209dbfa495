"""One call to a tool, with no model."""

from typing import Any

from kernova_client.protocol.base import Failure, Value
from kernova_client.protocol.messages import Attachment
from kernovad.kinds import Program


class ToolInput(Value, omit_defaults=True):
    name: str
    arguments: dict[str, Any]
    dry_run: bool = False


class ToolOutput(Value, omit_defaults=True):
    output: Any = None
    error: Failure | None = None
    attachments: list[Attachment] = []


TOOL = Program("tool", ToolInput, ToolOutput)
