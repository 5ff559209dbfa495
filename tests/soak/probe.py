"""A daemon that tells its live allocations to whoever connects. Run as: probe.py SOCKET LEAKS <kernovad's arguments>

The caller says how many jobs have been done, and `LEAKS` names, with commas, those that are planted for each.
"""

import json
import socket
import sys
import threading

from kernovad.cli import main
from tests.soak import allocations


def answer(listener, leaks):
    planter = allocations.Planter(leaks)
    while True:
        with listener.accept()[0] as caller:
            planter.catch_up(int(caller.recv(64)))
            caller.sendall(json.dumps(allocations.live()).encode())


if __name__ == "__main__":
    listener = socket.create_server(sys.argv.pop(1), family=socket.AF_UNIX)
    leaks = filter(None, sys.argv.pop(1).split(","))
    threading.Thread(target=answer, args=(listener, list(leaks)), daemon=True).start()
    main()
