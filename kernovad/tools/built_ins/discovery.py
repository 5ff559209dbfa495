"""`discover_tools`, `discover_skills` and `read_skill`."""

import asyncio
from pathlib import Path
from typing import Any

from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.discovery import DISCOVER_TOOLS, described, search
from kernovad.tools.sandbox import Sandbox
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


def discovery_tools(skills: Skills, sandbox: Sandbox) -> list[BuiltIn[Any]]:
    async def discover_tools(call: Call, arguments: DiscoverTools) -> list[dict[str, str]]:
        return described(search(call.offered, arguments.query))

    async def discover_skills(_call: Call, arguments: DiscoverSkills) -> list[dict[str, str]]:
        usable = [skill for skill in await skills.list() if not skill.problem]
        return described(search(usable, arguments.query))

    async def read_skill(call: Call, arguments: ReadSkill) -> str:
        text = await skills.read(arguments.name, arguments.file)
        if text.files and not arguments.file:
            listed = f"{text.content}\n\nThis skill's other files: {', '.join(text.files)}"
            if not (call.offers("shell-exec") or call.offers("code-eval")):
                return listed
            main = next(Path(each.path) for each in await skills.list() if each.name == text.name)
            seen = await asyncio.to_thread(sandbox.skill_folder, main)
            return f"{listed}\nCommands can read and run them in {seen}" if seen else listed
        return text.content

    return [
        BuiltIn(DISCOVER_TOOLS, DiscoverTools, discover_tools),
        BuiltIn("discover_skills", DiscoverSkills, discover_skills),
        BuiltIn(READ_SKILL, ReadSkill, read_skill),
    ]
