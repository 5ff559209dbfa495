"""A reader's process. Run as: -m kernovad.readers.child CPU_MS MEMORY_BYTES

It takes `Job`s on standard input, one at a time, and answers each on standard output. Every message is
MessagePack, after eight bytes that give its length.
"""

import contextlib
import os
import resource
import signal
import sys
import time
from pathlib import Path

import msgspec

from kernovad.readers import formats
from kernovad.readers.values import LENGTH_BYTES, Job, Progress, Reading, Refusal, Unreadable, framed

_INGEST_NICENESS = 10
_PROGRESS_EVERY_S = 0.5


def main(cpu_ms: int, memory_bytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # What a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    reported = 0.0

    def send(message: Progress | Reading | Refusal) -> None:
        answers.write(framed(message))
        answers.flush()

    def report(done: int, total: int) -> None:
        nonlocal reported
        if done == total or time.monotonic() - reported > _PROGRESS_EVERY_S:
            reported = time.monotonic()
            send(Progress(done, total))

    while length := int.from_bytes(sys.stdin.buffer.read(LENGTH_BYTES)):
        # Unhandled, this timer's signal ends the process, even in the middle of a library's native code.
        signal.setitimer(signal.ITIMER_PROF, cpu_ms / 1000)
        job = msgspec.msgpack.decode(sys.stdin.buffer.read(length), type=Job)
        # An ingest gives way to other work. Someone is waiting for any other read.
        _set_niceness(_INGEST_NICENESS if job.chunk_limits else 0)
        try:
            send(formats.run(job, report))
        except Unreadable as error:
            send(Refusal(str(error).encode(errors="replace").decode()))


def _set_niceness(niceness: int) -> None:
    """That of this process's session, which is its own. Unlike a process's niceness, it can be lowered again."""
    with contextlib.suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(niceness))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
