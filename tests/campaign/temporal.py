"""What `--temporal` adds to a campaign: a Temporal server, and workers that make every model call."""

import contextlib
import logging
import os
import time

import uvloop

from kernova_client._runtime.locate import GatewayAddress
from kernova_client.errors import DaemonUnavailable
from kernovad.config.loader import load_settings
from tests.campaign import processes
from tests.support.temporal import TemporalServer

WORKERS = 2
_SLOTS = 16
_IMPORTED_ON_DEMAND = ["kernovad.temporal.offload", "kernovad.temporal.worker"]


@contextlib.contextmanager
def server():
    """Gives its address."""
    processes.FORKS.set_forkserver_preload([*processes.PRELOADED, __name__, *_IMPORTED_ON_DEMAND])
    with TemporalServer() as started:
        yield started.address


def home_settings(address):
    return {"backend": "temporal", "address": address, "model_slots": 0}


def worker(site, fuse, settings, token):
    from kernovad.temporal.activities import Activities
    from kernovad.temporal.worker import Worker

    perform = Activities.perform

    def perform_between_points(activities, request, send):
        def report(each):
            fuse.reach("before", [f"reporting {type(each).__name__}"])
            send(each)

        return perform(activities, request, report)

    Activities.perform = perform_between_points
    os.environ.clear()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    home = GatewayAddress(f"ws://127.0.0.1:{site.port}/rpc", token)
    own = load_settings([], {}, settings | {"engine": settings["engine"] | {"model_slots": _SLOTS}})
    # A worker does not start while its home daemon is down.
    while True:
        with contextlib.suppress(DaemonUnavailable):
            uvloop.run(Worker(home, own, {}).serve(site.folder, site.folder / f"worker-{os.getpid()}.sock"))
            return
        time.sleep(0.05)
