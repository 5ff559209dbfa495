"""What this process has allocated and not freed. Its resident size also counts what allocators hold spare."""

import ctypes
import functools
import gc
import re
import sys
import time

import apsw

_CACHE = type(functools.lru_cache(len))


class _MallocInfo(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_size_t)
        for name in "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost".split()  # noqa: SIM905
    ]


_libc = ctypes.CDLL(None)
_libc.mallinfo2.restype = _MallocInfo
_libc.malloc.restype = ctypes.c_void_p


def live():
    """Python's small objects, and the kB from malloc, which serves larger objects and every native library.

    Caches with a limit are left out, since one that fills slowly looks just like a leak.
    """
    gc.unfreeze()
    for each in gc.get_objects():
        if type(each) is _CACHE and each.cache_info().maxsize:
            each.cache_clear()
    re.purge()
    sys._clear_type_cache()
    gc.collect()
    heap = _libc.mallinfo2()
    page_cache, _ = apsw.status(apsw.SQLITE_STATUS_PAGECACHE_OVERFLOW)
    return {
        "objects": sys.getallocatedblocks(),
        "heap, kB": (heap.uordblks + heap.hblkhd - page_cache) / 1000,
    }


_kept = []
LEAKS = {
    "python": lambda: _kept.append((f"run_{len(_kept):025}", time.time())),
    "native": lambda: _libc.malloc(128),
}
"""Leaks to plant, once for each job: an id with a time, and a small struct."""


class Planter:
    def __init__(self, leaks):
        self._leaks, self._jobs = leaks, 0

    def catch_up(self, jobs):
        for leak in self._leaks:
            for _ in range(self._jobs, jobs):
                LEAKS[leak]()
        self._jobs = jobs
