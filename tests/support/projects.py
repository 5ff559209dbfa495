"""Project folders, and `kernova dev` in a process that can be killed."""

import asyncio
import contextlib
import re
import sys
import textwrap

from tests.support.waiting import eventually

VERSION = """
import os
from kernova_client import tool

@tool
def version():
    return {}

@tool
def pid():
    return os.getpid()
"""

SLOW = """
import pathlib, time
from kernova_client import tool

@tool
def slow():
    with open("effects", "a") as effects:
        effects.write("x")
    while not pathlib.Path("go").exists():
        time.sleep(0.01)
    return {}
"""


def write(project, path, source):
    file = project / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(source if isinstance(source, bytes) else textwrap.dedent(source).lstrip("\n").encode())


async def output_of(kernel, name):
    result = await kernel.tools.invoke(name=name, arguments={})
    assert result.success, result.error
    return result.output


class Dev:
    def __init__(self, project, data_dir):
        self.url = f"unix://{data_dir}/kernova.sock"
        self._project, self._data_dir = project, data_dir
        self._log = data_dir.with_suffix(".trace")
        self._seen = 0

    @property
    def trace(self):
        return self._log.read_text()

    async def start(self):
        with self._log.open("a") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "kernovad", "dev", "--port=0", "--data-dir", self._data_dir),
                cwd=self._project,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.gateway = (await self.shows(r"Listening on (\S+),"))[1]

    async def shows(self, pattern):
        """Wait for this to be printed, after whatever was last waited for."""
        try:
            match = await eventually(lambda: re.compile(pattern).search(self.trace, self._seen))
        except TimeoutError:
            raise AssertionError(f"The trace lacks {pattern}:\n{self.trace}") from None
        self._seen = match.end()
        return match

    async def kill(self):
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.kill()
        assert "Traceback" not in self.trace
