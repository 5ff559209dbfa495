"""The context sizes that servers turned out to have, where they are smaller than we assumed."""

from typing import NamedTuple

from kernovad import clock
from kernovad.store import Store, Tx

# A server may be given a larger context, and nothing would tell us. So the assumed size is tried again each day.
_KEPT_MS = 86_400_000


class _Learned(NamedTuple):
    tokens: int
    assumed: int
    expires_at: int


class LearnedSizes:
    def __init__(self, store: Store) -> None:
        self._store = store
        rows = store.reader.all("SELECT model, tokens, assumed, expires_at FROM context_sizes")
        self._sizes = {model: _Learned(*rest) for model, *rest in rows}

    def correct(self, model: str, assumed: int) -> int:
        learned = self._sizes.get(model)
        if learned and learned.assumed == assumed and learned.expires_at > clock.now():
            return learned.tokens
        return assumed

    async def learn(self, model: str, assumed: int, tokens: int) -> None:
        if tokens >= self.correct(model, assumed):
            return
        learned = self._sizes[model] = _Learned(tokens, assumed, clock.now() + _KEPT_MS)

        def save(tx: Tx) -> None:
            tx.execute("INSERT OR REPLACE INTO context_sizes VALUES (?, ?, ?, ?)", (model, *learned))

        await self._store.write_with_retry(save)
