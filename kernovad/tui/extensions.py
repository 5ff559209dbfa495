"""A daemon's channels, MCP servers and skills as one list, for the dashboard and `doctor`."""

from typing import Literal, NamedTuple

from kernova_client.kernel import Kernel


class Extension(NamedTuple):
    kind: Literal["channel", "mcp", "skill"]
    name: str
    detail: str
    problem: str | None
    is_starting: bool = False


async def list_extensions(kernel: Kernel) -> list[Extension]:
    channels = (await kernel.channels.list(limit=10_000)).items
    servers = (await kernel.daemon.status()).components.get("mcp") or {}
    skills = (await kernel.skills.list(limit=10_000)).items
    return [
        *(
            Extension(
                "channel",
                each.name,
                ", ".join(filter(None, (each.type, each.agent, each.url))),
                each.problem,
                not (each.connected or each.problem),
            )
            for each in channels
        ),
        *(
            Extension(
                "mcp",
                name,
                f"{server['state']}, {server['tools']} tools",
                server["problem"],
                server["state"] == "starting",
            )
            for name, server in servers.items()
        ),
        *(Extension("skill", each.name, each.description or each.path, each.problem) for each in skills),
    ]
