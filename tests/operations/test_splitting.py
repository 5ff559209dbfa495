"""Moving owners to a new daemon, by the commands on the manual's page."""

import asyncio
import re
import shlex
from pathlib import Path

import pytest

from kernova_client import Kernova, WebhookChannelAdapter
from kernovad.cli.control import stop_daemon
from tests.support.daemons import ROOT, InProcessDaemon, cli
from tests.support.model_server import goal_of
from tests.support.waiting import eventually

PAGE = (ROOT / "docs/how-to/growing.md").read_text()
COMMANDS = re.search(r"### Move owners.*?```sh\n(.*?)```", PAGE, re.DOTALL)[1]
HOMES = {"west": ["bob"], "east": ["ada", "eve"]}


@pytest.fixture
async def west(model, tmp_path):
    """A stopped daemon, in which each owner has a thread, a memory, and a run that was cut short."""
    async with (
        InProcessDaemon(tmp_path / "west", {"gateway": {"port": 0}}) as daemon,
        Kernova.create(url=daemon.url, name="shop") as app,
    ):
        app.channel("alerts", WebhookChannelAdapter())
        await app.ask("Hello")
        for owner in ("ada", "bob", "eve"):
            await app.ask(f"I am {owner}", owner=owner, thread_id="chat")
            await app.get_kernel().memory.remember(f"{owner} likes tea", owner=owner)
        model.requests.clear()
        model.default = lambda _request: asyncio.Event().wait()
        for owner in ("ada", "bob", "eve"):
            await app.submit(f"Finish for {owner}", owner=owner, run_id=f"job-{owner}")
        await eventually(lambda: len(model.requests) == 3)
    Path("west/kernova.toml").write_text("gateway.port = 0\n")
    model.requests.clear()
    model.default = "Finished"
    yield
    for folder in HOMES:
        await asyncio.to_thread(stop_daemon, tmp_path / folder)


async def test_moved_owners_keep_everything_and_no_run_finishes_twice(west, model):
    for line in filter(None, COMMANDS.splitlines()):
        code, _, error = await cli(*shlex.split(line, comments=True)[1:])
        assert code == 0, f"{line}: {error}"

    for home, owners in HOMES.items():
        async with Kernova.create(data_dir=home, name="shop") as app:
            kernel = app.get_kernel()
            assert [each.owner for each in (await kernel.owners.list()).items if each.threads] == owners
            assert len((await kernel.channels.list()).items) == (home == "west")
            for owner in owners:
                assert (await kernel.runs.wait(f"job-{owner}")).status == "completed"
                said = await kernel.threads.messages("chat", owner=owner)
                assert [each.content for each in said.items] == [f"I am {owner}", "ok"]
                (recalled,) = await kernel.memory.recall("tea", owner=owner)
                assert recalled.content == f"{owner} likes tea"
    assert sorted(map(goal_of, model.requests)) == ["Finish for ada", "Finish for bob", "Finish for eve"]
