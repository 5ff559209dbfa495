"""Skills: Markdown instructions that a prompt lists, and that an agent reads when it needs one."""

import asyncio
import functools
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kernova_client.errors import NotFound
from kernova_client.protocol.skills import Skill, SkillText
from kernova_client.protocol.tools import ToolFailed
from kernovad.tools.built_ins.files import read_text
from kernovad.tools.policy import matches
from kernovad.tools.sandbox import Folder

log = logging.getLogger(__name__)

READ_SKILL = "read_skill"

_MAIN_FILE = "SKILL.md"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_DESCRIPTION_CHARS = 1024
_MAX_IN_PROMPT = 50
_MAX_FILES = 200


class _Loaded(NamedTuple):
    skill: Skill
    content: str


class Skills:
    def __init__(self, folder: Path) -> None:
        self.folders = [folder]
        """Where two skills have one name, the earlier folder's wins."""
        self._loaded: dict[str, _Loaded] = {}

    async def list(self) -> list[Skill]:
        """The skills as they are on disk now. Only a file that has changed is read again."""
        self._loaded = await asyncio.to_thread(self._scan)
        return [loaded.skill for loaded in self._loaded.values()]

    async def read(self, name: str, file: str | None = None) -> SkillText:
        """A skill's instructions, or one of the other files in its folder."""
        await self.list()
        if name not in self._loaded:
            raise NotFound(
                f"There is no skill named `{name}`. The skills: {', '.join(self._loaded) or 'none'}."
            )
        skill, content = self._loaded[name]
        if skill.problem:
            raise ToolFailed(f"The skill `{name}` cannot be used. {skill.problem}")
        return await asyncio.to_thread(_open, skill, content, file)

    async def prepare(self, tools: Sequence[str] | None) -> None:
        if tools is None or matches(tools, READ_SKILL):
            await self.list()

    def prompt_section(self, tools: Sequence[str]) -> str:
        usable = [skill for skill, _ in self._loaded.values() if not skill.problem]
        if READ_SKILL not in tools or not usable:
            return ""
        lines = [f"- {skill.name}: {skill.description}" for skill in usable[:_MAX_IN_PROMPT]]
        if len(usable) > _MAX_IN_PROMPT:
            lines.append(f"There are {len(usable) - _MAX_IN_PROMPT} more, which discover_skills finds.")
        return "\n".join([f"Skills. Before a task that one covers, load it with {READ_SKILL}:", *lines])

    def _scan(self) -> dict[str, _Loaded]:
        found: dict[str, _Loaded] = {}
        for folder in self.folders:
            for path in sorted([*folder.glob("[!.]*.[mM][dD]"), *folder.glob(f"[!.]*/{_MAIN_FILE}")]):
                try:
                    status = path.stat()
                except OSError:
                    continue
                if path.is_file() and path.stem.lower() != "readme":
                    loaded = _load(path, (status.st_ino, status.st_ctime_ns, status.st_size))
                    found.setdefault(loaded.skill.name, loaded)
        return found


@functools.lru_cache(maxsize=1024)
def _load(path: Path, _version: object) -> _Loaded:
    name = _printable(path.parent.name if path.name == _MAIN_FILE else path.stem)
    try:
        fields, content = _split(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        problem = "It is not UTF-8 text. Save it as UTF-8."
    except (OSError, ValueError) as error:
        problem = _printable(str(error))
    else:
        description = fields.get("description") or _summary(content)
        skill = Skill(fields.get("name") or name, description[:_DESCRIPTION_CHARS], _printable(str(path)))
        return _Loaded(skill, content)
    log.warning("The skill in %s cannot be used. %s", path, problem)
    return _Loaded(Skill(name, "", _printable(str(path)), problem), "")


def _split(text: str) -> tuple[dict[str, str], str]:
    """The text fields of the front matter, each on one line, and the rest."""
    front = _FRONT_MATTER.match(text)
    if front is None:
        return {}, text.strip()
    import yaml

    try:
        # This loader gives every scalar as text, so that a skill may be named `no` or `1.10`.
        fields = yaml.load("\n" + front[1], yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        raise ValueError(
            f"Its front matter is not YAML{where}. Quote any value that holds a colon."
        ) from None
    if not isinstance(fields, dict):
        raise ValueError("Its front matter must be lines such as `description: ...`.")
    texts = {
        key: _printable(" ".join(value.split())) for key, value in fields.items() if isinstance(value, str)
    }
    return texts, text[front.end() :].strip()


def _summary(content: str) -> str:
    """The first paragraph that is no heading, or else the first heading."""
    paragraphs = re.split(r"\n\s*\n", re.sub(r"(?m)^#+ .*$", "", content).strip())
    return " ".join(paragraphs[0].split()) or content.partition("\n")[0].lstrip("# ")


def _open(skill: Skill, content: str, file: str | None) -> SkillText:
    main = Path(skill.path)
    if main.name != _MAIN_FILE:
        if file:
            raise NotFound(f"The skill `{skill.name}` has no other files.")
        return SkillText(skill.name, skill.description, content, [])
    root = main.parent.resolve()
    inside = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    files = sorted(
        _printable(str(path)) for path in inside if "/." not in f"/{path}" and str(path) != _MAIN_FILE
    )
    text = read_text(Folder(root), file) if file else content
    return SkillText(skill.name, skill.description, text, files[:_MAX_FILES])


def _printable(text: str) -> str:
    """A file's name may hold bytes that JSON cannot."""
    return text.encode(errors="replace").decode()
