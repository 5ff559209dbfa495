"""A shell command that goes on in the background, and wakes its agent when it ends."""

from typing import Any

from kernova_client.protocol.base import Value
from kernovad.kinds import Program, preview

LANE = "commands"


class CommandInput(Value):
    command: str
    timeout_ms: int


COMMAND = Program(
    "command",
    CommandInput,
    dict[str, Any],
    lane=lambda _: LANE,
    describe_input=lambda input: {"command": preview(input.command)},
)
