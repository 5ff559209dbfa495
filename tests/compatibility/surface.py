"""The public surface as plain facts, and what one surface has lost against another.

A surface maps each group (a method, a type, a function) to its members, and each member to its facts:

    is string | null        what it may be: later releases may add to this
    !string maxLength=9     a restriction: later releases may loosen or drop it
    default=5               anything else is a promise, which they must keep
"""

import json
import re
from collections import Counter, defaultdict

ITSELF = "()"
"""The member that holds a group's own facts."""
REQUIRED = "!required"

_SHARED, _ALSO = "shared", "(shared)"
_WIDER = {"integer": "number", "int": "float"}


def literal(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def losses(old, new):
    """What a program written against the old surface would miss in the new."""
    for group, members in old.items():
        if group not in new:
            yield f"{group} is gone"
            continue
        for member, facts in members.items():
            if member not in new[group]:
                yield f"{group}: {member} is gone"
            else:
                yield from (f"{group}: {member} {loss}" for loss in _narrowings(facts, new[group][member]))
        for member, facts in new[group].items():
            if member not in members and REQUIRED in facts:
                yield f"{group}: {member} is new and required"


def _narrowings(old, new):
    was, now = _alternatives(old), _alternatives(new)
    for scope, kind in sorted(was - now):
        wider = {"any", _WIDER.get(kind), *(("string", "str") if kind.startswith('"') else ())}
        if not any((scope, each) in now for each in wider):
            yield f"can no longer be {scope}{kind}"
    for fact in old:
        if not (fact.startswith("!") or _alternatives([fact]) or fact in new):
            yield f"has lost `{fact}`"
    # An alternative that is only an addition may come with any restrictions.
    additions = {scope + kind for scope, kind in now - was} if was <= now else set()
    for fact in new:
        is_gained = fact.startswith("!") and fact not in old and not _is_loosened(fact, old)
        if is_gained and fact[1:].split()[0] not in additions:
            yield f"has gained `{fact}`"


def _alternatives(facts):
    found = (re.fullmatch(r"([\[\]{}]*)is (.*)", fact) for fact in facts)
    return {(match[1], kind) for match in found if match for kind in match[2].split(" | ")}


def _is_loosened(restriction, old):
    name, _, bound = restriction.partition("=")
    before = next((fact.partition("=")[2] for fact in old if fact.startswith(f"{name}=")), None)
    side = re.search("(min|max)[a-z]*$", name, re.IGNORECASE)
    if before is None or side is None:
        return False
    return float(bound) <= float(before) if side[1].lower() == "min" else float(bound) >= float(before)


def render(surface):
    """One line for each member. One that many groups have alike is written once, and then only named."""
    counts = Counter((name, tuple(facts)) for members in surface.values() for name, facts in members.items())
    shared = {name: list(facts) for (name, facts), count in reversed(counts.most_common()) if count > 3}
    lines = [_SHARED, *(_line(name, shared[name]) for name in sorted(shared))]
    for group, members in sorted(surface.items()):
        alike = [name for name, facts in members.items() if shared.get(name) == facts]
        lines += [group, *(_line(name, facts) for name, facts in members.items() if name not in alike)]
        lines += [_line(_ALSO, alike)] if alike else []
    return "\n".join(lines) + "\n"


def _line(name, facts):
    return f"  {name}: {' ; '.join(facts)}".rstrip()


def parse(text):
    surface = defaultdict(dict)
    for line in text.splitlines():
        if not line.startswith(" "):
            members = surface[line]
            continue
        name, _, rest = line.strip().partition(":")
        facts = rest.strip().split(" ; ") if rest else []
        members |= {each: surface[_SHARED][each] for each in facts} if name == _ALSO else {name: facts}
    del surface[_SHARED]
    return dict(surface)
