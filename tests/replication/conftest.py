import os
from unittest import mock

import pytest

from kernovad.replication import rounds
from tests.support import s3


@pytest.fixture(autouse=True)
def only_test_credentials():
    with mock.patch.dict(os.environ):
        s3.use_only_test_credentials(os.environ)
        yield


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
