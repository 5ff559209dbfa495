"""The host's client. It sends the definitions, serves them, and disconnects without losing a call."""

import asyncio
import contextlib
import inspect
import select
import signal
import socket
from collections.abc import Callable
from typing import Any, cast

import msgspec

from kernova_client import ChannelDefinition, Kernova, KernovaConfig, ToolDefinition, TriggerDefinition
from kernova_client.app import Definition
from kernova_client.errors import Conflict, KernovaError
from kernova_client.protocol import daemon
from kernovad.project.host.contents import Contents, DefinitionError, Found, is_definition
from kernovad.project.host.shutdown import exit_soon, finish, withdraw
from kernovad.project.messages import Launch, Loaded, LoadError, Refused, Withdrawn

# The reaper sends SIGKILL two seconds after its SIGTERM.
_SIGTERM_DRAIN_MS = 1000


class _HostedApp(Kernova):
    async def serve(self, **_options: object) -> None:
        raise Conflict("`setup` must return. Remove `app.serve()`: the daemon keeps this app served.")


def send_message(control: socket.socket, message: Loaded | Refused | Withdrawn) -> None:
    with contextlib.suppress(ConnectionError):
        control.sendall(msgspec.json.encode(message) + b"\n")


async def serve(launch: Launch, contents: Contents, control: socket.socket) -> None:
    try:
        app = await _HostedApp._open(KernovaConfig(name=launch.app, url=launch.url), may_start=False)
    except KernovaError as error:
        send_message(control, Refused(LoadError(error.message)))
        return
    # Notices are meant for a person at a terminal, and a host has none.
    app._client.connection.listen(daemon.NOTICE, lambda _notice: None)
    serving = asyncio.create_task(_define_and_serve(app, contents, control))
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
    closing = asyncio.create_task(app._stopped.wait())
    closing.add_done_callback(lambda _: serving.cancel())
    try:
        await asyncio.wait([serving])
    finally:
        exit_soon()
        with contextlib.suppress(KernovaError):
            await app.close(drain_ms=_SIGTERM_DRAIN_MS)
    if not serving.cancelled():
        serving.result()


async def _define_and_serve(app: Kernova, contents: Contents, control: socket.socket) -> None:
    try:
        await _define(app, contents, control)
    except DefinitionError as error:
        send_message(control, Refused(error.problem, has_defined=True))
    else:
        send_message(control, Loaded(list(app._registry.defined), contents.warnings))
    await _end_of_input(control)
    await withdraw(app)
    send_message(control, Withdrawn())
    await finish(app)


async def _define(app: Kernova, contents: Contents, control: socket.socket) -> None:
    app._automation.rearms = False
    for value, place in sorted(contents.found.values(), key=_definition_order):
        _require_not_dismissed(control)
        with contents.locating_errors(place):
            if is_definition(value):
                app.add(cast(Definition, value))
            elif inspect.isawaitable(result := cast(Callable[..., Any], value)(app)):
                await result
            await app.ready()
    _require_not_dismissed(control)
    app._automation.rearms = True
    await app._registry.declare()


def _require_not_dismissed(control: socket.socket) -> None:
    """Stop if this host was dismissed while loading, or it would overwrite a newer version's definitions."""
    poll = select.poll()
    poll.register(control, select.POLLIN)
    if poll.poll(0):
        raise DefinitionError(LoadError("A newer version is being loaded."))


def _definition_order(found: Found) -> int:
    """Order definitions so that what starts work comes last. A channel's first message then finds its trigger."""
    order = {ToolDefinition: 0, TriggerDefinition: 3, ChannelDefinition: 4}
    return order.get(type(found.value), 1 if is_definition(found.value) else 2)


async def _end_of_input(control: socket.socket) -> None:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(control, ended.set)
    try:
        await ended.wait()
    finally:
        loop.remove_reader(control)
