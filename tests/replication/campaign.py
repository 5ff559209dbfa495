"""Lose the daemon's machine under a mixed load, restore from a local S3 server, and check that the promise held."""

import argparse
import asyncio
import contextlib
import itertools
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.campaign import audit, campaign, faults, report
from tests.campaign.processes import Site, Victim
from tests.replication import machines
from tests.replication.replicas import litestream_of
from tests.support import s3

_LATENCY_MS = 10
_RESTORE_S = 120
# Of the daemon's deaths, the rest leave the disk, so that a later loss meets a folder that was ahead of its replica.
_SHARE_OF_LOSSES = 0.8
_KILLS_BETWEEN_LITESTREAMS = 5


class _Campaign(campaign.Campaign):
    def __init__(self, site, ledger, seed, settings, breakage):
        super().__init__(site, ledger, seed, settings, breakage)
        self._chance = random.Random(seed)

    async def strike_until(self, losses):
        for number, (kill, following) in enumerate(itertools.pairwise(campaign.endless_plan(self._seed)), 1):
            # A daemon that has been armed to die as it starts has to be struck.
            if len(self._ledger.read("restored")) >= losses and kill.point not in faults.RECOVERY_POINTS:
                return
            if number % _KILLS_BETWEEN_LITESTREAMS == 0:
                self._kill_litestream()
            await self.strike(kill, following)

    def _kill_litestream(self):
        for pid in litestream_of(self._site.data_dir):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            self._ledger.note("litestream killed")

    async def _kill(self, candidates, place, role, point):
        place = await super()._kill(candidates, place, role, point)
        if role == "daemon" and self._chance.random() < _SHARE_OF_LOSSES:
            await self._replace_disk()
        return place

    async def _replace_disk(self):
        shutil.rmtree(self._site.data_dir)
        restoring = Victim(self._site, machines.restore, self._settings["replication"]["url"])
        async with asyncio.timeout(_RESTORE_S):
            code = await restoring.ended()
        if code:
            raise campaign.Derailed(f"A restore failed, with the exit code {code}.")
        self._ledger.note("restored")

    def _new_daemon(self, armed=""):
        return machines.Machine(self._site, self._settings, self._breakage, armed=armed)


async def carry_out(folder, s3_port, seed, losses, grace_ms, breakage):
    with campaign.noting_trouble(folder):
        async with s3.Link(s3_port, _LATENCY_MS) as link:
            replication = {"url": s3.url_of(link.port, "campaign")}
            async with campaign.opened(
                _Campaign, folder, seed, grace_ms, breakage, replication=replication
            ) as running:
                await running.strike_until(losses)


def events_jump_only_at_a_restore(evidence):
    """The log's numbers jump only at a restore, and a subscriber heard all of the log, in order."""
    log = evidence.rows("SELECT seq, type, run_id FROM events ORDER BY seq")
    for (before, *_), (after, type, _) in itertools.pairwise([(0,), *log]):
        if after != before + 1 and type != "daemon.restored":
            yield f"Event {after} follows event {before}."
    heard = [(entry.seq, entry.type, entry.run) for entry in evidence.read("heard")]
    if any(before[0] >= after[0] for before, after in itertools.pairwise(heard)):
        yield "The subscriber heard a number twice, or out of order."
    through = max((entry.seq for entry in evidence.read("ended")), default=0)
    yield from (
        f"The subscriber missed {each}." for each in sorted(set(log) - set(heard)) if each[0] <= through
    )


_LEFT_OUT = (
    # A subscriber or a follower may be told of what is then lost with the machine, and happens again.
    audit.events_have_no_gap,
    audit.feeds_have_no_gap_or_repeat,
    # This one is about the crash campaign's own patches, and not about the daemon.
    audit.named_points_were_reached,
)
CHECKS = [*(check for check in audit.CHECKS if check not in _LEFT_OUT), events_jump_only_at_a_restore]


def _print_figures(evidence):
    stored = {seq for (seq,) in evidence.rows("SELECT seq FROM events")}
    lost = sum(entry.seq not in stored for entry in evidence.read("heard"))
    print(f"{'Disks lost':<18} {len(evidence.read('restored'))}, with {lost} events that had been heard")
    print(f"{'Litestream alone':<18} {len(evidence.read('litestream killed'))} kills")
    report.print_figures([evidence])


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.replication.campaign", description=__doc__)
    parser.add_argument("--losses", type=int, default=50, help="how often to delete the data folder")
    parser.add_argument("--seed", type=int, default=1, help="chooses the kills and the load")
    parser.add_argument("--grace-ms", type=int, default=5000, help="the daemon's engine.client_grace_ms")
    parser.add_argument(
        "--break", dest="breakage", choices=machines.BREAKAGES, help="break replication on purpose"
    )
    options = parser.parse_args()
    s3.use_only_test_credentials(os.environ)
    folder, started = Path(tempfile.mkdtemp(prefix="kernova-campaign-")), time.monotonic()

    with s3.S3Server(folder / "s3") as server:
        asyncio.run(
            carry_out(folder, server.port, options.seed, options.losses, options.grace_ms, options.breakage)
        )
    print(f"Seed {options.seed}, {time.monotonic() - started:.0f} s")
    evidence = audit.Evidence(Site(folder))
    _print_figures(evidence)
    if all([report.print_verdict(check, [evidence]) for check in CHECKS]):  # noqa: C419 (all are printed)
        shutil.rmtree(folder)
        return 0
    print(f"The ledger, the log and the data are in {folder}")
    return 1


if __name__ == "__main__":
    sys.exit(main())
