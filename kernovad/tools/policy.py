"""Which tools a run may call."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from kernova_client.protocol.agents import ToolPolicy
from kernova_client.protocol.tools import Tool
from kernovad.engine import Run
from kernovad.store import Reader

PolicySource = Callable[[Reader, Run], Iterable[ToolPolicy]]
"""Gives the policies that bind a run at this moment."""


DISCOVERY_SOURCE = "discovery"
"""Its tool only searches those that the policies allow, and without it most of them would be out of reach."""


def permits(policies: Iterable[ToolPolicy], tool: Tool) -> bool:
    """Every policy must agree."""
    return tool.source == DISCOVERY_SOURCE or all(
        not guard_matches(policy.deny, name) and (policy.allow is None or guard_matches(policy.allow, name))
        for policy in policies
        for name in names_of(tool)
    )


def names_of(tool: Tool) -> list[str]:
    """The names by which rules bind a tool. A made one is bound by those of its built-in too."""
    return [tool.name, tool.acts_as] if tool.acts_as else [tool.name]


def matches(patterns: Iterable[str], name: str) -> bool:
    return any(pattern == name or fnmatchcase(name, pattern) for pattern in patterns)


def guard_matches(patterns: Iterable[str], name: str) -> bool:
    """In a policy or in `approvals.required`, case does not matter, and `-` is the same as `_`."""
    return any(matches([pattern], name) or matches([_folded(pattern)], _folded(name)) for pattern in patterns)


def _folded(name: str) -> str:
    return name.strip().casefold().replace("-", "_")
