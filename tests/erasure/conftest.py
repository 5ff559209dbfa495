import subprocess
import zipfile

import pytest

from kernova_client import AGENT_TOOLS


@pytest.fixture
def settings():
    return {"built_in_tools": {"enabled": [*AGENT_TOOLS, "http-fetch", "file-write"]}}


@pytest.fixture
def holders(daemon):
    """The files of the data folder, and of any zip in it, whose name or bytes hold a text in any case."""

    def contents():
        for path in daemon.data_dir.rglob("*"):
            name = str(path.relative_to(daemon.data_dir))
            if path.suffix == ".zip":
                with zipfile.ZipFile(path) as archive:
                    yield from ((f"{name}/{each}", archive.read(each)) for each in archive.namelist())
            else:
                yield name, read_apart(path) if path.is_file() else b""

    return lambda text: [name for name, data in contents() if text.encode() in (name.encode() + data).lower()]


def read_apart(path):
    """To close a file in the daemon's own process would drop SQLite's locks on it."""
    return subprocess.run(["cat", path], capture_output=True, check=True).stdout
