"""Kill a daemon and its clients under a mixed load, then check that the promise held."""

import argparse
import asyncio
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.campaign import audit, campaign, faults
from tests.campaign.breakages import BREAKAGES
from tests.campaign.processes import Site

_FINDINGS_SHOWN = 5


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1, help="chooses the kills and the jobs")
    parser.add_argument("--grace-ms", type=int, default=5000, help="the daemon's engine.client_grace_ms")
    parser.add_argument("--break", dest="breakage", choices=BREAKAGES, help="break recovery on purpose")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="a new folder for the ledger and the data"
    )
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    folder = (options.keep or Path(tempfile.mkdtemp(prefix="kernova-campaign-"))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()

    def on_kill(number):
        if number % 50 == 0:
            print(f"{number} kills in {time.monotonic() - started:.0f} s", file=sys.stderr)

    asyncio.run(
        campaign.carry_out(folder, options.seed, options.kills, options.grace_ms, options.breakage, on_kill)
    )
    evidence = audit.Evidence(Site(folder))
    print(f"Seed {options.seed}, {time.monotonic() - started:.0f} s")
    print_figures(evidence)
    has_held = all([print_verdict(check, evidence) for check in audit.CHECKS])  # noqa: C419 (all are printed)
    if has_held and not options.keep:
        shutil.rmtree(folder)
    else:
        print(f"The ledger, the log and the data are in {folder}")
    return 0 if has_held else 1


def print_figures(evidence):
    def counted(names):
        counts = Counter(names)
        return f"{counts.total()}: " + ", ".join(f"{count} {name}" for name, count in counts.most_common())

    kills, effects = evidence.read("killed"), evidence.read("effect")
    named = {("daemon", point) for point in faults.DAEMON_POINTS + faults.RECOVERY_POINTS}
    named |= {("client", point) for point in faults.CLIENT_POINTS}
    hits = [(kill.role, kill.point) for kill in kills if (kill.role, kill.point) in named]
    repeats = len(effects) - len({(effect.job, effect.action) for effect in effects})
    figures = {
        "Kills": counted(kill.role for kill in kills),
        "Deploys": len(evidence.read("deployed")),
        "At named points": f"{len(hits)}, at {len(set(hits))} of the {len(named)}",
        "Jobs acknowledged": len({entry.job for entry in evidence.read("acknowledged")}),
        "Runs": counted(kind for (kind,) in evidence.rows("SELECT kind FROM runs")),
        "Effects": f"{len(effects)}, of which {repeats} were repeats",
        "Approvals": counted(reason for (reason,) in evidence.rows("SELECT reason FROM approvals")),
        "Events": len(evidence.read("heard")),
    }
    for name, figure in figures.items():
        print(f"{name:<18} {figure}")


def print_verdict(check, evidence):
    findings = list(check(evidence))
    print(f"{'FAILED' if findings else 'ok':<6} {check.__doc__}")
    for finding in findings[:_FINDINGS_SHOWN]:
        print(f"       - {finding}")
    if len(findings) > _FINDINGS_SHOWN:
        print(f"       - and {len(findings) - _FINDINGS_SHOWN} more")
    return not findings


sys.exit(main())
