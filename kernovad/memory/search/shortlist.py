"""For a large space: one bit for each dimension of each vector, in memory, to choose the few to compare exactly."""

import threading

import numpy as np
from numpy.typing import NDArray

from kernovad.memory.search.entries import Space
from kernovad.store import Reader

Ids = NDArray[np.int64]

_BATCH_SIZE = 2048
_QUERY_BITS = 3
_MAX_SPACES = 16


class _Signs:
    """Which side of the mean each vector lies on, in each dimension."""

    def __init__(self) -> None:
        self.through = 0
        self.mean: NDArray[np.float32] | None = None
        self.ids: Ids = np.empty(0, np.int64)
        self.bits: NDArray[np.uint64] | None = None
        """A row for each 64 dimensions, and a column for each entry."""

    def catch_up(self, db: Reader, space: Space) -> None:
        ids, bits = [self.ids], [] if self.bits is None else [self.bits]
        sql = "SELECT id, vector FROM vectors WHERE id > ? AND id <= ? ORDER BY id LIMIT ?"
        after = space.entry(self.through)
        while rows := db.all(sql, (after, space.entry(space.embedded_through), _BATCH_SIZE)):
            vectors = np.frombuffer(b"".join(row[1] for row in rows), np.float32).reshape(len(rows), -1)
            if self.mean is None:
                self.mean = vectors.mean(axis=0)
            ids.append(np.array([row[0] for row in rows], np.int64))
            bits.append(_pack(vectors > self.mean).T)
            after = rows[-1][0]
        if len(ids) > 1:
            self.ids, self.bits = np.concatenate(ids), np.ascontiguousarray(np.concatenate(bits, axis=1))
        self.through = max(self.through, space.embedded_through)


class Shortlists:
    """Built from `vectors` at a space's first search, and so never stored. Shared by the reading threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._spaces: dict[int, _Signs] = {}

    def nearest(self, db: Reader, space: Space, query: bytes, count: int, only: Ids | None) -> Ids:
        with self._lock:
            signs = self._spaces.pop(space.id, None)
            # Deleted entries drop out when the shortlist is looked up, but too many would crowd it.
            if signs is None or len(signs.ids) > space.size * 1.1:
                signs = _Signs()
            signs.catch_up(db, space)
            self._spaces[space.id] = signs
            if len(self._spaces) > _MAX_SPACES:
                del self._spaces[next(iter(self._spaces))]
            ids, bits = signs.ids, signs.bits
        if only is not None and bits is not None:
            wanted = np.isin(ids, only)
            ids, bits = ids[wanted], bits[:, wanted]
        if bits is None or len(ids) <= count:
            return ids
        distances = _distances(bits, np.frombuffer(query, np.float32))
        return np.sort(ids[np.argpartition(distances, count)[:count]])


def _distances(bits: NDArray[np.uint64], query: NDArray[np.float32]) -> NDArray[np.int32]:
    """Hamming distances in which a dimension counts by its size in the query, which misses far less."""
    most = 2**_QUERY_BITS - 1
    sizes = np.abs(query)
    weights = np.minimum(np.rint(sizes * (most / max(float(sizes.max()), 1e-9))), most).astype(np.uint8)
    planes = _pack(np.stack([weights >> plane & 1 for plane in range(_QUERY_BITS)]).astype(bool))
    counts = np.zeros((_QUERY_BITS, bits.shape[1]), np.uint16)
    for word, (row, sign) in enumerate(zip(bits, _pack(query[None] > 0)[0], strict=True)):
        differing = row ^ sign
        for plane in range(_QUERY_BITS):
            counts[plane] += np.bitwise_count(differing & planes[plane, word])
    distances = np.zeros(bits.shape[1], np.int32)
    for plane in range(_QUERY_BITS):
        distances += counts[plane] << plane
    return distances


def _pack(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    return np.packbits(np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64))), axis=1).view(np.uint64)
