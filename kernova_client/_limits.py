"""The limits on a JSON text's shape, checked on its bytes, since decoding the worst texts takes gigabytes."""

import itertools
from typing import NamedTuple

from kernova_client.errors import LimitExceeded

_CHUNK_BYTES = 2**20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_DEPTH_CHANGE = bytes.maketrans(b"[{]},", b"\x01\x01\xff\xff\x00")
_IS_COMMA = bytes.maketrans(b"[{]},", b"\x00\x00\x00\x00\x01")


class ShapeLimits(NamedTuple):
    nesting: int
    values: int
    batch: int | None = None
    """The length of an array at the top."""

    def check(self, text: bytes) -> None:
        """Raise `LimitExceeded`, whose `data.setting` names the limit. Text that is not JSON may pass."""
        is_batch = self.batch is not None and not text.startswith(b"{")
        if len(text) <= self.values and not is_batch and text.count(b"[") + text.count(b"{") <= self.nesting:
            return
        # Each value but the first follows one bracket or comma, and has at most one closing bracket.
        skeleton = _skeleton(text, 2 * self.values + self.nesting)
        changes = memoryview(skeleton.translate(_DEPTH_CHANGE)).cast("b")
        if max(itertools.accumulate(changes), default=0) > self.nesting:
            raise _limit_exceeded(f"is nested more than {self.nesting} levels deep", "nesting")
        if self.batch is not None and skeleton.startswith(b"["):
            comma_depths = itertools.compress(itertools.accumulate(changes), skeleton.translate(_IS_COMMA))
            if list(comma_depths).count(1) >= self.batch:
                raise _limit_exceeded(f"is a batch of more than {self.batch} calls", "batch")
        opened = skeleton.count(b"[") + skeleton.count(b"{")
        if max(opened + skeleton.count(b","), len(skeleton) // 2) > self.values:
            raise _limit_exceeded(f"has more than {self.values} values", "values")


def _skeleton(text: bytes, enough: int) -> bytes:
    """The brackets and commas outside strings, or at least the first `enough` of them."""
    unescaped = text.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in text else text
    skeleton, in_string = bytearray(), 0
    for start in range(0, len(unescaped), _CHUNK_BYTES):
        # Without the pairs of quotes that have nothing between them, few pieces are left.
        pieces = (
            unescaped[start : start + _CHUNK_BYTES]
            .translate(None, _NOT_STRUCTURE)
            .replace(b'""', b"")
            .split(b'"')
        )
        skeleton += b"".join(pieces[in_string::2])
        in_string = (in_string + len(pieces) - 1) % 2
        if len(skeleton) > enough:
            break
    return bytes(skeleton)


def _limit_exceeded(cause: str, setting: str) -> LimitExceeded:
    return LimitExceeded(f"The message {cause}. Send less, or raise limits.{setting}.", setting=setting)
