import contextlib
import gc
import os
import signal
from datetime import UTC, datetime, timedelta

import apsw
import pytest

from kernova_client import Kernova
from kernovad.events.catalog import is_listed, is_reserved
from kernovad.store.extensions import load_extensions
from kernovad.store.migrate import migrate
from tests.support.daemons import DaemonProcess, InProcessDaemon
from tests.support.model_server import ModelServer
from tests.support.temporal import TemporalServer

PROVIDER_PREFIXES = (
    "KERNOVA_",
    "OPENAI_",
    "ANTHROPIC_",
    "GEMINI_",
    "GOOGLE_API",
    "VOYAGE_",
    "OLLAMA_",
    "LLM_",
    "OTEL_",
)


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, and the programs under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Each full collection would otherwise walk all that the tests have imported."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_timeout_set_timer(settings):
    """The alarm may land in a task that nobody awaits, so it rings again until the test has ended."""
    result = yield
    if settings.method == "signal":
        signal.setitimer(signal.ITIMER_REAL, settings.timeout, 10)
    return result


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the developer's keys, daemon or working folder."""
    for name in list(os.environ):
        if name.startswith(PROVIDER_PREFIXES) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("KERNOVA_MODELS__DETECT_OLLAMA", "false")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("KERNOVA_EMBEDDER", "mock")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
async def model(isolated, monkeypatch):
    """A scripted model, which is the default of every daemon that the test starts."""
    async with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("KERNOVA_MODEL", "openai/scripted")
        yield server
    assert server.violations == []


@pytest.fixture
def housekeeping_later(isolated, monkeypatch):
    """The daemon's own schedules are due only if the test moves the clock, at whatever time it is run."""
    soon, later = (datetime.now(UTC) + timedelta(hours=hours) for hours in (0.5, 12.5))
    for name in ("DECAY", "CLEANUP"):
        monkeypatch.setenv(f"KERNOVA_MEMORY__{name}_CRON", f"{soon.minute} * * * *")
    monkeypatch.setenv("KERNOVA_MEMORY__CONSOLIDATION_CRON", f"{later.minute} {later.hour} * * *")


@pytest.fixture
async def process(model, housekeeping_later, tmp_path):
    """A daemon in a process of its own, not yet started."""
    daemon = DaemonProcess(tmp_path / "data")
    yield daemon
    await daemon.kill()
    assert "Traceback" not in daemon.log


@pytest.fixture
def settings():
    """A module overrides this, or parametrises it, to configure `daemon`."""
    return {}


@pytest.fixture(scope="session")
def empty_database():
    """Migrated once, since that would be a quarter of a usual test. Other daemons still make their own."""
    with contextlib.closing(apsw.Connection(":memory:")) as database:
        load_extensions(database)
        migrate(database)
        yield database


@pytest.fixture
async def daemon(model, housekeeping_later, settings, empty_database, tmp_path, caplog):
    """A running daemon on the test's own loop, behind a real socket. `clock.jump` moves its time."""
    path = tmp_path / "data/kernova.db"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        empty_database.execute("UPDATE engine SET id = ?1, database_id = ?1", (os.urandom(8).hex(),))
        path.write_bytes(empty_database.serialize("main"))
    async with InProcessDaemon(tmp_path / "data", settings) as running:
        yield running
    with contextlib.closing(apsw.Connection(str(path))) as database:
        types = [type for (type,) in database.execute("SELECT DISTINCT type FROM events")]
    assert [type for type in types if is_reserved(type) and not is_listed(type)] == []
    logged = caplog.get_records("call") + caplog.get_records("teardown")
    faults = [record for record in logged if record.exc_info and record.name != "kernova"]
    assert [record.getMessage() for record in faults] == []


@pytest.fixture
async def app(daemon):
    async with Kernova.create(url=daemon.url, name="test") as connected:
        yield connected


@pytest.fixture
def kernel(app):
    return app.get_kernel()


@pytest.fixture(scope="session")
def temporal():
    """A Temporal server, for tests marked `needs_temporal`. Each data folder has its own queues on it."""
    with TemporalServer() as server:
        yield server
