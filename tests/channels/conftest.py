import pytest

from tests.support.slack import Slack
from tests.support.telegram import Telegram


@pytest.fixture
def settings():
    return {"gateway": {"port": 0, "origins": ["http://localhost:5173"]}}


@pytest.fixture
async def slack():
    async with Slack() as service:
        yield service


@pytest.fixture
async def telegram():
    async with Telegram() as service:
        yield service
    assert service.violations == []
