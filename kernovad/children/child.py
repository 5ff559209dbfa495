"""Starting and stopping a child."""

import asyncio
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_KEEPER = Path(__file__).with_name("keeper.py")


class Child:
    def __init__(self, process: asyncio.subprocess.Process, lifeline: int) -> None:
        self.process = process
        """The keeper. Its pipes and exit status are the command's; a signal shows as 128 plus its number."""
        self._lifeline: int | None = lifeline

    async def stop(self) -> None:
        """End the whole process tree: SIGTERM, then SIGKILL after two seconds. Safe to call again."""
        if self._lifeline is not None:
            os.close(self._lifeline)
            self._lifeline = None
        await self.process.wait()


def python_module(name: str) -> list[str]:
    """The command that runs a module on the daemon's Python, whatever lies in the working folder."""
    return [sys.executable, "-P", "-m", name]


async def spawn(command: Sequence[str], env: Mapping[str, str], **options: Any) -> Child:
    """Start a command. `options` are those of `subprocess.Popen`. The caller must `stop` it in the end."""
    theirs, ours = os.pipe()
    options.setdefault("stdin", asyncio.subprocess.DEVNULL)
    try:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", "-S", str(_KEEPER), str(theirs), *command),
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
