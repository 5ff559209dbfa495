"""The home daemon's side of the three kinds of job.

A model call is made wherever it gets a slot. Embedding and reading never depend on a worker: whatever one does not
answer, the home daemon does itself.
"""

import asyncio
import logging
import re
from collections.abc import Mapping, Sequence

from aiohttp.web import WebSocketResponse
from msgspec import structs

from kernova_client._wire import exception_of
from kernovad import clock
from kernovad.config.memory import RagSettings
from kernovad.engine import StepCall, Wait
from kernovad.memory.embedders.base import PROBE, Embedder, is_same_model
from kernovad.models.request import BYTES_PER_TOKEN, Completion, ModelRequest, OnText, Tokens, rough_tokens
from kernovad.models.service import Send
from kernovad.readers import values
from kernovad.readers.pool import Readers
from kernovad.temporal import frames
from kernovad.temporal.jobs import Job, JobQueue
from kernovad.temporal.route import reports

log = logging.getLogger(__name__)

# A run id that a caller chose may hold private data, so it is not sent to Temporal.
_GENERATED_RUN_ID = re.compile(r"run_[0-9a-f]{25}")
# Less text than this costs less to embed here than to send away.
_MIN_EMBEDDED_CHARS = 2000


async def call_model(
    queue: JobQueue, send_here: Send, call: StepCall, request: ModelRequest, on_text: OnText | None
) -> Completion:
    run = call.run
    priority = min(max(3 - round(run.priority / 10), 1), 5)
    job = Job(frames.MODEL_CALL, priority, run.id if _GENERATED_RUN_ID.fullmatch(run.id) else None)
    async with queue.assign(job) as worker:
        if worker is None:
            return await send_here(call, request, on_text)
        if completion := await _call_on_worker(worker, request, on_text):
            return completion
    # The worker was lost. The step begins again, as after a crash, and uses up no retry.
    raise Wait("another worker", clock.now())


async def _call_on_worker(
    worker: WebSocketResponse, request: ModelRequest, on_text: OnText | None
) -> Completion | None:
    on_reasoning, streamed_chars = request.on_reasoning, 0
    frame = frames.CallModel(structs.replace(request, on_reasoning=None), bool(on_text), bool(on_reasoning))
    try:
        async for report in reports(worker, frame):
            match report:
                case frames.Text(text) if on_text:
                    streamed_chars += len(text)
                    on_text(text)
                case frames.Reasoning(text) if on_reasoning:
                    streamed_chars += len(text)
                    on_reasoning(text)
                case frames.Completed(completion):
                    return completion
                case frames.Failed(failure):
                    raise exception_of(failure)
    except asyncio.CancelledError as cancelled:
        # The provider charges for what the worker has sent it. `spent_before` reads this estimate.
        spent = Tokens(rough_tokens(request.messages, request.tools), streamed_chars // BYTES_PER_TOKEN)
        cancelled.args += (spent,)
        raise
    return None


class OffloadedReaders(Readers):
    def __init__(self, settings: RagSettings, environ: Mapping[str, str], queue: JobQueue) -> None:
        super().__init__(settings, environ)
        self._queue = queue

    async def run(self, job: values.Job, on_progress: values.OnProgress) -> values.Reading:
        async with self._queue.assign(Job(frames.READ)) as worker:
            if worker is not None:
                async for report in reports(worker, frames.Read(job)):
                    if isinstance(report, values.Reading):
                        return report
                    if not isinstance(report, values.Progress):
                        break
                    on_progress(report.done, report.total)
        return await super().run(job, on_progress)


class OffloadedEmbedder(Embedder):
    """Has workers embed what is stored. A query is embedded here, since someone is waiting for it."""

    def __init__(self, queue: JobQueue, setting: str | None, own: Embedder) -> None:
        self.name = own.name
        self.max_tokens = own.max_tokens
        self.knows_meaning = own.knows_meaning
        self.may_download = own.may_download
        self._queue = queue
        self._setting = setting
        self._own = own
        self._has_warned = False

    def why_unavailable(self) -> str | None:
        return self._own.why_unavailable()

    async def embed(self, texts: Sequence[str], *, query: bool) -> list[bytes]:
        return await self._own.embed(texts, query=query)

    async def embed_for(self, owners: Sequence[str], texts: Sequence[str], *, query: bool) -> list[bytes]:
        moves = self._own.is_portable and not query and sum(map(len, texts)) >= _MIN_EMBEDDED_CHARS
        if moves and (vectors := await self._embed_on_worker([PROBE, *texts])):
            # One name may mean another model on another machine, and their vectors must never be mixed.
            (probe,) = await self._own.embed([PROBE], query=False)
            if is_same_model(probe, vectors[0]):
                return vectors[1:]
            if not self._has_warned:
                self._has_warned = True
                log.warning("A worker has another model as %s, so its vectors are not used.", self.name)
        return await self._own.embed_for(owners, texts, query=query)

    async def close(self) -> None:
        await self._own.close()

    async def _embed_on_worker(self, texts: list[str]) -> list[bytes] | None:
        async with self._queue.assign(Job(frames.EMBED)) as worker:
            if worker is not None:
                async for report in reports(worker, frames.Embed(self._setting, self.name, texts)):
                    return report.vectors if isinstance(report, frames.Embedded) else None
        return None
