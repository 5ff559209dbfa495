"""What an embedder implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any


class EmbedderDown(Exception):
    """Its message says why, and what to do."""


class TextRefused(EmbedderDown):
    """A failure that one of the texts may have caused."""


class Embedder(ABC):
    name: str
    max_tokens: int | None = None
    """The most that a chunk may have, if it reads no more than that at once."""
    knows_meaning = True
    may_download = False
    """Whether its first answer may have to wait for a download."""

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


def unit(values: Any) -> bytes:
    """A vector as it is stored. This imports numpy, so call it off the loop."""
    import numpy as np

    vector = np.asarray(values, np.float32)
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise ValueError("not a vector")
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32).tobytes()
