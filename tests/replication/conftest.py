import os

import pytest

from kernovad.replication import rounds
from tests.support import s3


@pytest.fixture(autouse=True)
def only_test_credentials(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "LITESTREAM_"))]:
        monkeypatch.delenv(name)
    for name, value in (
        s3.VARIABLES | {"AWS_SHARED_CREDENTIALS_FILE": os.devnull, "AWS_CONFIG_FILE": os.devnull}
    ).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def replica(tmp_path):
    return tmp_path / "replica"


@pytest.fixture
def mode():
    return "sync"


@pytest.fixture
def settings(replica, mode):
    return {"replication": {"url": replica.as_uri(), "mode": mode}, "rate_limits": {"requests_per_minute": 0}}


@pytest.fixture
def impatient(monkeypatch):
    """New work is refused after a moment's outage, and not after ten seconds."""
    monkeypatch.setattr(rounds, "REFUSE_AFTER_S", 0.3)
