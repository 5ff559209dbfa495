"""Runs a command, and ends it with all its descendants when a pipe from the daemon closes.

The operating system closes that pipe however the daemon dies. Run as: reaper.py PIPE_FD COMMAND...
"""

import contextlib
import ctypes
import os
import select
import signal
import sys
import time

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_S = 2.0


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def _reap(command: int) -> int | None:
    """Collect every child that has ended, and return the command's status if it is one of them."""
    status = None
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == command:
                status = os.waitstatus_to_exitcode(ended[1])
    return status


def _end_descendants() -> None:
    """Kill children until none is left. As a subreaper, this process inherits their orphans, so none escapes."""
    while children := _children():
        for pid in children:
            os.kill(pid, signal.SIGKILL)
        for pid in children:
            os.waitpid(pid, 0)


def main(stop_pipe: int, command: list[str]) -> int:
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals, wakeup = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    try:
        pid = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=[signal.SIGPIPE])
    except OSError as error:
        print(f"Cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127

    deadline = None
    while (status := _reap(pid)) is None and (deadline is None or time.monotonic() < deadline):
        watched = [signals] if deadline else [signals, stop_pipe]
        ready, _, _ = select.select(watched, [], [], _GRACE_S if deadline else None)
        received = os.read(signals, 256) if signals in ready else b""
        if deadline is None and (stop_pipe in ready or signal.SIGTERM in received):
            os.killpg(pid, signal.SIGTERM)
            deadline = time.monotonic() + _GRACE_S
    _end_descendants()
    status = -signal.SIGKILL if status is None else status
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    # The daemon's descriptor may have a number too high for `select`.
    given = int(sys.argv[1])
    os.set_inheritable(given, False)
    sys.exit(main(os.dup(given), sys.argv[2:]))
