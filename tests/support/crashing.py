"""A daemon that sends itself SIGKILL at one commit. Run as: crashing.py before|after N <kernovad's arguments>

Commits are counted from the first that holds a run.
"""

import os
import signal
import sys

from kernovad.cli import main
from kernovad.store import Store

when, nth = sys.argv.pop(1), int(sys.argv.pop(1))
commit, count = Store._commit, 0


def crashing_commit(store):
    global count
    count += store._writer.execute("SELECT count(*) > 0 FROM runs").get
    if (when, count) == ("before", nth):
        os.kill(os.getpid(), signal.SIGKILL)
    commit(store)
    if (when, count) == ("after", nth):
        os.kill(os.getpid(), signal.SIGKILL)


Store._commit = crashing_commit
main()
