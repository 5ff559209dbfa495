"""Skills that an app stores itself: a catalogue for the prompt, and a tool that loads each one."""

import re
from collections.abc import Iterable, Mapping

from kernova_client._functions import Function, call_function
from kernova_client.definitions import ToolDefinition, tool
from kernova_client.errors import InvalidParams


def define_skill_tool(skill_id: str, load: Function, *, description: str | None = None) -> ToolDefinition:
    """The tool `load_skill_<id>`. `load()` gives the skill's text, and is called only when a model asks."""
    if not callable(load):
        raise InvalidParams(f"`load` must be a function, and {load!r} is not.", field="load")

    async def execute() -> object:
        return await call_function(load)

    about = description or f"Load the instructions of the skill `{skill_id}`."
    return tool(_tool_name(skill_id), execute=execute, description=about, idempotent=True)


def skill_discovery_message(entries: Iterable[Mapping[str, str]]) -> str:
    """A catalogue for an agent's instructions. Each entry has a `skill_id` and a `description`."""
    import html  # Its table of entities is slow to load.

    lines = []
    for entry in entries:
        if missing := {"skill_id", "description"} - entry.keys():
            raise InvalidParams(f"A skill's entry needs `{min(missing)}`: {entry!r}.", field="entries")
        id, about = entry["skill_id"], html.escape(entry["description"], quote=False)
        lines.append(f'<skill id="{html.escape(id)}" tool="{_tool_name(id)}">{about}</skill>')
    if not lines:
        return ""
    advice = "Before a task that one of these skills covers, call its tool to load it."
    return "\n".join([advice, "<available_skills>", *lines, "</available_skills>"])


def _tool_name(skill_id: str) -> str:
    if not skill_id.strip():
        raise InvalidParams("A skill's id is empty.", field="skill_id")
    return "load_skill_" + re.sub(r"[^\w-]", "_", skill_id)
