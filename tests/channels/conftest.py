import pytest

from tests.support.slack import Slack
from tests.support.teams import BotFramework
from tests.support.telegram import Telegram
from tests.support.twilio import Twilio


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


@pytest.fixture
async def teams():
    async with BotFramework() as service:
        yield service


@pytest.fixture
async def twilio():
    async with Twilio() as service:
        yield service
