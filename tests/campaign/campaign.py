"""A campaign: the plan of kills that a seed gives, and carrying it out under load."""

import asyncio
import contextlib
import itertools
import random
import signal
import socket
import time
from typing import NamedTuple

from tests.campaign import faults, outside, processes, shop, temporal
from tests.campaign.jobs import KINDS
from tests.campaign.ledger import now
from tests.campaign.processes import Site, Victim
from tests.support.gateway import new_token

CLIENTS = 3
AT_RANDOM, AT_START = "at a random moment", "while starting"
STARTING_POINTS = [AT_START, AT_START, *faults.RECOVERY_POINTS]

# A point is missed once this much time has passed and this much work has been done, however slow the machine is.
_POINT_MS, _POINT_EFFECTS = 10_000, 150
# How long nothing may happen before the campaign gives up. A run that was often interrupted may wait for 30 s.
_STALL_S = 90.0
# A restart gives every absent client its grace anew, so without a lull no outcome would be called unknown.
_KILLS_BETWEEN_LULLS = 50
_KILLS_BETWEEN_DEPLOYS = 10
_KILLS_BETWEEN_LOST_WORKERS = 5


class Kill(NamedTuple):
    client: int | None
    """None for the daemon."""
    point: str
    effects: int
    """How many effects to wait for first, so that the kill meets work in flight on a machine of any speed."""
    delay_s: float


def plan(seed, count):
    return list(itertools.islice(endless_plan(seed), count))


def endless_plan(seed):
    """Half the kills are at named points, which are dealt out in turn so that a long campaign meets each."""
    chance = random.Random(seed)
    daemon_points, client_points = (
        itertools.cycle(chance.sample(list(points), len(points)))
        for points in (faults.DAEMON_POINTS, faults.CLIENT_POINTS)
    )
    while True:
        client = chance.randrange(CLIENTS) if chance.random() < 0.4 else None
        points = daemon_points if client is None else client_points
        point = next(points) if chance.random() < 0.5 else AT_RANDOM
        yield Kill(client, point, chance.randrange(5), chance.uniform(0, 0.1))
        if client is None and chance.random() < 0.15:
            yield Kill(None, chance.choice(STARTING_POINTS), 0, chance.uniform(0, 0.2))


def settings_for(site, model_url, grace_ms):
    return {
        "models": {"default": "openai/scripted", "detect_ollama": False},
        "providers": {"openai": {"base_url": model_url}},
        "memory": {"embedder": "mock", "thread_window": 12},
        "built_in_tools": {"enabled": ["remember", "schedule"]},
        "gateway": {"port": site.port},
        "rate_limits": {"requests_per_minute": 0},
        "engine": {"client_grace_ms": grace_ms},
    }


@contextlib.asynccontextmanager
async def opened(kind, folder, seed, grace_ms, breakage, **more_settings):
    """A campaign of this class, under load. It is settled at the end of the block."""
    async with contextlib.AsyncExitStack() as stack:
        # Bound and never listening, it keeps the gateway's port from anyone else while the daemon is down.
        reservation = stack.enter_context(socket.socket())
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        site = Site(folder, reservation.getsockname()[1])
        ledger = site.ledger()
        settings = settings_for(site, await stack.enter_async_context(outside.model(ledger)), grace_ms)
        settings |= {name: settings.get(name, {}) | table for name, table in more_settings.items()}
        receiver_url = await stack.enter_async_context(outside.receiver(ledger))
        campaign = kind(site, ledger, seed, settings, breakage)
        stack.push_async_callback(campaign.close)
        await campaign.open(receiver_url)
        yield campaign
        await campaign.settle()


@contextlib.contextmanager
def noting_trouble(folder):
    try:
        yield
    except Derailed as derailed:
        Site(folder).ledger().note("trouble", text=str(derailed))


async def carry_out(folder, seed, kills, grace_ms, breakage, on_kill, temporal_address=None):
    """Leave in the folder a ledger, a log, and the data of a daemon that has finished its work and stopped."""
    engine = temporal.home_settings(temporal_address) if temporal_address else {}
    with noting_trouble(folder):
        async with opened(Campaign, folder, seed, grace_ms, breakage, engine=engine) as campaign:
            for number, (kill, following) in enumerate(itertools.pairwise([*plan(seed, kills), None]), 1):
                await campaign.strike(kill, following)
                on_kill(number)
                may_start = not (following and following.point in STARTING_POINTS)
                if number % _KILLS_BETWEEN_DEPLOYS == 0 and may_start:
                    await campaign.deploy(number % CLIENTS)
                if temporal_address and number % _KILLS_BETWEEN_LOST_WORKERS == 0 and may_start:
                    await campaign.kill_worker()
                if number % _KILLS_BETWEEN_LULLS == 0:
                    await asyncio.sleep(grace_ms / 1000)


