"""The processes that read files. One that takes too long or too much, or is cancelled, is simply ended."""

import asyncio
import contextlib
import signal
from collections.abc import Mapping

import msgspec

from kernova_client.protocol.rag import UnreadableDocument
from kernovad import children
from kernovad.config.memory import RagSettings
from kernovad.readers import formats
from kernovad.readers.values import (
    LENGTH_BYTES,
    ChunkLimits,
    File,
    Job,
    OnProgress,
    Progress,
    Reading,
    Refusal,
    Unreadable,
    framed,
)

_MAX_CONCURRENT = 2
_IDLE_S = 10.0
# A job is limited by CPU time, so that a busy machine does not fail it. Wall time is only a backstop.
_CLOCK_FACTOR = 10
# Plain text up to these sizes costs less to read here than to send to a child.
_MAX_INLINE_BYTES = 2**20
_MAX_INLINE_CHUNKED_BYTES = 2**14
_INHERITED = ("PYTHON", "LD_LIBRARY_PATH", "HOME")

_ANSWERS = msgspec.msgpack.Decoder(Progress | Reading | Refusal)


class Readers:
    def __init__(self, settings: RagSettings, environ: Mapping[str, str]) -> None:
        self._settings = settings
        self._environ = {name: value for name, value in environ.items() if name.startswith(_INHERITED)}
        # Ingests queue apart, so that a folder of them holds up no tool, attachment or mail.
        self._reading = asyncio.Semaphore(_MAX_CONCURRENT)
        self._chunking = asyncio.Semaphore(_MAX_CONCURRENT)
        self._idle: dict[children.Child, asyncio.TimerHandle] = {}
        self._stopping: set[asyncio.Task[None]] = set()

    async def read(
        self,
        file: File,
        chunk_limits: ChunkLimits | None = None,
        on_progress: OnProgress = lambda done, total: None,
    ) -> Reading:
        """A file as Markdown, or with `chunk_limits` as chunks. Raises `UnreadableDocument`, with the cause."""
        job = Job(file, chunk_limits)
        try:
            max_bytes = _MAX_INLINE_CHUNKED_BYTES if chunk_limits else _MAX_INLINE_BYTES
            if len(file.data) <= max_bytes and formats.is_plain(file):
                return await asyncio.to_thread(formats.run, job, on_progress)
            return await self.run(job, on_progress)
        except Unreadable as error:
            raise UnreadableDocument(f"{file.url or file.name or 'The document'} {error}") from None

    async def run(self, job: Job, on_progress: OnProgress) -> Reading:
        """Do a job in another process. Raises `Unreadable`."""
        async with self._chunking if job.chunk_limits else self._reading:
            return await self._read_in_child(job, on_progress)

    async def close(self) -> None:
        for child in list(self._idle):
            self._stop(child)
        await asyncio.gather(*self._stopping)

    async def _read_in_child(self, job: Job, on_progress: OnProgress) -> Reading:
        child, answer = await self._take(), None
        try:
            async with asyncio.timeout(self._settings.read_timeout_ms / 1000 * _CLOCK_FACTOR + _IDLE_S):
                answer = await _exchange(child.process, job, on_progress)
        except TimeoutError:
            raise self._too_slow() from None
        except asyncio.IncompleteReadError:
            if await child.process.wait() == 128 + signal.SIGPROF:
                raise self._too_slow() from None
            raise Unreadable(
                f"cannot be read: it is damaged, or needs more than {self._settings.read_memory_bytes >> 20} MiB "
                "of memory. Split it, or raise rag.read_memory_bytes."
            ) from None
        finally:
            if answer is None:
                self._stop(child)
            else:
                self._idle[child] = asyncio.get_running_loop().call_later(_IDLE_S, self._stop, child)
        if isinstance(answer, Refusal):
            raise Unreadable(answer.reason)
        return answer

    async def _take(self) -> children.Child:
        for child in reversed(list(self._idle)):
            if child.process.returncode is None:
                self._idle.pop(child).cancel()
                return child
        limits = (str(self._settings.read_timeout_ms), str(self._settings.read_memory_bytes))
        pipe = asyncio.subprocess.PIPE
        return await children.spawn(
            [*children.python_module("kernovad.readers.child"), *limits],
            self._environ,
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.DEVNULL,
        )

    def _stop(self, child: children.Child) -> None:
        async def stop() -> None:
            assert child.process.stdin and child.process.stdout
            child.process.stdin.close()
            # A process with a full pipe is never seen to end.
            await asyncio.gather(child.stop(), child.process.stdout.read())

        if timer := self._idle.pop(child, None):
            timer.cancel()
        self._stopping.add(task := asyncio.create_task(stop()))
        task.add_done_callback(self._stopping.discard)

    def _too_slow(self) -> Unreadable:
        return Unreadable(
            f"took more than {self._settings.read_timeout_ms / 1000:g} s to read, and was stopped. "
            "Split it, or raise rag.read_timeout_ms."
        )


async def _exchange(
    process: asyncio.subprocess.Process, job: Job, on_progress: OnProgress
) -> Reading | Refusal:
    assert process.stdin and process.stdout
    # uvloop refuses a write to a process that has ended already. The read then finds that out.
    with contextlib.suppress(RuntimeError):
        process.stdin.write(framed(job))
    while True:
        length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
        answer: Progress | Reading | Refusal = _ANSWERS.decode(await process.stdout.readexactly(length))
        if not isinstance(answer, Progress):
            return answer
        on_progress(answer.done, answer.total)
