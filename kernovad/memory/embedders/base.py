"""What an embedder implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

PROBE = "The quick brown fox remembers where it left its keys."
"""A text whose vector tells one model from another."""
SAME_MODEL_DISTANCE = 0.01
"""The cosine distance within which two vectors of `PROBE` are one model's."""


class EmbedderDown(Exception):
    """Its message says why, and what to do."""


class TextRefused(EmbedderDown):
    """A failure that one of the texts may have caused."""


class Embedder(ABC):
    name: str
    max_tokens: int | None = None
    """The most tokens that it reads at once, and so the most that a chunk may have."""
    knows_meaning = True
    may_download = False
    """Whether its first answer may have to wait for a download."""
    is_portable = True
    """Whether a Temporal worker may compute its vectors. That holds for a self-hosted model, which costs nothing."""

    def why_unavailable(self) -> str | None:
        """Why it may not be used for now, if it may not."""
        return None

    @abstractmethod
    async def embed(self, texts: Sequence[str], *, query: bool) -> list[bytes]:
        """One vector for each text. Raises `EmbedderDown`."""

    async def embed_for(self, owners: Sequence[str], texts: Sequence[str], *, query: bool) -> list[bytes]:
        """The same, with each text's owner, who is charged for it if the embedder costs money."""
        return await self.embed(texts, query=query)

    async def close(self) -> None:
        return None


def is_same_model(probe: bytes, other: bytes) -> bool:
    if len(probe) != len(other):
        return False
    pairs = zip(memoryview(probe).cast("f"), memoryview(other).cast("f"), strict=True)
    return 1 - sum(one * another for one, another in pairs) < SAME_MODEL_DISTANCE


def unit(values: Any) -> bytes:
    """A vector as it is stored. This imports numpy, so call it off the loop."""
    import numpy as np

    vector = np.asarray(values, np.float32)
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise ValueError("not a vector")
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32).tobytes()
