"""The lease, which names the one data folder that may work, and the generations of a replica."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta

from kernova_client.errors import ConfigError, Conflict, ReplicaUnavailable
from kernova_client.protocol.base import Value
from kernova_client.protocol.operations import BadBackup
from kernovad.config.replication import Mode, ReplicationSettings, S3Location, parse_url
from kernovad.replication.s3 import S3Storage
from kernovad.replication.storage import FolderStorage, Storage

LEASE = "lease.json"
GENERATIONS = "generations/"
GENERATION_NAME = re.compile(r"^[0-9]{10}-[0-9a-f]{12}$")

_TIMEOUT_S = 5.0
_LTX_NAME = re.compile(r"[0-9a-f]{16}-([0-9a-f]{16})\.ltx")

Name = Annotated[str, Meta(pattern=GENERATION_NAME.pattern)]


class Lease(Value):
    database: str
    holder: Name
    """The newest generation. The data folder that has a subfolder of this name holds the lease."""
    host: str
    """The holder's machine, for messages."""
    complete: Name | None = None
    """The generation to restore: the holder's, once its first copy is whole."""
    mode: Mode = "sync"
    """It is `sync` only if that one has all that was acknowledged or begun."""
    events: int = 0
    """How far its event log is known to reach."""


class Held(NamedTuple):
    lease: Lease
    version: str


class Replaced(Conflict):
    """Another data folder holds the lease."""


def open_storage(settings: ReplicationSettings, environ: Mapping[str, str]) -> Storage:
    """This makes no request."""
    url = (settings.url or "").strip()
    location = parse_url(url)
    if isinstance(location, S3Location):
        return S3Storage(url, location, settings, environ)
    return FolderStorage(url, location)


async def read(storage: Storage) -> Held | None:
    stored = await storage.call(storage.get, LEASE, timeout_s=_TIMEOUT_S)
    if stored is None:
        return None
    try:
        return Held(msgspec.json.decode(stored.content, type=Lease), stored.version)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadBackup(
            f"The replica at {storage.url} is damaged: its {LEASE} is unreadable: {error}."
        ) from None


async def write(storage: Storage, lease: Lease, replacing: Held | None) -> None:
    content, version = msgspec.json.encode(lease), replacing.version if replacing else None
    if not await storage.call(storage.put_if, LEASE, content, version, timeout_s=_TIMEOUT_S):
        # A write that was sent twice loses to itself.
        present = await read(storage)
        if present is None or present.lease != lease:
            raise ReplicaUnavailable(
                f"The lease of the replica at {storage.url} changed while it was written."
            )


async def require_conditional_writes(storage: Storage) -> None:
    """Some services ignore the condition, and would then let two daemons take the lease."""
    name = f"{GENERATIONS}probe"
    await storage.call(storage.put, name, b"1", timeout_s=_TIMEOUT_S)
    for version in (None, f'"{"0" * 32}"'):
        if await storage.call(storage.put_if, name, b"1", version, timeout_s=_TIMEOUT_S):
            raise ConfigError(
                f"The storage at {storage.url} ignores If-Match and If-None-Match, which the lease needs. "
                "Use a service, or a version, that has conditional writes."
            )


def next_generation(lease: Lease | None) -> str:
    """Names sort by age, and no two folders make the same one."""
    number = int(lease.holder.partition("-")[0]) if lease else 0
    return f"{number + 1:010}-{os.urandom(6).hex()}"


def database_folder(generation: str) -> str:
    return f"{GENERATIONS}{generation}/db/"


def files_object(generation: str) -> str:
    return f"{GENERATIONS}{generation}/files.zip"


def last_transaction(names: Iterable[str]) -> int:
    """The highest of Litestream's transaction numbers in these file names, or 0."""
    return max((int(found[1], 16) for name in names if (found := _LTX_NAME.fullmatch(name))), default=0)


async def position(storage: Storage, generation: str) -> int:
    return last_transaction(await storage.call(storage.names, database_folder(generation), timeout_s=60))


async def generations(storage: Storage) -> list[str]:
    return [name for name in await storage.call(storage.children, GENERATIONS) if GENERATION_NAME.match(name)]


async def remove_older(storage: Storage, generation: str, *, but: str | None = None) -> None:
    """Never a newer one, since this daemon may have been replaced since it last read the lease."""
    for name in await generations(storage):
        if name < generation and name != but:
            await storage.call(storage.remove, f"{GENERATIONS}{name}/")
