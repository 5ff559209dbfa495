import asyncio

import pytest

from kernovad.tui.views import approvals
from tests.support.dashboard import dashboard


@pytest.fixture(autouse=True)
def quick_reader(monkeypatch):
    monkeypatch.setattr(approvals, "_READING_S", 0)


@pytest.fixture
async def ui(daemon):
    # Textual's context variables must be set and reset in one task, which a fixture's two halves are not.
    opened, done = asyncio.Future(), asyncio.Event()

    async def hold():
        async with dashboard(daemon.url) as operator:
            opened.set_result(operator)
            await done.wait()

    task = asyncio.create_task(hold())
    await asyncio.wait([task, opened], return_when=asyncio.FIRST_COMPLETED)
    yield opened.result() if opened.done() else task.result()
    done.set()
    await task


@pytest.fixture
async def restarts(app):
    """A tool that needs approval, and the arguments of each call that reached it."""
    calls = []
    app.tool("restart", execute=lambda params: calls.append(params) or "restarted", requires_approval=True)
    app.agent("sre", tools=["restart"])
    return calls
