"""Keeps one app served by the newest version of its code that loads, and restarts its host after a crash."""

import asyncio
import logging
import time
from collections.abc import Mapping

from kernova_client._terminal import plain
from kernova_client.errors import ConfigError
from kernova_client.protocol.apps import Named
from kernovad import definitions, events
from kernovad.engine import backoff_ms
from kernovad.project.messages import Code, Launch, Loaded, LoadError, Refused
from kernovad.project.origins import Origin
from kernovad.project.process import HostProcess
from kernovad.store import Store

log = logging.getLogger(__name__)

_CRASH_BACKOFF_MS = 250
# While no version is serving, a failed load is retried: its cause may be a service that was down.
_ERROR_BACKOFF_MS = 8000
_MAX_BACKOFF_MS = 60_000
_BACKOFF_RESET_S = 60


class Supervisor:
    def __init__(self, origin: Origin, url: str, environ: Mapping[str, str]) -> None:
        self.origin = origin
        self.definitions: list[Named] = []
        self.problem: LoadError | None = None
        """Why the code on disk is not what is being served."""
        self.settled = asyncio.Event()
        """Set once `serve` has tried to load the code, whether or not that worked."""
        self._url = url
        self._environ = environ
        self._last_good: Code | None = None
        self._current: HostProcess | None = None
        self._hosts: set[HostProcess] = set()
        self._reload = asyncio.Event()

    @property
    def is_serving(self) -> bool:
        return self._current is not None and not self._current.ended.done()

    @property
    def draining(self) -> int:
        return len(self._hosts) - self.is_serving

    def begin(self, origin: Origin) -> None:
        """Get ready for another `serve`, under settings that may name another folder."""
        if origin != self.origin:
            self.origin, self._last_good = origin, None
        self.settled.clear()

    def reload(self) -> None:
        self._reload.set()

    async def serve(self, store: Store) -> None:
        """Load and supervise the app. Cancelling this leaves the hosts running, so they survive a settings reload."""
        self._last_good = self._last_good or await self.origin.last_good()
        self._reload.set()
        failures, has_crashed = 0, False
        while True:
            is_requested = self._reload.is_set()
            self._reload.clear()
            # After a crash, restart the last good version, and not whatever is on disk now.
            if is_requested or not has_crashed or not await self._restore(store):
                await self._load(store, is_requested)
            self.settled.set()

            since = time.monotonic()
            has_crashed = await self._watch(store)
            if not self._reload.is_set():
                failures = 1 if time.monotonic() - since > _BACKOFF_RESET_S else failures + 1
                pause_ms = backoff_ms(
                    failures, _CRASH_BACKOFF_MS if has_crashed else _ERROR_BACKOFF_MS, _MAX_BACKOFF_MS
                )
                await self._until_reload(timeout_s=pause_ms / 1000)

    async def close(self) -> None:
        await asyncio.gather(*(host.stop() for host in self._hosts))

    async def _load(self, store: Store, is_requested: bool) -> None:
        code: Code | None = None
        outcome: Loaded | Refused
        try:
            code = await self.origin.read()
            outcome = await self._replace(store, code)
        except ConfigError as error:
            outcome = Refused(LoadError(error.message))
        if isinstance(outcome, Loaded):
            assert code
            self._last_good, self.problem = code, None
            await self.origin.remember(code)
            await self._report_loaded(store, outcome)
            return
        if (outcome.has_defined or not self.is_serving) and code != self._last_good:
            await self._restore(store)
        if is_requested or outcome.problem != self.problem:
            await self._report_failed(store, outcome.problem)

    async def _restore(self, store: Store) -> bool:
        return self._last_good is not None and isinstance(await self._replace(store, self._last_good), Loaded)

    async def _replace(self, store: Store, code: Code) -> Loaded | Refused:
        """The old host serves until the new one has loaded, and then finishes the calls that it has."""
        app = self.origin.app
        before = definitions.names(store.reader, app)
        try:
            host = await HostProcess.start(Launch(app, self._url, code), self._environ)
        except OSError as error:
            return Refused(LoadError(f"Cannot start its process: {error}."))
        self._hosts.add(host)
        host.ended.add_done_callback(lambda _: self._hosts.discard(host))
        try:
            outcome = await host.outcome()
        except asyncio.CancelledError:
            host.dismiss()
            raise
        if isinstance(outcome, Refused):
            await host.retire()
            if outcome.has_defined:
                await store.write_with_retry(lambda tx: definitions.keep_only(tx, app, before))
            return outcome
        old, self._current, self.definitions = self._current, host, outcome.definitions
        if old:
            await old.retire()
        return outcome

    async def _watch(self, store: Store) -> bool:
        """Wait until a reload is requested or no host is serving. Return whether the host has just exited."""
        if self._current is None:
            return False
        ended = self._current.ended
        await self._until_reload(ended)
        if not ended.done():
            return False
        self._current = None
        log.error("%s ended with the status %d, and will start again", self.origin.title, ended.result())
        await self._emit_event(store, "exited", {"app": self.origin.app, "status": ended.result()})
        return True

    async def _until_reload(self, *others: asyncio.Task[int], timeout_s: float | None = None) -> None:
        asked = asyncio.create_task(self._reload.wait())
        try:
            await asyncio.wait([asked, *others], timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
        finally:
            asked.cancel()

    async def _report_loaded(self, store: Store, loaded: Loaded) -> None:
        log.info("%s has loaded, with %d definitions", self.origin.title, len(loaded.definitions))
        for warning in loaded.warnings:
            log.warning("%s", plain(warning))
        data = {"app": self.origin.app, "definitions": loaded.definitions, "warnings": loaded.warnings}
        await self._emit_event(store, "loaded", data)

    async def _report_failed(self, store: Store, problem: LoadError) -> None:
        self.problem = problem
        log.error("%s", plain(self.describe_problem() or ""))
        data = {
            "app": self.origin.app,
            "file": problem.file,
            "line": problem.line,
            "message": problem.message,
            "serving": self.is_serving,
        }
        await self._emit_event(store, "failed", data)

    async def _emit_event(self, store: Store, change: str, data: object) -> None:
        await store.write_with_retry(
            lambda tx: events.append(tx, f"daemon.{self.origin.kind}.{change}", data)
        )

    def describe_problem(self) -> str | None:
        if self.problem:
            meanwhile = "its last good version is serving" if self.is_serving else "is not being served"
            return f"{self.origin.title} has an error, and {meanwhile}. {self.problem}"
        if self.settled.is_set() and not self.is_serving:
            return f"{self.origin.title} has lost its process, which is being started again."
        return None
