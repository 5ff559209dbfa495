"""The Litestream program: finding it, driving it through its control socket, and restoring with it."""

import asyncio
import contextlib
import os
import re
import shutil
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kernova_client.errors import ConfigError, ReplicaUnavailable
from kernovad.children import Child, spawn
from kernovad.children.output import BoundedLog
from kernovad.config.replication import ReplicationSettings
from kernovad.replication.storage import Storage

if TYPE_CHECKING:
    import aiohttp

INSTALL = (
    "Install Litestream 0.5.10 or a later 0.5, from https://litestream.io/install or with "
    "`conda install -c conda-forge litestream`. If it is not on the daemon's PATH, set replication.litestream."
)
CHECKPOINT_FRAMES = 4000
"""The length of the WAL at which Litestream checkpoints it."""

_OLDEST = (0, 5, 10)
_CONFIG = "litestream.yml"
_SOCKET = "control.sock"
_REPLICATE = ("replicate", "-config", _CONFIG, "-no-expand-env")
# Litestream counts its intervals from the year 1, and the present one of this length ends in 2282.
_NEVER = "2500000h"
_START_S = 10
_PASSED_VARIABLES = re.compile(r"AWS_.*|SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY|HOME|TMPDIR", re.IGNORECASE)


class Program:
    def __init__(self, settings: ReplicationSettings, storage: Storage, environ: Mapping[str, str]) -> None:
        self._name = str(Path(settings.litestream).expanduser())
        self._path = environ.get("PATH")
        self._storage = storage
        self._variables = {
            name: value for name, value in environ.items() if _PASSED_VARIABLES.fullmatch(name)
        }
        self._variables |= storage.litestream_variables()

    async def version(self) -> str:
        """Raises `ConfigError` if the program fails, or is too old."""
        code, output = await self._run("version")
        found = re.fullmatch(r"v?(\d+)\.(\d+)\.(\d+)\S*", output)
        if code or (found and tuple(map(int, found.groups())) < _OLDEST):
            raise ConfigError(f"`{self._name} version` says {output[:200]!r}, which will not do. {INSTALL}")
        return output

    async def restore(self, folder: str, transaction: int, database: Path) -> str | None:
        """Download a database as it was at a transaction. Return why that failed, if it did."""
        config = database.with_name(_CONFIG)
        entry = {"path": str(database), "replica": self._storage.litestream_replica(folder)}
        config.write_bytes(msgspec.json.encode({"dbs": [entry]}))
        flags = ("-config", str(config), "-no-expand-env", "-txid", f"{transaction:016x}")
        code, output = await self._run("restore", *flags, str(database))
        return _cause(output) if code else None

    async def snapshot(self, database: Path, folder: str, work_dir: Path, lock: int) -> None:
        """Upload the one snapshot of a generation, while the caller keeps the WAL from starting again.

        Those that Litestream 0.5.10 takes by itself can hold pages of later transactions, or be torn by a
        checkpoint, and every restore from one is corrupt. It takes none while this one counts as recent.
        This one may be ahead of its label too, so it is sound only with the next sync on top of it.
        """
        entry = {
            "path": str(database),
            "meta-path": str(work_dir),
            "monitor-interval": "0s",
            "checkpoint-interval": "0s",
            "min-checkpoint-page-count": CHECKPOINT_FRAMES,
            # A checkpoint that truncates would hold up the writer while it waited for readers.
            "truncate-page-n": 2**31 - 1,
            "busy-timeout": "5s",
            "replica": self._storage.litestream_replica(folder) | {"sync-interval": _NEVER},
        }
        config = {
            "socket": {"enabled": True, "path": _SOCKET},
            "logging": {"level": "warn"},
            "shutdown-sync-timeout": "0s",
            "snapshot": {"interval": _NEVER, "retention": _NEVER},
            "dbs": [entry],
        }
        (work_dir / _CONFIG).write_bytes(msgspec.json.encode(config))
        code, output = await self._run(*_REPLICATE, "-once", "-force-snapshot", cwd=work_dir, pass_fds=[lock])
        if code:
            raise ReplicaUnavailable(f"Litestream cannot write the replica: {_cause(output)}.")

    @contextlib.asynccontextmanager
    async def replicating(self, database: Path, work_dir: Path, lock: int) -> AsyncIterator["Control"]:
        """A Litestream that goes on from `snapshot`, and copies only when told to. It holds `lock` while it lives."""
        import aiohttp

        async with contextlib.AsyncExitStack() as stack:
            # A socket's path has at most 107 bytes, so both ends reach it from its folder.
            descriptor = os.open(work_dir, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            socket = f"/proc/self/fd/{descriptor}/{_SOCKET}"
            child = await self._spawn(*_REPLICATE, cwd=work_dir, pass_fds=[lock])
            assert child.process.stdout
            stack.callback(asyncio.create_task(BoundedLog("Litestream").copy(child.process.stdout)).cancel)
            stack.push_async_callback(child.stop)
            connector, no_limit = aiohttp.UnixConnector(socket), aiohttp.ClientTimeout()
            session = await stack.enter_async_context(
                aiohttp.ClientSession(connector=connector, timeout=no_limit)
            )
            await _wait_until_listening(child, session)
            yield Control(session, database)

    async def _spawn(self, *arguments: str, **options: object) -> Child:
        program = shutil.which(self._name, path=self._path)
        if program is None:
            raise ConfigError(f"Replication needs `{self._name}`, which was not found. {INSTALL}")
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        return await spawn([str(Path(program).absolute()), *arguments], self._variables, **pipes, **options)

    async def _run(self, *arguments: str, **options: object) -> tuple[int | None, str]:
        child = await self._spawn(*arguments, **options)
        try:
            output, _ = await child.process.communicate()
        finally:
            await child.stop()
        return child.process.returncode, output.decode(errors="replace").strip()


class Control:
    def __init__(self, session: "aiohttp.ClientSession", database: Path) -> None:
        self._session = session
        self._database = database

    async def sync(self, *, upload: bool) -> None:
        """Copy what has been committed out of the WAL, checkpoint it if it is long, and perhaps upload the copy."""
        import aiohttp

        # The caller has its own time limit.
        request = {"path": str(self._database), "wait": upload, "timeout": 86_400}
        try:
            async with self._session.post("http://litestream/sync", json=request) as response:
                reply = await response.json(content_type=None)
        except (aiohttp.ClientError, ValueError):
            raise ReplicaUnavailable("Litestream has stopped.") from None
        if not response.ok:
            raise ReplicaUnavailable(
                f"Litestream cannot write the replica: {_cause(str(reply.get('error')))}."
            )
        if upload and not 0 < reply["txid"] <= reply["replicated_txid"]:
            raise ReplicaUnavailable("Litestream did not upload all that it was asked to.")


async def _wait_until_listening(child: Child, session: "aiohttp.ClientSession") -> None:
    import aiohttp

    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_START_S):
            while child.process.returncode is None:
                with contextlib.suppress(aiohttp.ClientError):
                    async with session.get("http://litestream/info"):
                        return
                await asyncio.sleep(0.01)
    raise ReplicaUnavailable("Litestream did not start. The daemon's log has its output.")


def _cause(output: str) -> str:
    logged = re.findall(r'error="(.*)"', output)
    return " ".join((logged[-1] if logged else output).split())[:400].rstrip(".")
