"""The part of a surface that the manual shows. Only that part is promised."""

import re

from tests.compatibility.surface import ITSELF, REQUIRED

# The generated reference lists all of these, with their options.
_LISTED_WHOLE = ("command ", "event types", "routes")
_CLASS_NAME = re.compile(r'(?<!["\w])(?!None)[A-Z]\w*')


def _plain(text):
    """`run_id` in Python is `runId` on the wire."""
    return text.replace("_", "").lower()


class Manual:
    def __init__(self, root):
        pages = [root / "README.md", *sorted((root / "docs").rglob("*.md"))]
        text = "\n".join(page.read_text("utf-8") for page in pages if page.name != "contributing.md")
        code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))
        self._names = set(re.findall(r"\w+", code))
        self._members = set(map(_plain, self._names))
        self._lines = _plain(text).splitlines()

    def shown(self, surface):
        return {
            group: members if group.startswith(_LISTED_WHOLE) else self._cut(group, members)
            for group, members in surface.items()
            if self._shows_group(group, members)
        }

    def _shows_group(self, group, members):
        kind, _, name = group.partition(" ")
        if kind != "python" or name == "exports":
            return True
        # A program uses the fields and methods of what it is given, such as a thread, without naming the class.
        last = name.removesuffix("()").rpartition(".")[2]
        fields = members.get("(attributes)", ())
        return last in self._names or last.endswith("__") or not self._members.isdisjoint(map(_plain, fields))

    def _cut(self, group, members):
        return {
            name: [fact for fact in facts if self._shows_fact(group, name, fact)]
            for name, facts in members.items()
            if name in (ITSELF, "(result)", "(attributes)", "*", "**")
            or (name in self._names if group == "python exports" else _plain(name) in self._members)
            or REQUIRED in facts
        }

    def _shows_fact(self, group, member, fact):
        if member == "(attributes)":
            return _plain(fact) in self._members
        if fact.startswith("default="):
            value = re.escape(_plain(fact.removeprefix("default=").strip('"')))
            pattern = re.compile(rf"`[\w.]*\b{re.escape(_plain(member))}\b.*(?<!\w){value}(?!\w)")
            return value != "null" and any(map(pattern.search, self._lines))
        return not group.startswith("python") or self._names.issuperset(_CLASS_NAME.findall(fact))
