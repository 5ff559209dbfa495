"""The checks behind `kernovad doctor`."""

import asyncio
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import msgspec

from kernova_client import Kernova, KernovaConfig
from kernova_client.errors import ConfigError, DaemonUnavailable, KernovaError
from kernova_client.kernel import Kernel
from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.operations import Check
from kernovad.backups.archive import DATABASE
from kernovad.cli.options import Options
from kernovad.cli.target import Target
from kernovad.config import CONFIG_NAME, Settings, load_settings
from kernovad.config.env_files import with_env_files
from kernovad.config.section import Secret
from kernovad.daemon import lock
from kernovad.daemon.checks import check_database
from kernovad.replication.checks import check_replica
from kernovad.temporal import require_extra
from kernovad.tui.extensions import Extension, list_extensions

_TIMEOUT_S = 15
_EXTENSION_REMEDIES = {
    "channel": "Check its service and its credentials.",
    "mcp": "Check its entry in mcp.servers. The daemon's log has its output.",
    "skill": "Fix its file.",
}
# The temporary daemon gets only these settings, so it opens no port and starts no server.
_CHECKED_SETTINGS = ("env", "models", "providers", "memory", "built_in_tools")


async def diagnose(options: Options, target: Target) -> list[Check]:
    checks, settings = [], None
    if target.folder:
        file = target.folder / CONFIG_NAME
        try:
            settings = load_settings([file], os.environ, {})
            checks.append(
                Check("settings", "ok", f"{file} is valid." if file.exists() else "The defaults hold.")
            )
        except ConfigError as error:
            checks.append(
                Check("settings", "failed", error.message, "Fix it, then run `kernovad config --check`.")
            )
    folder = target.stopped_folder
    if folder and not target.is_service:
        checks.append(
            Check("socket", "warning", f"No daemon runs in {folder}.", "`kernovad start` starts one.")
        )
    else:
        try:
            return checks + await _check_daemon(options, target)
        except (DaemonUnavailable, TimeoutError) as error:
            checks.append(_unreachable(target, error))
    if target.folder:
        checks.append(await asyncio.to_thread(_check_database, target.folder))
    if settings and target.folder and not target.is_service:
        if settings.engine.backend == "temporal":
            checks.append(await _check_temporal(settings, target.folder))
        # The temporary daemon has a folder of its own, and so must inherit these.
        os.environ.update(with_env_files(os.environ, target.folder, settings.project))
        if settings.replication.url:
            checks.append(
                await check_replica(target.folder, settings.replication, os.environ, is_running=False)
            )
        checks += await _check_with_temporary_daemon(settings)
    return checks


async def _check_daemon(options: Options, target: Target) -> list[Check]:
    config = KernovaConfig(name=DEFAULT, url=options.url, data_dir=options.data_dir)
    async with asyncio.timeout(_TIMEOUT_S):
        app = await Kernova._open(config, may_start=False)
    async with app:
        daemon = app.get_kernel().daemon
        tried = await daemon.check()
        tried += _check_extensions(await _started_extensions(app.get_kernel()))
        status = await daemon.status()
    socket = Check("socket", "ok", f"Kernova {status.version} answers, as process {status.pid}.")
    if target.socket and target.socket.stat().st_mode & stat.S_IWOTH:
        detail = "Every user may open it, and it grants everything."
        socket = Check("socket", "failed", detail, f"Run `chmod o-rwx {target.socket}`.")
    said = " ".join(f"{check.detail} {check.remedy}" for check in tried)
    others = [
        Check("daemon", "failed", each.message, each.remedy)
        for each in status.problem_details
        if each.message not in said
    ]
    return [socket, *tried, *others]


async def _started_extensions(kernel: Kernel) -> list[Extension]:
    """Just after a start, one that has yet to fail would pass for sound."""
    for _ in range(_TIMEOUT_S * 4):
        extensions = await list_extensions(kernel)
        if not any(each.is_starting for each in extensions):
            break
        await asyncio.sleep(0.25)
    return extensions


def _check_extensions(extensions: list[Extension]) -> Iterator[Check]:
    for kind, remedy in _EXTENSION_REMEDIES.items():
        listed = [each for each in extensions if each.kind == kind]
        if working := [each.name for each in listed if not (each.problem or each.is_starting)]:
            yield Check(kind, "ok", f"No fault in {', '.join(working)}.")
        for slow in (each for each in listed if each.is_starting):
            yield Check(
                kind, "warning", f"The {kind} `{slow.name}` has not connected in {_TIMEOUT_S} s.", remedy
            )
        for broken in (each for each in listed if each.problem):
            yield Check(kind, "failed", f"The {kind} `{broken.name}`: {broken.problem}", remedy)


def _unreachable(target: Target, error: Exception) -> Check:
    socket, pid = target.socket, lock.holder(target.folder) if target.folder else None
    if socket and os.access(socket, os.F_OK) and not os.access(socket, os.W_OK):
        remedy = (
            "Join the socket's group, and log in again." if target.is_service else "Run this as its owner."
        )
    elif target.is_service:
        remedy = "`systemctl status kernovad` says why. Add --user for your own service."
    elif pid:
        remedy = f"Process {pid} holds the folder. Run `kernovad restart`, or `kill -9 {pid}`: its work will resume."
    else:
        remedy = "Check the address, and that the daemon runs."
    return Check("socket", "failed", str(error) or f"The daemon gave no answer in {_TIMEOUT_S} s.", remedy)


def _check_database(folder: Path) -> Check:
    if (folder / DATABASE).exists():
        return check_database(folder / DATABASE)
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return Check("database", "ok", "There is none yet. The daemon makes it.")
    return Check(
        "database", "failed", f"None can be made in {nearest}.", "Choose another folder with --data-dir."
    )


async def _check_temporal(settings: Settings, folder: Path) -> Check:
    try:
        require_extra()
        from kernovad.temporal.connection import connect

        await connect(settings.engine, folder)
    except KernovaError as error:
        return Check("engine", "failed", "The daemon cannot start without Temporal.", error.message)
    return Check("engine", "ok", f"Temporal answers at {settings.engine.address}.")


async def _check_with_temporary_daemon(settings: Settings) -> list[Check]:
    """Check through a temporary daemon. One in the real folder would resume its runs and fire its schedules."""
    tree: dict[str, Any] = msgspec.to_builtins(settings, enc_hook=Secret.reveal)
    config = cast(
        KernovaConfig, {"name": DEFAULT, "ephemeral": True} | {key: tree[key] for key in _CHECKED_SETTINGS}
    )
    try:
        async with await Kernova._open(config) as app:
            return [check for check in await app.get_kernel().daemon.check() if check.name != "database"]
    except KernovaError as error:
        return [Check("daemon", "failed", "It cannot start with these settings.", error.message)]