class Derailed(Exception):
    pass


class Campaign:
    def __init__(self, site, ledger, seed, settings, breakage):
        ledger.note("configured", grace_ms=settings["engine"]["client_grace_ms"])
        self._site = site
        self._ledger = ledger
        self._seed = seed
        self._settings = settings
        self._breakage = breakage
        self._numbers = itertools.count()
        self._daemon = self._new_daemon()
        self._clients = []
        self._clients_fuse = faults.Fuse(processes.FORKS)
        self._workers = []
        self._worker_points = itertools.cycle(faults.WORKER_POINTS)
        self._app = None

    async def open(self, receiver_url):
        self._app = await self._outcome("the first start", processes.connect(self._site))
        if self._settings["engine"].get("backend") == "temporal":
            await self._outcome("the Temporal workers", self._start_workers())
        outside.approve_and_listen(self._app, self._ledger)
        shop.define_rules(self._app, receiver_url)
        await self._app.ready()
        # Even the shortest campaign has a job of each kind.
        jobs = [f"job-{kind}-0-00" for kind in KINDS]
        for job in jobs:
            self._ledger.note("begun", job=job, pid=None)
        self._clients = [self._new_client(jobs[number::CLIENTS]) for number in range(CLIENTS)]

    async def kill_worker(self):
        place = await self._kill(self._workers, 0, "worker", next(self._worker_points))
        dead = self._workers[place]
        self._workers[place] = Victim(self._site, temporal.worker, *dead.arguments, fuse=dead.fuse)

    async def strike(self, kill, following):
        wanted = self._effects() + kill.effects
        await self._until("more effects", lambda: self._effects() >= wanted)
        if kill.point not in faults.RECOVERY_POINTS:
            await asyncio.sleep(kill.delay_s)
        if kill.client is None:
            await self._kill([self._daemon], 0, "daemon", kill.point)
            is_armed_at_birth = following and following.point in faults.RECOVERY_POINTS
            self._daemon = self._new_daemon(armed=following.point if is_armed_at_birth else "")
        else:
            place = await self._kill(self._clients, kill.client, "client", kill.point)
            self._clients[place] = self._new_client(self._unacknowledged(self._clients[place]))

    async def deploy(self, client):
        """Replace a client with newer code, in good order. That must leave no outcome unknown."""
        old = self._clients[client]
        await self._until(
            "a connection", lambda: any(each.pid == old.pid for each in self._ledger.read("connected"))
        )
        asked_at = now()
        old.send(signal.SIGTERM)
        if code := await old.ended():
            raise Derailed(f"A client drained with the exit code {code}.")
        self._ledger.note("deployed", pid=old.pid, at=asked_at)
        self._clients[client] = self._new_client(self._unacknowledged(old))

    async def settle(self):
        """Stop the load, let all work end, and stop the daemon in good order."""
        self._site.enough.touch()
        kernel, pids = self._app.get_kernel(), {client.pid for client in self._clients}
        await self._until(
            "the last jobs", lambda: pids <= {each.pid for each in self._ledger.read("finished")}
        )
        for name in shop.SCHEDULES:
            await kernel.schedules.pause(name=name)

        async def has_runs():
            return any((await kernel.daemon.status()).runs.values())

        async def has_reminders():
            return any(each.name.startswith("job_") for each in (await kernel.schedules.list()).items)

        async def come_to_rest():
            # A trigger reads the log in order, so once it has fired on this event it has read all the others.
            last = await kernel.events.publish("order.placed")
            while not any(
                each.event_seq == last.seq for each in (await kernel.triggers.history(name="placed")).items
            ):
                await asyncio.sleep(0.05)
            # A run may set a reminder, and a reminder starts a run.
            while await has_runs() or await has_reminders() or await has_runs():
                await asyncio.sleep(0.05)
            return (await kernel.events.publish("campaign.ended")).seq

        end = await self._outcome("the last runs", come_to_rest(), progress="heard")
        await self._until("the last events", lambda: self._ledger.read("heard")[-1].seq >= end)
        self._ledger.note("ended", seq=end)
        self._daemon.send(signal.SIGTERM)
        if code := await self._daemon.ended():
            raise Derailed(f"The daemon stopped with the exit code {code}.")

    async def close(self):
        for process in (*self._clients, *self._workers, self._daemon):
            process.send(signal.SIGKILL)
            await process.ended()
        if self._app:
            await self._app.close()

    async def _kill(self, candidates, place, role, point):
        """Kill the first to reach the point, or else the one in that place. Return the victim's place."""
        fuse, died_at = candidates[place].fuse, None
        if point not in (AT_RANDOM, AT_START):
            if await self._is_reached(fuse, role, point):
                place, died_at = [each.pid for each in candidates].index(fuse.blown_in), fuse.blown_at
            else:
                self._ledger.note("missed", role=role, point=point)
                point = AT_RANDOM
        victim, died_at = candidates[place], died_at or now()
        victim.send(signal.SIGKILL)
        if (code := await victim.ended()) != -signal.SIGKILL:
            raise Derailed(f"A {role} ended by itself, with the exit code {code}.")
        self._ledger.note("killed", role=role, pid=victim.pid, point=point, at=died_at)
        return place

    async def _is_reached(self, fuse, role, point):
        kind = None
        if point not in faults.RECOVERY_POINTS:
            kind = faults.POINTS[role][point]
            self._site.wanted.write_text(kind or "")
            fuse.arm(point)
        armed_at, enough = now(), self._effects() + _POINT_EFFECTS
        await self._until(
            f"the point `{point}`",
            lambda: fuse.blown_in or (self._effects() > enough and self._has_had_its_chance(kind, armed_at)),
        )
        self._site.wanted.unlink(missing_ok=True)
        if fuse.disarm():
            return False
        await self._until(f"a death at `{point}`", lambda: fuse.blown_in)
        return True

    def _has_had_its_chance(self, kind, armed_at):
        """Whether a job of the kind that leads to a point was begun since it was armed, and answered a while ago."""
        jobs = {each.job for each in self._ledger.read("begun") if each.time > armed_at}
        return any(
            each.job in jobs and kind in (None, shop.kind_of(each.job)) and each.time + _POINT_MS < now()
            for each in self._ledger.read("answered")
        )

    async def _start_workers(self):
        token, fuse = await new_token(self._app, "admin"), faults.Fuse(processes.FORKS)
        self._workers = [
            Victim(self._site, temporal.worker, self._settings, token, fuse=fuse)
            for _ in range(temporal.WORKERS)
        ]
        while not (await self._app.get_kernel().daemon.status()).components["temporal"]["workerSlots"]:
            await asyncio.sleep(0.05)

    def _new_daemon(self, armed=""):
        return Victim(self._site, processes.daemon, self._settings, self._breakage, armed=armed)

    def _new_client(self, inherited):
        return Victim(
            self._site, processes.client, next(self._numbers), self._seed, inherited, fuse=self._clients_fuse
        )

    def _unacknowledged(self, client):
        acknowledged = {entry.job for entry in self._ledger.read("acknowledged")}
        begun = {entry.job for entry in self._ledger.read("begun") if entry.pid == client.pid}
        return sorted((begun | set(client.arguments[-1])) - acknowledged)

    def _effects(self):
        return len(self._ledger.read("effect"))

    async def _outcome(self, what, work, progress="answered"):
        task = asyncio.create_task(work)
        try:
            await self._until(what, task.done, progress)
        finally:
            task.cancel()
        return task.result()

    async def _until(self, what, is_met, progress="answered"):
        """Give up if the ledger gets no more entries of the kind `progress`."""
        entries, deadline = None, 0
        while not is_met():
            for process in (self._daemon, *self._clients, *self._workers):
                # It may have reached an armed point since the test above.
                if process.exit_code is not None and not is_met():
                    raise Derailed(f"A process ended by itself, with the exit code {process.exit_code}.")
            if entries != (entries := len(self._ledger.read(progress))):
                deadline = time.monotonic() + _STALL_S
            if time.monotonic() > deadline:
                raise Derailed(f"Nothing was {progress} in {_STALL_S:.0f} s of waiting for {what}.")
            await asyncio.sleep(0.01)
