"""The channels that are connected: one adapter for each definition, for as long as the daemon runs."""

import asyncio
import importlib
import logging
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import structs

from kernova_client._wire import checked
from kernova_client.errors import Conflict, InvalidParams, KernovaError, NotFound
from kernova_client.protocol.apps import Named
from kernova_client.protocol.channels import Channel, ChannelStatus, ChannelType, DefineChannel
from kernovad.channels import catalog
from kernovad.channels.adapter import Adapter, Host
from kernovad.engine import backoff_ms
from kernovad.gateway import Gateway, Route
from kernovad.store import Reader

log = logging.getLogger(__name__)

_RESERVED_PATHS = ("/rpc/", "/healthz/", "/v1/", "/metrics/")


@dataclass
class Line:
    """One channel's connection."""

    adapter: Adapter[Any]
    secrets: dict[str, str] = field(repr=False)
    connected: bool = False
    problem: str | None = None
    url: str | None = None
    routes: dict[str, Route] | None = None
    """The table that holds its route."""
    task: asyncio.Task[None] | None = None

    @property
    def channel(self) -> Channel:
        return self.adapter.channel

    @property
    def path(self) -> str | None:
        return self.adapter.default_path and (self.channel.path or self.adapter.default_path)

    def without_secrets(self, error: KernovaError) -> KernovaError:
        """A service may quote what it was sent."""
        message = error.message
        for secret in self.secrets.values():
            message = message.replace(secret, "<secret>")
        return type(error)(message, **error.data)


