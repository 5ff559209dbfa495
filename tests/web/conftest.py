import os

import pytest

from tests.support.browser import CHROMIUM, chromium, new_tab
from tests.support.web_app import APPLET_SDK, applet_site


def pytest_itemcollected(item):
    """One worker runs them all, so that they share one browser."""
    item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture
def settings():
    return {
        "gateway": {"port": 0},
        "models": {"prices": {"openai/scripted": {"input": 1000, "output": 2000}}},
    }


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    with chromium() as address:
        yield address


@pytest.fixture
async def tab(browser):
    """Each daemon has a port of its own, so each test has an origin of its own, with nothing stored."""
    async with new_tab(browser) as opened:
        yield opened
    assert opened.faults == []


@pytest.fixture
async def applet():
    if not APPLET_SDK.exists() and not os.environ.get("CI"):
        pytest.skip("needs the Web Applets SDK: run `npm ci`")
    async with applet_site() as url:
        yield url
