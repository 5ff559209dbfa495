"""Running a command to its end, within a time and a size of output."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, json

from kernova_client.protocol.tools import ToolFailed
from kernovad import children


class Captured(Struct, frozen=True):
    exit_code: int
    stdout: str
    stderr: str
    exceeded: Literal["time", "output"] | None
    """The limit for which it was stopped."""

    def report(self, max_chars: int | None = None) -> dict[str, Any]:
        """To fit in `max_chars` of JSON, each stream loses its middle: how a command ended is in its tail."""
        kept = max_chars or max(len(self.stdout), len(self.stderr))
        while True:
            report = {
                "exitCode": self.exit_code,
                "stderr": _head_and_tail(self.stderr, kept),
                "stdout": _head_and_tail(self.stdout, kept),
            }
            if max_chars is None or kept < 2 or len(json.encode(report).decode()) <= max_chars:
                return report
            kept = kept * 3 // 4


def _head_and_tail(text: str, chars: int) -> str:
    if len(text) <= chars:
        return text
    head = chars // 2
    return f"{text[:head]}\n[Cut: {len(text) - chars} characters.]\n{text[len(text) - chars + head :]}"


async def capture(
    command: Sequence[str],
    env: Mapping[str, str],
    *,
    stdin: bytes,
    timeout_ms: int,
    max_bytes: int,
    cwd: Path | None = None,
) -> Captured:
    """However this ends, no process of the command's is left."""
    if any("\0" in word for word in command):
        raise ToolFailed("A command cannot hold a NUL character.")
    pipe = asyncio.subprocess.PIPE
    try:
        child = await children.spawn(command, env, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd)
    except (OSError, ValueError) as error:
        raise ToolFailed(f"The command cannot be started: {error}.") from None
    process, stdout, stderr = child.process, bytearray(), bytearray()
    assert process.stdin and process.stdout and process.stderr
    exceeded: Literal["time", "output"] | None = None
    finished = asyncio.Event()

    async def collect(stream: asyncio.StreamReader, kept: bytearray) -> None:
        nonlocal exceeded
        # It reads on past the limit, because a process with a full pipe is never seen to end.
        while chunk := await stream.read(2**16):
            room = max_bytes - len(stdout) - len(stderr)
            kept += chunk[:room]
            if len(chunk) > room:
                exceeded = exceeded or "output"
                finished.set()

    reading = asyncio.gather(collect(process.stdout, stdout), collect(process.stderr, stderr), process.wait())
    reading.add_done_callback(lambda _: finished.set())
    try:
        # uvloop refuses a write to a command that has ended already.
        with contextlib.suppress(RuntimeError):
            process.stdin.write(stdin)
        process.stdin.close()
        async with asyncio.timeout(timeout_ms / 1000):
            await finished.wait()
    except TimeoutError:
        exceeded = "time"
    finally:
        await child.stop()
    *_, exit_code = await reading
    return Captured(exit_code, stdout.decode(errors="replace"), stderr.decode(errors="replace"), exceeded)
