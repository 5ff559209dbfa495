"""Keeping one app served: by the newest version of its code that loads, whatever becomes of its process."""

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

_AFTER_CRASH_MS = 250
# While nothing serves, an error is tried again: its cause may be a service that was down.
_AFTER_ERROR_MS = 8000
_MAX_PAUSE_MS = 60_000
_STEADY_S = 60


class Supervisor:
    def __init__(self, origin: Origin, url: str, environ: Mapping[str, str]) -> None:
        self.origin = origin
        self.definitions: list[Named] = []
        self.problem: LoadError | None = None
        """Why the code on disk is not what is being served."""
        self.settled = asyncio.Event()
        """Set once `serve` has tried the code, whatever came of it."""
        self._url = url
        self._environ = environ
        self._good: Code | None = None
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
            self.origin, self._good = origin, None
        self.settled.clear()

    def reload(self) -> None:
        self._reload.set()

    async def serve(self, store: Store) -> None:
        """Cancelling this leaves the hosts running, for the next daemon in this process to ask again."""
        self._good = self._good or await self.origin.last_good()
        self._reload.set()
        setbacks, has_crashed = 0, False
        while True:
            is_asked_for = self._reload.is_set()
            self._reload.clear()
            # A crash is no reason to put in service what happens to be on disk.
            if is_asked_for or not has_crashed or not await self._restore(store):
                await self._load(store, is_asked_for)
            self.settled.set()

            since = time.monotonic()
            has_crashed = await self._watch(store)
            if not self._reload.is_set():
                setbacks = 1 if time.monotonic() - since > _STEADY_S else setbacks + 1
                pause_ms = backoff_ms(
                    setbacks, _AFTER_CRASH_MS if has_crashed else _AFTER_ERROR_MS, _MAX_PAUSE_MS
                )
                await self._until_reload(timeout_s=pause_ms / 1000)

    async def close(self) -> None:
        await asyncio.gather(*(host.stop() for host in self._hosts))

    async def _load(self, store: Store, is_asked_for: bool) -> None:
        code: Code | None = None
        outcome: Loaded | Refused
        try:
            code = await self.origin.read()
            outcome = await self._replace(store, code)
        except ConfigError as error:
            outcome = Refused(LoadError(error.message))
        if isinstance(outcome, Loaded):
            assert code
            self._good, self.problem = code, None
            await self.origin.remember(code)
            await self._announce_loaded(store, outcome)
            return
        if (outcome.has_defined or not self.is_serving) and code != self._good:
            await self._restore(store)
        if is_asked_for or outcome.problem != self.problem:
            await self._announce_failed(store, outcome.problem)

    async def _restore(self, store: Store) -> bool:
        return self._good is not None and isinstance(await self._replace(store, self._good), Loaded)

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
        """Return when a reload is asked for, or nothing serves. Say whether the host has just ended."""
        if self._current is None:
            return False
        ended = self._current.ended
        await self._until_reload(ended)
        if not ended.done():
            return False
        self._current = None
        log.error("%s ended with the status %d, and will start again", self.origin.title, ended.result())
        await self._announce(store, "exited", {"app": self.origin.app, "status": ended.result()})
        return True

    async def _until_reload(self, *others: asyncio.Task[int], timeout_s: float | None = None) -> None:
        asked = asyncio.create_task(self._reload.wait())
        try:
            await asyncio.wait([asked, *others], timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
        finally:
            asked.cancel()

    async def _announce_loaded(self, store: Store, loaded: Loaded) -> None:
        log.info("%s has loaded, with %d definitions", self.origin.title, len(loaded.definitions))
        for warning in loaded.warnings:
            log.warning("%s", plain(warning))
        news = {"app": self.origin.app, "definitions": loaded.definitions, "warnings": loaded.warnings}
        await self._announce(store, "loaded", news)

    async def _announce_failed(self, store: Store, problem: LoadError) -> None:
        self.problem = problem
        log.error("%s", plain(self.describe_problem() or ""))
        news = {
            "app": self.origin.app,
            "file": problem.file,
            "line": problem.line,
            "message": problem.message,
            "serving": self.is_serving,
        }
        await self._announce(store, "failed", news)

    async def _announce(self, store: Store, change: str, news: object) -> None:
        await store.write_with_retry(
            lambda tx: events.append(tx, f"daemon.{self.origin.kind}.{change}", news)
        )

    def describe_problem(self) -> str | None:
        if self.problem:
            meanwhile = "its last good version is serving" if self.is_serving else "is not being served"
            return f"{self.origin.title} has an error, and {meanwhile}. {self.problem}"
        if self.settled.is_set() and not self.is_serving:
            return f"{self.origin.title} has lost its process, which is being started again."
        return None