class Hub:
    def __init__(self, db: Reader, gateway: Gateway, host: Host) -> None:
        self.changing = asyncio.Lock()
        """Held from `prepare` to `install`, so that two definitions cannot take one path."""
        self._db = db
        self._gateway = gateway
        self._host = host
        self._lines: dict[str, Line] = {}
        self._unusable: dict[str, str] = {}
        """Why a stored channel has no adapter: the settings that it was defined under have changed."""
        self._chores: set[asyncio.Task[None]] = set()

    def has(self, name: str) -> bool:
        return name in self._lines

    def line(self, name: str) -> Line:
        if name in self._unusable:
            raise Conflict(f"The channel `{name}` is out of use: {self._unusable[name]}")
        if name not in self._lines:
            raise NotFound(f"There is no channel named `{name}`. Define it, or see channel.list.")
        return self._lines[name]

    def takes_decisions(self, name: str | None = None) -> bool:
        """Whether a channel, or any, has named approvers."""
        return any(line.adapter.takes_decisions for each, line in self._lines.items() if name in (None, each))

    async def open(self) -> None:
        """Bring back the stored channels. One whose service is down holds up neither the others nor the start."""
        for definition in catalog.CHANNELS.all(self._db):
            try:
                line = await self._build(definition.value, catalog.secrets_of(self._db, definition))
            except KernovaError as error:
                log.warning("The channel `%s` is out of use: %s", definition.name, error.message)
                self._unusable[definition.name] = error.message
            else:
                await self.install(line)

    async def prepare(self, params: DefineChannel, app: str, owner: str) -> Line:
        """Check a definition and connect it, leaving the one that it replaces in service."""
        if params.name == "received":
            raise InvalidParams(
                "`channel.message.received` means any channel. Choose another name.", field="name"
            )
        kind = await _adapter_class(params.type)
        options = {**params.config, **({"secret": params.secret} if params.secret else {})}
        config = msgspec.to_builtins(checked(options, kind.config_type))
        secrets = {name: config.pop(name) for name in kind.secret_options if name in config}
        channel = Channel(
            name=params.name,
            app=app,
            type=params.type,
            owner=owner,
            path=params.path,
            port=params.port,
            agent=params.agent,
            allow_from=params.allow_from,
            config=config,
            secrets=list(secrets),
        )
        catalog.check_name(self._db, channel)
        current = self._lines.get(channel.name)
        if current and current.connected and (current.channel, current.secrets) == (channel, secrets):
            return current

        line = await self._build(channel, secrets)
        self._check_path(line)
        try:
            await line.adapter.connect()
        except KernovaError as error:
            raise line.without_secrets(error) from None
        if line.path:
            await self._gateway.open(channel.port)
        line.connected = True
        return line

    async def install(self, line: Line) -> None:
        name = line.channel.name
        if self._lines.get(name) is line:
            return
        self._retire(name)
        self._lines[name] = line
        try:
            await self._mount(line)
        except KernovaError as error:
            line.problem = error.message
        line.task = asyncio.create_task(self._keep_connected(line))
        await self._gateway.close_unused()

    def definition_changed(self, named: Named) -> None:
        if named.kind == catalog.CHANNELS.kind and catalog.find(self._db, named.name) is None:
            self._retire(named.name)
            chore = asyncio.create_task(self._close_unused())
            self._chores.add(chore)
            chore.add_done_callback(self._chores.discard)

    def status(self, channel: Channel) -> ChannelStatus:
        line = self._lines.get(channel.name)
        return ChannelStatus(
            **structs.asdict(channel),
            url=line.url if line else None,
            connected=bool(line and line.connected),
            problem=line.problem if line else self._unusable.get(channel.name),
        )

    def problem(self) -> str | None:
        problems = {name: line.problem for name, line in self._lines.items() if line.problem} | self._unusable
        return "; ".join(f"The channel `{name}`: {text}" for name, text in problems.items()) or None

    def dormant(self) -> str | None:
        count = len(self._lines)
        return f"{count} channel{'s' * (count > 1)}" if count else None

    async def close(self) -> None:
        tasks = [*self._chores, *(line.task for line in self._lines.values() if line.task)]
        for name in list(self._lines):
            self._retire(name)
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _build(self, channel: Channel, secrets: dict[str, str]) -> Line:
        kind = await _adapter_class(channel.type)
        return Line(kind(channel, checked(channel.config | secrets, kind.config_type), self._host), secrets)

    def _check_path(self, line: Line) -> None:
        channel = line.channel
        if line.path is None:
            if channel.path or channel.port is not None:
                raise InvalidParams(
                    "Nothing calls the gateway for this channel. Leave `path` and `port` out."
                )
            return
        if f"{line.path}/".startswith(_RESERVED_PATHS):
            raise Conflict(f"The path {line.path} is the gateway's own. Choose another.")
        for name, other in self._lines.items():
            same_port = self._gateway.port_key(other.channel.port) == self._gateway.port_key(channel.port)
            if name != channel.name and other.path == line.path and same_port:
                raise Conflict(f"The channel `{name}` has the path {line.path}. Choose another.")

    async def _mount(self, line: Line) -> None:
        if line.path and line.routes is None:
            listener = await self._gateway.open(line.channel.port)
            listener.routes[line.path] = Route(line.adapter.handle, line.adapter.methods, line.adapter.roles)
            line.routes, line.url = listener.routes, listener.url + line.path

    def _retire(self, name: str) -> None:
        self._unusable.pop(name, None)
        if line := self._lines.pop(name, None):
            if line.routes is not None and line.path:
                line.routes.pop(line.path, None)
            if line.task:
                line.task.cancel()
            line.adapter.close()

    async def _close_unused(self) -> None:
        async with self.changing:
            await self._gateway.close_unused()

    async def _keep_connected(self, line: Line) -> None:
        loop, failures = asyncio.get_running_loop(), 0
        while True:
            began = loop.time()
            try:
                await self._mount(line)
                if not line.connected:
                    await line.adapter.connect()
                line.connected, line.problem = True, None
                await line.adapter.listen()
                return
            except KernovaError as error:
                line.problem = line.without_secrets(error).message
            except Exception:
                log.exception("The channel `%s` failed", line.channel.name)
                line.problem = "It met an unexpected error. The daemon's log has the details."
            line.connected = False
            failures = 1 if loop.time() - began > 60 else failures + 1
            log.warning("The channel `%s` will connect again: %s", line.channel.name, line.problem)
            await asyncio.sleep(backoff_ms(failures, 500, 60_000) / 1000)


async def _adapter_class(name: ChannelType) -> type[Adapter[Any]]:
    """Each type has a module of its name, loaded on first use and off the loop, for the sake of its libraries."""
    module = await asyncio.to_thread(importlib.import_module, f"kernovad.channels.adapters.{name}")
    return module.ADAPTER  # type: ignore[no-any-return]
