"""Reports the patterns in policies and approval settings that match no tool, and so are probably misspelt."""

from collections.abc import Iterable, Iterator

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.daemon import Problem
from kernovad.config import Settings
from kernovad.config.tools import BUILT_IN_TOOLS
from kernovad.store import Reader
from kernovad.tools.clients import TOOLS
from kernovad.tools.made import table as made_tools
from kernovad.tools.policy import guard_matches
from kernovad.tools.source import Scope
from kernovad.tools.toolbox import Toolbox


def problems(db: Reader, toolbox: Toolbox, settings: Settings, agents: Iterable[Agent]) -> Iterator[Problem]:
    guards = {
        "approvals.required": settings.approvals.required,
        "tool_policy.allow": settings.tool_policy.allow or [],
        "tool_policy.deny": settings.tool_policy.deny,
    }
    apps = {DEFAULT}
    for agent in agents:
        apps.add(agent.app)
        if policy := agent.tool_policy:
            guards[f"the tool_policy of `{agent.name}`, in the app `{agent.app}`,"] = [
                *(policy.allow or ()),
                *policy.deny,
            ]
    if not any(guards.values()):
        return

    # A built-in that is off may be guarded against the day when it is turned on.
    names = {*BUILT_IN_TOOLS, *made_tools.all_names(db)}
    names |= {each.name for each in TOOLS.all(db)}
    names |= {tool.name for app in apps for tool in toolbox.visible(db, Scope(app, DEFAULT))}
    # Nobody knows the tools of a server that has not listed them yet.
    unlisted = [
        f"{server}__*"
        for server in settings.mcp.servers
        if not any(name.startswith(f"{server}__") for name in names)
    ]
    for where, patterns in guards.items():
        for pattern in patterns:
            if not (
                guard_matches(unlisted, pattern) or any(guard_matches([pattern], name) for name in names)
            ):
                yield Problem(
                    "unmatched_pattern",
                    f"`{pattern}` in {where} matches no tool.",
                    "Correct it, or define the tool. `kernovad tools list` gives their names.",
                )
