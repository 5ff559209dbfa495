import pytest

from tests.support.gateway import gateway_url, new_token
from tests.support.temporal import WorkerProcess


@pytest.fixture
def engine():
    """A test parametrises this to add to `[engine]`."""
    return {}


@pytest.fixture
def settings(temporal, engine):
    return {"engine": {"backend": "temporal", "address": temporal.address} | engine, "gateway": {"port": 0}}


@pytest.fixture
async def workers(temporal, tmp_path, monkeypatch):
    """Gives a function that makes a worker, not yet started, for the daemon that an app is connected to."""
    # On a busy machine, the home daemon would take back a job that a test means for a worker.
    monkeypatch.setattr("kernovad.temporal.jobs._RESERVED_S", 20)
    made = []

    async def make(app, role="admin"):
        url, token = (
            await gateway_url(app, "ws"),
            await new_token(app, role, **({"owner": "ann"} if role == "user" else {})),
        )
        made.append(WorkerProcess(tmp_path / f"worker-{len(made)}", url, token, temporal.address))
        return made[-1]

    yield make
    for worker in made:
        await worker.kill()
        assert "Traceback" not in worker.log
