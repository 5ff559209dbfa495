"""The rest of what a release fixes: its commands and flags, its event types, and its HTTP routes."""

import asyncio
import tempfile
from pathlib import Path

import click

from kernova_client import Kernova, WebhookChannelAdapter, WebSocketChannelAdapter
from kernovad.cli.root import root
from kernovad.events import catalog
from tests.compatibility.surface import ITSELF, REQUIRED, literal
from tests.support.daemons import InProcessDaemon

_SETTINGS = {"gateway": {"port": 0}, "models": {"detect_ollama": False}, "memory": {"embedder": "mock"}}


def surface():
    with tempfile.TemporaryDirectory() as folder:
        routes = asyncio.run(_routes(Path(folder)))
    commands = dict(_commands(click.Context(root, info_name="kernovad")))
    return commands | {"event types": _event_types(), "routes": routes}


async def _routes(folder):
    async with InProcessDaemon(folder, _SETTINGS) as daemon, Kernova.create(url=daemon.url) as app:
        app.channel("webhook", WebhookChannelAdapter()).channel("websocket", WebSocketChannelAdapter())
        await app.ready()
        gateway = daemon.features.components["gateway"].__self__
        return {
            path: [
                *(f"takes {method}" for method in route.methods),
                *(f"open to {role}" for role in route.roles or ["anyone"]),
            ]
            for path, route in sorted(gateway.routes.items())
        }


def _event_types():
    # Programs may publish types of any family that is not reserved, so reserving one more breaks some.
    members = {ITSELF: [f"!reserves {family}" for family in sorted(catalog._RESERVED)]}
    for pattern in catalog._PATTERNS:
        family, _, rest = pattern.partition(".")
        members.setdefault(family, []).append(rest or family)
    return members


def _commands(context):
    command, members = context.command, {}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        kinds = map(literal, each.type.choices) if isinstance(each.type, click.Choice) else ["string"]
        facts = ["flag"] if getattr(each, "is_flag", False) else ["is " + " | ".join(kinds)]
        facts += ["repeats"] * (each.multiple or each.nargs == -1) + [REQUIRED] * each.required
        names = (
            [f"argument {arguments.index(each) + 1}"]
            if each in arguments
            else each.opts + each.secondary_opts
        )
        members |= dict.fromkeys(names, facts)
    yield f"command {context.command_path}", members
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        if not (below := command.get_command(context, name)).hidden:
            yield from _commands(click.Context(below, context, name))
