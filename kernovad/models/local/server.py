"""Supervising the embedded model: it starts on first use, and stops when idle."""

import asyncio
import contextlib
import os
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kernova_client.errors import ModelError, ModelNotConfigured, ModelUnavailable
from kernova_client.protocol.daemon import Notice
from kernovad.children import Child, python_module, spawn
from kernovad.config.models import LocalModelSettings
from kernovad.config.section import Secret
from kernovad.models.endpoint import Endpoint
from kernovad.models.local import hub
from kernovad.models.local.reports import Failed, Launch, Progress, Ready, Report


@dataclass
class _Loaded:
    model: str
    child: Child
    endpoint: Endpoint


class LocalServer:
    """One model at a time, and one request at a time: a second would only halve the speed of both."""

    def __init__(
        self, settings: LocalModelSettings, environ: Mapping[str, str], on_notice: Callable[[Notice], None]
    ):
        self._settings = settings
        self._environ = environ
        self._on_notice = on_notice
        self._cache = hub.cache_folder(settings.cache_dir, environ)
        self._lock = asyncio.Lock()
        self._loaded: _Loaded | None = None
        self._idle: asyncio.Task[None] | None = None

    def has(self, model: str) -> bool:
        """Whether the model can be used with no download."""
        return hub.gguf_path(self._cache, model).exists()

    def status(self) -> dict[str, object]:
        loaded = self._loaded
        return {
            "loaded": loaded.model if loaded else None,
            "pid": loaded.child.process.pid if loaded else None,
        }

    @contextlib.asynccontextmanager
    async def serving(self, model: str) -> AsyncIterator[Endpoint]:
        async with self._lock:
            if self._idle:
                self._idle.cancel()
            try:
                loaded = self._loaded
                if loaded is None or loaded.model != model or loaded.child.process.returncode is not None:
                    await self._unload()
                    loaded = self._loaded = await self._load(model)
                yield loaded.endpoint
            finally:
                self._idle = asyncio.create_task(self._unload_when_idle())

    async def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        await self._unload()

    async def _unload_when_idle(self) -> None:
        await asyncio.sleep(self._settings.idle_ms / 1000)
        async with self._lock:
            await self._unload()

    async def _unload(self) -> None:
        loaded, self._loaded = self._loaded, None
        if loaded:
            await loaded.child.stop()

    async def _load(self, model: str) -> _Loaded:
        path = hub.gguf_path(self._cache, model)
        if path.parent != self._cache and not path.is_file():
            raise ModelNotConfigured(f"There is no model file at {path}.")
        key = secrets.token_hex(16)
        threads = self._settings.threads or len(os.sched_getaffinity(0))
        launch = Launch(model, str(path), key, self._settings.context_size, threads)
        pipe = asyncio.subprocess.PIPE
        child = await spawn(
            python_module("kernovad.models.local.child"), self._environ, stdin=pipe, stdout=pipe
        )
        try:
            address = await self._await_address(child, launch)
        except BaseException:
            await child.stop()
            raise
        return _Loaded(model, child, Endpoint("local", f"{address}/v1", Secret(key), ""))

    async def _await_address(self, child: Child, launch: Launch) -> str:
        assert child.process.stdin and child.process.stdout
        child.process.stdin.write(msgspec.json.encode(launch) + b"\n")
        async for line in child.process.stdout:
            match msgspec.json.decode(line, type=Report):
                case Progress() as progress:
                    self._on_notice(_notice(launch, progress))
                case Ready(address):
                    return address
                case Failed(message, is_transient):
                    raise (ModelUnavailable if is_transient else ModelError)(
                        f"local/{launch.model}: {message}"
                    )
        status = await child.process.wait()
        raise ModelUnavailable(
            f"The process for local/{launch.model} exited with status {status}. See the log."
        )


def _notice(launch: Launch, progress: Progress) -> Notice:
    if progress.stage == "convert":
        message = f"Converting {launch.model} to a smaller form that runs on a CPU."
    else:
        size = f"{progress.total / 1e9:.1f} GB" if progress.total >= 1e9 else f"{progress.total / 1e6:.0f} MB"
        default = "No other model is configured" if launch.model == hub.DEFAULT_CHAT_MODEL else "You chose it"
        message = (
            f"Downloading the model {launch.model} ({size}) to {Path(launch.path).parent}. "
            f"{default}, and it runs on this machine with no API key. This happens once, and resumes if "
            "interrupted. To use another, set KERNOVA_MODEL."
        )
    return Notice(f"model.{progress.stage}", message, progress.done, progress.total)
