"""For users' tests: texts are near if they share words. It needs no model, and always gives the same."""

import asyncio
import hashlib
from collections.abc import Sequence

from kernovad.memory.embedders.base import Embedder, unit
from kernovad.memory.search import words

_DIMENSIONS = 384


class MockEmbedder(Embedder):
    name = "mock"
    knows_meaning = False

    async def embed(self, texts: Sequence[str], *, query: bool) -> list[bytes]:
        return await asyncio.to_thread(lambda: [_vector(text) for text in texts])


def _vector(text: str) -> bytes:
    import numpy as np

    noise = b"".join(
        hashlib.shake_128(term.encode()).digest(_DIMENSIONS) for term in words.terms(text) or [text]
    )
    return unit((np.frombuffer(noise, np.int8).reshape(-1, _DIMENSIONS) + 0.5).sum(axis=0))
