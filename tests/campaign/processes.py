"""The processes that a campaign kills. Each is forked from a parent that has imported everything."""

import asyncio
import contextlib
import itertools
import multiprocessing
import os
import random
import signal
import threading
from pathlib import Path
from typing import NamedTuple

import aiohttp

from kernova_client import Kernova
from kernova_client.errors import DaemonUnavailable
from kernovad.daemon.process import run_daemon
from tests.campaign import faults, shop
from tests.campaign.breakages import BREAKAGES
from tests.campaign.jobs import KINDS, Customer
from tests.campaign.ledger import Ledger

_IMPORTED_ON_DEMAND = [
    "kernovad.automation.timers",
    "kernovad.channels.adapters.webhook",
    "kernovad.gateway.listener",
    "kernovad.memory.search.matcher",
    "kernovad.models.direct",
    "kernovad.server.openai",
    "kernovad.server.websocket",
    "tzlocal",
]
_PAUSE_S = 0.15
_MAX_OPEN_JOBS = 12
_DRAIN_MS = 40_000
_REASKING_S = 0.3

FORKS = multiprocessing.get_context("forkserver")
PRELOADED = [__name__, *_IMPORTED_ON_DEMAND]
FORKS.set_forkserver_preload(PRELOADED)


class Site(NamedTuple):
    """Where everything of one campaign is."""

    folder: Path
    port: int = 0

    @property
    def data_dir(self):
        return self.folder / "data"

    @property
    def url(self):
        return f"unix://{self.data_dir}/kernova.sock"

    @property
    def log(self):
        return self.folder / "processes.log"

    @property
    def enough(self):
        """Once this file exists, no client starts another job."""
        return self.folder / "enough"

    @property
    def wanted(self):
        """While the campaign waits for a point, this file names a kind of job that leads to it."""
        return self.folder / "wanted"

    def ledger(self):
        return Ledger(self.folder / "ledger.jsonl")


class Victim:
    def __init__(self, site, main, *arguments, armed="", fuse=None):
        self.arguments = arguments
        self.fuse = fuse or faults.Fuse(FORKS)
        if armed:
            self.fuse.arm(armed)
        self._process = FORKS.Process(target=_as_child, args=(main, site, self.fuse, *arguments), daemon=True)
        self._process.start()
        self.pid = self._process.pid

    @property
    def exit_code(self):
        return self._process.exitcode

    def send(self, number):
        if self.exit_code is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    async def ended(self):
        while self.exit_code is None:
            await asyncio.sleep(0.005)
        return self.exit_code


def _as_child(main, site, *arguments):
    def end_with_campaign():
        multiprocessing.parent_process().join()
        os._exit(1)

    threading.Thread(target=end_with_campaign, daemon=True).start()
    os.dup2(os.open(site.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    main(site, *arguments)


def daemon(site, fuse, settings, breakage):
    # No key or setting of whoever runs the campaign may reach the daemon.
    os.environ.clear()
    faults.install_in_daemon(fuse)
    if breakage:
        BREAKAGES[breakage]()
    run_daemon(site.data_dir, settings, lambda _stop: None)


def client(site, fuse, number, seed, inherited):
    faults.install_in_client(fuse)
    asyncio.run(_serve_and_load(site, fuse, number, random.Random(f"{seed} {number}"), inherited))


async def connect(site):
    while True:
        with contextlib.suppress(DaemonUnavailable):
            return await Kernova.create(url=site.url, name=shop.APP)
        await asyncio.sleep(0.05)


async def _serve_and_load(site, fuse, number, chance, inherited):
    """Start jobs until there have been enough, see them through, and then serve handlers until killed."""
    ledger, app = site.ledger(), await connect(site)
    is_replaced = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, is_replaced.set)
    shop.serve_handlers(app, ledger, fuse, version=number)
    ledger.note("connected", pid=os.getpid(), instance=app._client.connection._instance_id)
    app._client.connection.on_reconnect.append(lambda: ledger.note("reconnected", pid=os.getpid()))
    await app.ready()

    async with aiohttp.ClientSession() as http, asyncio.TaskGroup() as group:
        customer = Customer(app, ledger, http, f"http://127.0.0.1:{site.port}/hooks/orders")
        jobs = [group.create_task(customer.see_through(job), name=job) for job in inherited]
        for count in itertools.count():
            await asyncio.sleep(chance.uniform(0, 2 * _PAUSE_S))
            if is_replaced.is_set():
                await _drain_and_exit(app, jobs)
            if site.enough.exists():
                break
            job = f"job-{_next_kind(site, chance)}-{number}-{count}"
            jobs = [each for each in jobs if not each.done()]
            if app._client.connection.wire and len(jobs) < len(inherited) + _MAX_OPEN_JOBS:
                ledger.note("begun", job=job, pid=os.getpid())
                jobs.append(group.create_task(customer.see_through(job), name=job))
    ledger.note("finished", pid=os.getpid())
    await asyncio.Event().wait()


def _next_kind(site, chance):
    (kind,) = chance.choices(list(KINDS), [each.weight for each in KINDS.values()])
    is_steered = chance.random() < 0.5
    with contextlib.suppress(FileNotFoundError):
        return (is_steered and site.wanted.read_text()) or kind
    return kind


async def _drain_and_exit(app, jobs):
    """A deploy. The next process takes over the jobs, except streams, which `close` would cancel."""
    await asyncio.gather(*(job for job in jobs if shop.kind_of(job.get_name()) == "stream"))
    # A daemon that has just been killed may have noted a call for this process, and never sent it.
    await app.get_kernel().daemon.status()
    await asyncio.sleep(_REASKING_S)
    await app.close(drain_ms=_DRAIN_MS)
    os._exit(0)
