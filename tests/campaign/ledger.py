"""What the world outside the daemon saw, in one file to which every process of a campaign appends."""

import itertools
import json
import os
import time
from collections import defaultdict
from types import SimpleNamespace


def now():
    return time.time_ns() // 1_000_000


class Ledger:
    def __init__(self, path):
        self._path = path
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._entries = defaultdict(list)
        self._places = itertools.count()
        self._offset = 0

    def note(self, what, **fields):
        """One write, so an entry is whole and in order even if its process is killed the next instant."""
        entry = {"what": what, "time": now(), **fields}
        os.write(self._descriptor, json.dumps(entry).encode() + b"\n")

    def read(self, what):
        """The entries of one kind so far. Each has its `place` among those of all kinds."""
        with self._path.open("rb") as file:
            file.seek(self._offset)
            lines, newline, _unfinished = file.read().rpartition(b"\n")
        self._offset += len(lines + newline)
        for line in lines.splitlines():
            entry = SimpleNamespace(**json.loads(line), place=next(self._places))
            self._entries[entry.what].append(entry)
        return self._entries[what]
