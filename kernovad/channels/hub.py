"""The channels that are connected: one adapter for each definition, for as long as the daemon runs."""

import asyncio
import importlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import structs

from kernova_client._wire import checked
from kernova_client.errors import Conflict, InvalidParams, KernovaError
from kernova_client.protocol.apps import Named
from kernova_client.protocol.channels import Channel, ChannelStatus, ChannelType, DefineChannel
from kernova_client.protocol.daemon import Problem
from kernovad.channels import catalog
from kernovad.channels.adapter import Adapter, Host
from kernovad.engine import backoff_ms
from kernovad.gateway import Gateway, Route
from kernovad.redaction import redact
from kernovad.store import Reader

log = logging.getLogger(__name__)

_RESERVED_PATHS = ("/rpc/", "/healthz/", "/v1/", "/metrics/")


@dataclass
class Connection:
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
        return type(error)(redact(message), **error.data)


class Hub:
    def __init__(self, db: Reader, gateway: Gateway, host: Host) -> None:
        self.changing = asyncio.Lock()
        """Held from `prepare` to `install`, so that two definitions cannot take one path."""
        self._db = db
        self._gateway = gateway
        self._host = host
        self._connections: dict[str, Connection] = {}
        self._unusable: dict[str, str] = {}
        """Why a stored channel has no adapter: the settings that it was defined under have changed."""
        self._background_tasks: set[asyncio.Task[None]] = set()

    def has(self, name: str) -> bool:
        return name in self._connections

    def connection(self, name: str) -> Connection:
        if name in self._unusable:
            raise Conflict(f"The channel `{name}` is out of use: {self._unusable[name]}")
        if name not in self._connections:
            raise catalog.not_found(name)
        return self._connections[name]

    def has_any(self) -> bool:
        return bool(self._connections)

    async def open(self) -> None:
        """Bring back the stored channels. One whose service is down holds up neither the others nor the start."""
        for definition in catalog.CHANNELS.all(self._db):
            try:
                connection = await self._build(definition.value, catalog.secrets_of(self._db, definition))
            except KernovaError as error:
                log.warning("The channel `%s` is out of use: %s", definition.name, error.message)
                self._unusable[definition.name] = error.message
            else:
                await self.install(connection)

    async def prepare(self, params: DefineChannel, app: str, owner: str) -> Connection:
        """Check a definition and connect it, leaving the one that it replaces in service."""
        channel, secrets = await channel_of(params, app, owner)
        catalog.refuse_if_declared(self._db, channel.name)
        catalog.check_name(self._db, channel)
        current = self._connections.get(channel.name)
        if current and current.connected and (current.channel, current.secrets) == (channel, secrets):
            return current

        connection = await self._build(channel, secrets)
        self._check_path(connection)
        try:
            await connection.adapter.connect()
        except KernovaError as error:
            raise connection.without_secrets(error) from None
        if connection.path:
            await self._gateway.open(channel.port)
        connection.connected = True
        return connection

    async def install(self, connection: Connection) -> None:
        name = connection.channel.name
        if self._connections.get(name) is connection:
            return
        self._retire(name)
        self._connections[name] = connection
        try:
            await self._mount(connection)
        except KernovaError as error:
            connection.problem = error.message
        connection.task = asyncio.create_task(self._keep_connected(connection))
        await self._gateway.close_unused()

    def definition_changed(self, named: Named) -> None:
        if named.kind == catalog.CHANNELS.kind and catalog.find(self._db, named.name) is None:
            self._retire(named.name)
            task = asyncio.create_task(self._close_unused())
            self._background_tasks.add(task)
            task.add_done_callback(self._background_tasks.discard)

    def status(self, channel: Channel) -> ChannelStatus:
        connection = self._connections.get(channel.name)
        return ChannelStatus(
            **structs.asdict(channel),
            url=connection.url if connection else None,
            connected=bool(connection and connection.connected),
            problem=connection.problem if connection else self._unusable.get(channel.name),
        )

    def problems(self) -> Iterator[Problem]:
        for name, connection in self._connections.items():
            yield from connection.adapter.problems()
            if connection.problem:
                remedy = "It is tried again by itself. If this lasts, check its service and its credentials."
                yield Problem("channel_down", f"The channel `{name}`: {connection.problem}", remedy)
        for name, cause in self._unusable.items():
            remedy = f"Define it again, or run `kernovad channels remove {name}`."
            yield Problem("channel_unusable", f"The channel `{name}`: {cause}", remedy)

    def dormant(self) -> str | None:
        count = len(self._connections)
        return f"{count} channel{'s' * (count > 1)}" if count else None

    async def close(self) -> None:
        tasks = [
            *self._background_tasks,
            *(connection.task for connection in self._connections.values() if connection.task),
        ]
        for name in list(self._connections):
            self._retire(name)
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _build(self, channel: Channel, secrets: dict[str, str]) -> Connection:
        kind = await adapter_class(channel.type)
        return Connection(
            kind(channel, checked(channel.config | secrets, kind.config_type), self._host), secrets
        )

    def _check_path(self, connection: Connection) -> None:
        channel = connection.channel
        if connection.path is None:
            if channel.path or channel.port is not None:
                raise InvalidParams(
                    "Nothing calls the gateway for this channel. Leave `path` and `port` out."
                )
            return
        if f"{connection.path}/".startswith(_RESERVED_PATHS):
            raise Conflict(f"The path {connection.path} is the gateway's own. Choose another.")
        for name, other in self._connections.items():
            same_port = self._gateway.port_key(other.channel.port) == self._gateway.port_key(channel.port)
            if name != channel.name and other.path == connection.path and same_port:
                raise Conflict(f"The channel `{name}` has the path {connection.path}. Choose another.")

    async def _mount(self, connection: Connection) -> None:
        if connection.path and connection.routes is None:
            listener = await self._gateway.open(connection.channel.port)
            listener.routes[connection.path] = Route(
                connection.adapter.handle, connection.adapter.methods, connection.adapter.roles
            )
            connection.routes, connection.url = listener.routes, listener.url + connection.path

    def _retire(self, name: str) -> None:
        self._unusable.pop(name, None)
        if connection := self._connections.pop(name, None):
            if connection.routes is not None and connection.path:
                connection.routes.pop(connection.path, None)
            if connection.task:
                connection.task.cancel()
            connection.adapter.close()

    async def _close_unused(self) -> None:
        async with self.changing:
            await self._gateway.close_unused()

    async def _keep_connected(self, connection: Connection) -> None:
        loop, failures = asyncio.get_running_loop(), 0
        while True:
            began = loop.time()
            try:
                await self._mount(connection)
                if not connection.connected:
                    await connection.adapter.connect()
                connection.connected, connection.problem = True, None
                await connection.adapter.listen()
                return
            except KernovaError as error:
                connection.problem = connection.without_secrets(error).message
            except Exception:
                log.exception("The channel `%s` failed", connection.channel.name)
                connection.problem = "It met an unexpected error. The daemon's log has the details."
            connection.connected = False
            failures = 1 if loop.time() - began > 60 else failures + 1
            log.warning(
                "The channel `%s` will connect again: %s", connection.channel.name, connection.problem
            )
            await asyncio.sleep(backoff_ms(failures, 500, 60_000) / 1000)


