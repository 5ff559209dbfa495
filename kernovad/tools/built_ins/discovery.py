"""`discover_tools`, `discover_skills` and `read_skill`."""

import re
from collections.abc import Iterable
from typing import Any

from kernova_client.protocol.skills import Skill
from kernova_client.protocol.tools import Tool
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.skills import READ_SKILL, Skills
from kernovad.tools.source import Call


class DiscoverTools(Arguments):
    """Search your tools by keyword."""

    query: str = ""


class DiscoverSkills(Arguments):
    """Search your skills by keyword."""

    query: str = ""


class ReadSkill(Arguments):
    """Load a skill's instructions, or one of its files."""

    name: str
    file: str = ""


def discovery_tools(skills: Skills) -> list[BuiltIn[Any]]:
    async def discover_tools(call: Call, arguments: DiscoverTools) -> list[dict[str, str]]:
        return _search(call.offered, arguments.query)

    async def discover_skills(_call: Call, arguments: DiscoverSkills) -> list[dict[str, str]]:
        return _search((skill for skill in await skills.list() if not skill.problem), arguments.query)

    async def read_skill(_call: Call, arguments: ReadSkill) -> str:
        text = await skills.read(arguments.name, arguments.file)
        if text.files and not arguments.file:
            return f"{text.content}\n\nThis skill's other files: {', '.join(text.files)}"
        return text.content

    return [
        BuiltIn("discover_tools", DiscoverTools, discover_tools),
        BuiltIn("discover_skills", DiscoverSkills, discover_skills),
        BuiltIn(READ_SKILL, ReadSkill, read_skill),
    ]


def _search(items: Iterable[Tool | Skill], query: str) -> list[dict[str, str]]:
    """Those that hold any word of the query, best first; with no query, all."""
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", query.casefold())))[:50]

    def score(item: Tool | Skill) -> int:
        name, description = item.name.casefold(), item.description.casefold()
        return sum(2 * (word in name) + (word in description) for word in words)

    found = sorted((item for item in items if not words or score(item)), key=score, reverse=True)
    return [{"name": item.name, "description": item.description} for item in found]
