import pytest

from tests.support.slack import Slack


@pytest.fixture
def settings():
    return {"gateway": {"port": 0, "origins": ["http://localhost:5173"]}}


@pytest.fixture
async def slack():
    async with Slack() as service:
        yield service
