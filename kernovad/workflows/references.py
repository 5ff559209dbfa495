"""References, such as `{{steps.fetch.output.url}}`. A reference is only a path into data, never code.

Only a definition's own text is searched for them, in one pass, so the values that they insert are never expanded.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from kernova_client.protocol.workflows import BadReference
from kernovad.events.filters import ABSENT, dig
from kernovad.store import dump

_REFERENCE = re.compile(r"\\\{\{|\{\{(?P<inside>[^{}]*)\}\}")
_SHOWN_FIELDS = 20


def paths(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        found = (match["inside"] for match in _REFERENCE.finditer(template))
        yield from (_parse(inside)[0] for inside in found if inside is not None)
    elif isinstance(template, dict | list):
        for member in template.values() if isinstance(template, dict) else template:
            yield from paths(member)


def fill(template: Any, values: Mapping[str, Any]) -> Any:
    """Fill in a template's references. A string that is exactly one reference becomes that value, of any type."""
    if isinstance(template, dict):
        return {key: fill(member, values) for key, member in template.items()}
    if isinstance(template, list):
        return [fill(member, values) for member in template]
    if not isinstance(template, str):
        return template
    whole = _REFERENCE.fullmatch(template)
    if whole and whole["inside"] is not None:
        return _look_up(whole["inside"], values)
    return fill_text(template, values)


def fill_text(template: str, values: Mapping[str, Any]) -> str:
    def replace(match: re.Match[str]) -> str:
        return "{{" if match["inside"] is None else as_text(_look_up(match["inside"], values))

    return _REFERENCE.sub(replace, template)


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else dump(value)


def _parse(inside: str) -> tuple[str, bool]:
    """The path, and whether it is optional."""
    inside = inside.strip()
    return inside.removesuffix("?").rstrip(), inside.endswith("?")


def _look_up(inside: str, values: Mapping[str, Any]) -> Any:
    path, optional = _parse(inside)
    value = dig(values, path)
    if value is not ABSENT:
        return value
    if optional:
        return None
    there = path
    while value is ABSENT and "." in there:
        there = there.rpartition(".")[0]
        value = dig(values, there)
    holds = f"has {', '.join(list(value)[:_SHOWN_FIELDS])}" if value and isinstance(value, dict) else None
    raise BadReference(
        f"There is no `{path}`: `{there}` {holds or 'has no such member'}. "
        f"If it is optional, write {{{{{path}?}}}}.",
        reference=path,
    )
