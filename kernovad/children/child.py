"""Starts and stops a child process."""

import asyncio
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_REAPER = Path(__file__).with_name("reaper.py")


class Child:
    def __init__(self, process: asyncio.subprocess.Process, stop_pipe: int) -> None:
        self.process = process
        """The reaper process. It has the command's pipes and exit status; a signal shows as 128 plus its number."""
        self._stop_pipe: int | None = stop_pipe

    async def stop(self) -> None:
        """End the whole process tree: SIGTERM, then SIGKILL after two seconds. Safe to call again."""
        if self._stop_pipe is not None:
            os.close(self._stop_pipe)
            self._stop_pipe = None
        await self.process.wait()


def python_module(name: str) -> list[str]:
    """The command that runs a module with the daemon's Python. The working folder is kept off its import path."""
    return [sys.executable, "-P", "-m", name]


async def spawn(command: Sequence[str], env: Mapping[str, str], **options: Any) -> Child:
    """Start a command. `options` are those of `subprocess.Popen`. The caller must `stop` it in the end."""
    theirs, ours = os.pipe()
    options.setdefault("stdin", asyncio.subprocess.DEVNULL)
    try:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", "-S", str(_REAPER), str(theirs), *command),
            env=dict(env),
            pass_fds=[theirs, *options.pop("pass_fds", ())],
            start_new_session=True,
            **options,
        )
    except BaseException:
        os.close(ours)
        raise
    finally:
        os.close(theirs)
    return Child(process, ours)
