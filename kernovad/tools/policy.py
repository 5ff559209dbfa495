"""Which tools a run may call."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from kernova_client.protocol.agents import ToolPolicy
from kernovad.engine import Run
from kernovad.store import Reader

PolicySource = Callable[[Reader, Run], Iterable[ToolPolicy]]
"""Gives the policies that bind a run at this moment."""


def permits(policies: Iterable[ToolPolicy], tool: str) -> bool:
    """Every policy must agree."""
    return all(
        not _matches(policy.deny, tool) and (policy.allow is None or _matches(policy.allow, tool))
        for policy in policies
    )


def _matches(patterns: list[str], tool: str) -> bool:
    return any(pattern == tool or fnmatchcase(tool, pattern) for pattern in patterns)
