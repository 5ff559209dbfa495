"""A Temporal worker's side of the three kinds of job."""

import asyncio
import logging
import platform
from collections.abc import Callable, Mapping

from msgspec import structs

from kernova_client._wire import failure_of
from kernova_client.errors import InternalError, KernovaError, ModelAuthError, ModelNotConfigured
from kernovad.config import Settings
from kernovad.memory.embedders.base import PROBE, Embedder, EmbedderDown
from kernovad.memory.embedders.choice import choose_embedders
from kernovad.models.endpoints import Endpoints
from kernovad.models.local.server import LocalServer
from kernovad.models.transports import Transports
from kernovad.readers.pool import Readers
from kernovad.readers.values import Progress, Unreadable
from kernovad.temporal import frames

log = logging.getLogger(__name__)

OnReport = Callable[[frames.Report], None]

# How long a batch waits for its embedder to load, and how long one that failed to load is left alone.
_LOAD_WAIT_S = 2.0
_RELOAD_S = 60.0


class Activities:
    def __init__(self, settings: Settings, environ: Mapping[str, str]) -> None:
        self._settings = settings
        self._environ = environ
        self._endpoints = Endpoints(settings, environ)
        self._transports = Transports(settings.models, LocalServer(settings.models.local, environ, print))
        self._readers = Readers(settings.rag, environ)
        self._embedders: dict[str, Embedder] = {}
        """By name, those that have answered."""
        self._loading: dict[str, asyncio.Task[None]] = {}

    async def perform(self, request: frames.Request, report: OnReport) -> None:
        """Do a job. Its last report is the outcome, even if an earlier one could not be encoded."""
        try:
            match request:
                case frames.CallModel():
                    report(await self._call_model(request, report))
                case frames.Embed():
                    report(await self._embed(request))
                case frames.Read(job):
                    report(await self._readers.run(job, lambda done, total: report(Progress(done, total))))
        except (EmbedderDown, Unreadable):
            report(frames.Declined())
        except Exception as error:
            report(frames.Failed(failure_of(_reportable_error(error))))

    async def close(self) -> None:
        for task in self._loading.values():
            task.cancel()
        await asyncio.gather(*self._loading.values(), return_exceptions=True)
        for embedder in self._embedders.values():
            await embedder.close()
        await self._readers.close()
        await self._transports.close()

    async def _call_model(self, frame: frames.CallModel, report: OnReport) -> frames.Completed:
        def write(text: str) -> None:
            report(frames.Text(text))

        def reason(text: str) -> None:
            report(frames.Reasoning(text))

        request = structs.replace(frame.request, on_reasoning=reason if frame.wants_reasoning else None)
        endpoint = self._endpoints.endpoint(request.model.partition("/")[0])
        return frames.Completed(
            await self._transports.remote(endpoint, request, write if frame.wants_text else None)
        )

    async def _embed(self, frame: frames.Embed) -> frames.Embedded | frames.Declined:
        """A download goes on in the background, so that the home daemon's index does not wait for it."""
        name = frame.embedder
        if name not in self._embedders and name not in self._loading:
            loading = self._loading[name] = asyncio.create_task(self._load(frame.setting, name))
            await asyncio.wait([loading], timeout=_LOAD_WAIT_S)
        if name not in self._embedders:
            return frames.Declined()
        return frames.Embedded(await self._embedders[name].embed(frame.texts, query=False))

    async def _load(self, setting: str | None, name: str) -> None:
        settings = structs.replace(
            self._settings, memory=structs.replace(self._settings.memory, embedder=setting)
        )
        embedders = choose_embedders(settings, self._environ, lambda _notice: None, None)
        embedder = next((each for each in embedders if each.name == name), None)
        try:
            if embedder is None:
                raise EmbedderDown(
                    f"Here, `{setting}` means another model. Name it in full in memory.embedder."
                )
            if reason := embedder.why_unavailable():
                raise EmbedderDown(reason)
            await embedder.embed([PROBE], query=False)
        except EmbedderDown as error:
            log.warning("This worker leaves embedding with %s to the home daemon. %s", name, error)
            asyncio.get_running_loop().call_later(_RELOAD_S, self._loading.pop, name)
        else:
            self._embedders[name] = embedder
        finally:
            if embedder and name not in self._embedders:
                await embedder.close()


def _reportable_error(error: Exception) -> KernovaError:
    if isinstance(error, ModelAuthError | ModelNotConfigured):
        return type(error)(f"On the worker {platform.node()}: {error.message}", **error.data)
    if isinstance(error, KernovaError):
        return error
    log.error("A job met an unexpected error", exc_info=error)
    return InternalError(f"The worker {platform.node()} met an unexpected error. Its log has the details.")
