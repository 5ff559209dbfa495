from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any


class EmbedderDown(Exception):
    """Its message says why, and what to do."""


class Embedder(ABC):
    name: str
    loads = False
    """Whether its first answer may have to wait for a download."""

    def withheld(self) -> str | None:
        """Why it may not be used for now, if it may not."""
        return None

    @abstractmethod
    async def embed(self, texts: Sequence[str], *, query: bool) -> list[bytes]:
        """One vector for each text. Raises `EmbedderDown`."""

    async def close(self) -> None:
        return None


def unit(values: Any) -> bytes:
    """A vector as it is stored. This imports numpy, so call it off the loop."""
    import numpy as np

    vector = np.asarray(values, np.float32)
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise ValueError("not a vector")
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32).tobytes()
