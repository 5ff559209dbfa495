"""A campaign's daemon as a machine: when it dies, so does every process that it started, with no last upload."""

import contextlib
import os
import signal

from kernovad.cli.commands.restore import restore as restore_command
from kernovad.daemon.process import run_daemon
from kernovad.replication import replicator
from kernovad.replication.replicator import Replicator
from tests.campaign import faults, processes
from tests.support import s3
from tests.support.resources import descendants

processes.FORKS.set_forkserver_preload([__name__, "botocore.session", *processes.PRELOADED])

# So short that many kills fall while one generation gives way to the next.
_GENERATION_S = 0.5


def kill_descendants(pid):
    """All are stopped first, so that none starts another, and Litestream is never asked to stop in good order."""
    stopped = set()
    while running := set(descendants(pid)) - stopped:
        _send(running, signal.SIGSTOP)
        stopped |= running
    _send(reversed(descendants(pid)), signal.SIGKILL)


def _send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


class MachineFuse(faults.Fuse):
    def reach(self, side, moments, first=lambda: None):
        super().reach(side, moments, lambda: (first(), kill_descendants(os.getpid())))


class Machine(processes.Victim):
    def __init__(self, site, *arguments, armed):
        super().__init__(site, _daemon, *arguments, armed=armed, fuse=MachineFuse(processes.FORKS))

    def send(self, number):
        if number == signal.SIGKILL and self.exit_code is None:
            super().send(signal.SIGSTOP)
            kill_descendants(self.pid)
        super().send(number)


def skip_waits():
    """Replies and side effects do not wait for the replica."""

    async def confirm(_replicator, **_):
        pass

    Replicator.confirm = confirm


def drop_results():
    """A client is told to forget its result before the replica has it."""
    Replicator.when_replicated = lambda _replicator, effect: effect()


BREAKAGES = {"skip-waits": skip_waits, "drop-results": drop_results}


def restore(site, _fuse, url):
    _isolate()
    os.dup2(2, 1)
    restore_command.main(["--from", url, "--data-dir", str(site.data_dir)])


def _daemon(site, fuse, settings, breakage):
    _isolate()
    replicator.GENERATION_S = _GENERATION_S
    faults.install_in_daemon(fuse)
    if breakage:
        BREAKAGES[breakage]()
    run_daemon(site.data_dir, settings, lambda _stop: None)


def _isolate():
    """No key or setting of whoever runs the campaign may reach the daemon."""
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(s3.VARIABLES, PATH=path)