async def channel_of(params: DefineChannel, app: str, owner: str) -> tuple[Channel, dict[str, str]]:
    """A checked definition, and the secrets that are stored apart from it."""
    if params.name == "received":
        raise InvalidParams(
            "`channel.message.received` means any channel. Choose another name.", field="name"
        )
    kind = await adapter_class(params.type)
    options = {**params.config, **({"secret": params.secret} if params.secret else {})}
    typed = checked(options, kind.config_type)
    if params.owner is not None and typed.is_two_way:
        raise InvalidParams(
            "`owner` is for a one-way channel. On this one, each sender is an owner. To link one, enter: "
            f"kernovad channels pair {params.name}:SENDER --owner {params.owner}",
            field="owner",
        )
    config = msgspec.to_builtins(typed)
    secrets = {name: config.pop(name) for name in kind.secret_options if name in config}
    channel = Channel(
        name=params.name,
        app=app,
        type=params.type,
        owner=owner,
        owner_given=params.owner is not None,
        path=params.path,
        port=params.port,
        agent=params.agent,
        allow_from=params.allow_from,
        pairing=params.pairing,
        config=config,
        secrets=list(secrets),
        request=params.request,
    )
    return channel, secrets


async def adapter_class(name: ChannelType) -> type[Adapter[Any]]:
    """Each type has a module of its name, loaded on first use and off the loop, for the sake of its libraries."""
    module = await asyncio.to_thread(importlib.import_module, f"kernovad.channels.adapters.{name}")
    return module.ADAPTER  # type: ignore[no-any-return]
