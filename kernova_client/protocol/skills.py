"""Skills: Markdown instructions that agents load on demand."""

from kernova_client.protocol.base import Listing, Method, Name, Page, Params, Value


class Skill(Value):
    name: str
    description: str
    path: str
    problem: str | None = None
    """Why its file cannot be read. No agent is told of such a skill."""


class SkillText(Value):
    name: str
    description: str
    content: str
    files: list[str]
    """The other files in its folder."""


class ReadSkill(Params):
    name: Name
    file: Name | None = None


LIST = Method("skill.list", Listing, Page[Skill], "worker", "List the skills, as they are on disk now.")
READ = Method("skill.read", ReadSkill, SkillText, "worker", "Read a skill, or another file in its folder.")
