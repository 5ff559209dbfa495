"""Kill a daemon and its clients under a mixed load, then check that the promise held."""

import argparse
import contextlib
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.campaign import audit, report, shards, temporal
from tests.campaign.breakages import BREAKAGES
from tests.campaign.processes import Site


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument(
        "--jobs", type=int, default=1, help="share the kills among this many campaigns at once"
    )
    parser.add_argument("--seed", type=int, default=1, help="chooses the kills and the load")
    parser.add_argument("--grace-ms", type=int, default=5000, help="the daemon's engine.client_grace_ms")
    parser.add_argument("--break", dest="breakage", choices=BREAKAGES, help="break recovery on purpose")
    parser.add_argument(
        "--temporal",
        action="store_true",
        help="leave every model call to Temporal workers, and kill those too",
    )
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="a new folder for the ledger and the data"
    )
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    if not 1 <= options.jobs <= options.kills:
        parser.error("--jobs must be between 1 and --kills")
    folder = (options.keep or Path(tempfile.mkdtemp(prefix="kernova-campaign-"))).resolve()
    started = time.monotonic()

    with temporal.server() if options.temporal else contextlib.nullcontext() as address:
        folders = shards.carry_out(
            folder, options.jobs, options.seed, options.kills, options.grace_ms, options.breakage, address
        )
    evidence = [audit.Evidence(Site(each)) for each in folders]
    print(f"Seed {options.seed}, {time.monotonic() - started:.0f} s")
    report.print_figures(evidence)
    has_held = all([report.print_verdict(check, evidence) for check in audit.CHECKS])  # noqa: C419 (all are printed)
    if has_held and not options.keep:
        shutil.rmtree(folder)
    else:
        print(f"The ledger, the log and the data are in {folder}")
    return 0 if has_held else 1


if __name__ == "__main__":
    sys.exit(main())
