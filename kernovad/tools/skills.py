"""Skills: Markdown instructions that a prompt lists, and that an agent reads when it needs one."""

import asyncio
import functools
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from kernova_client.errors import NotFound
from kernova_client.protocol.skills import Skill, SkillText
from kernova_client.protocol.tools import ToolFailed
from kernovad.readers.pool import Readers
from kernovad.readers.text import decode, with_newlines
from kernovad.readers.values import File, Unreadable
from kernovad.tools.built_ins.files import read_bytes
from kernovad.tools.policy import matches
from kernovad.tools.sandbox import Folder

log = logging.getLogger(__name__)

READ_SKILL = "read_skill"

_MAIN_FILE = "skill.md"
_MAX_DEPTH = 4
_PROSE_FIELD = re.compile(r"^(description:[ \t]+)(\S.*(?:\n[ \t]+\S.*)*)", re.MULTILINE | re.IGNORECASE)
_QUOTED_OR_BLOCK = re.compile(r"""(["']).*\1\s*(#[^\n]*)?|[|>][-+\d]*\s*(\n.*)?""", re.DOTALL)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_DESCRIPTION_CHARS = 1024
_MAX_IN_PROMPT = 50
_MAX_FILES = 200


class _Loaded(NamedTuple):
    skill: Skill
    content: str


class Skills:
    def __init__(self, folder: Path, readers: Readers) -> None:
        self.folders = [folder]
        """Where two skills have one name, the earlier folder's wins."""
        self._readers = readers
        self._loaded: dict[str, _Loaded] = {}

    async def list(self) -> list[Skill]:
        """The skills as they are on disk now. Only a file that has changed is read again."""
        found = await asyncio.to_thread(self._scan)
        self._loaded = {}
        for loaded in found:
            self._loaded.setdefault(loaded.skill.name, loaded)
        return [loaded.skill for loaded in found]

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
        main = Path(skill.path)
        if not _is_main(main):
            if file:
                raise NotFound(f"The skill `{name}` has no other files.")
            return SkillText(name, skill.description, content, [])
        root = main.parent.resolve()
        if file:
            data = await asyncio.to_thread(read_bytes, Folder(root), file)
            content = (await self._readers.read(File(data, file, raw=True))).markdown
        return SkillText(name, skill.description, content, await asyncio.to_thread(_other_files, root))

    def main_files(self) -> Iterator[Path]:
        """The SKILL.md of each skill that is a folder. This reads the disk."""
        return (path for folder in self.folders for path in _skill_files(folder) if _is_main(path))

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

    def _scan(self) -> Sequence[_Loaded]:
        found: list[_Loaded] = []
        first: dict[str, Skill] = {}
        for path in (path for folder in self.folders for path in _skill_files(folder)):
            try:
                status = path.stat()
            except OSError:
                continue
            skill, content = _load(path, (status.st_ino, status.st_ctime_ns, status.st_size))
            winner = first.setdefault(skill.name, skill)
            if winner is not skill:
                skill = structs.replace(
                    skill, problem=f"{winner.path} has the same name, and is used. Rename one."
                )
            found.append(_Loaded(skill, content))
        return found


def _skill_files(folder: Path, depth: int = 0) -> Iterator[Path]:
    """A folder with a SKILL.md is one skill. Any other is a category, whose Markdown files are skills."""
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        files, folders = [path for path in paths if path.is_file()], [path for path in paths if path.is_dir()]
    except OSError:
        return
    if depth and (main := [path for path in files if _is_main(path)]):
        yield main[0]
        return
    yield from (path for path in files if path.suffix.lower() == ".md" and path.stem.lower() != "readme")
    if depth < _MAX_DEPTH:
        for inner in folders:
            yield from _skill_files(inner, depth + 1)


def _is_main(path: Path) -> bool:
    return path.name.lower() == _MAIN_FILE


@functools.lru_cache(maxsize=1024)
def _load(path: Path, _version: object) -> _Loaded:
    name = _printable(path.parent.name if _is_main(path) else path.stem)
    try:
        fields, content = _split(with_newlines(decode(path.read_bytes())))
    except Unreadable as error:
        problem = f"It {error}"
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

    # People write prose here, in which YAML would take a colon for a key and `#` for a comment.
    source = _PROSE_FIELD.sub(_quoted, front[1])
    try:
        # This loader gives every scalar as text, so that a skill may be named `no` or `1.10`.
        fields = yaml.load("\n" + source, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        raise ValueError(
            f"Its front matter is not YAML{where}. Quote any value that holds a colon."
        ) from None
    if not isinstance(fields, dict):
        raise ValueError("Its front matter must be lines such as `description: ...`.")
    texts = {
        key.lower(): _printable(" ".join(value.split()))
        for key, value in fields.items()
        if isinstance(value, str)
    }
    return texts, text[front.end() :].strip()


def _quoted(field: re.Match[str]) -> str:
    if _QUOTED_OR_BLOCK.fullmatch(field[2]):
        return field[0]
    return field[1] + "'" + field[2].replace("'", "''") + "'"


def _summary(content: str) -> str:
    """The first paragraph that is no heading, or else the first heading."""
    paragraphs = re.split(r"\n\s*\n", re.sub(r"(?m)^#+ .*$", "", content).strip())
    return " ".join(paragraphs[0].split()) or content.partition("\n")[0].lstrip("# ")


def _other_files(root: Path) -> list[str]:
    inside = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    names = (str(path) for path in inside if "/." not in f"/{path}" and str(path).lower() != _MAIN_FILE)
    return sorted(map(_printable, names))[:_MAX_FILES]


def _printable(text: str) -> str:
    """A file's name may hold bytes that JSON cannot."""
    return text.encode(errors="replace").decode()
