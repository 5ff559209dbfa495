import pytest


@pytest.fixture
def settings():
    return {"gateway": {"port": 0, "origins": ["http://localhost:5173"]}}
