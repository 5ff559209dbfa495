"""Counts the calls of a hosted embedder in spend and budgets. They belong to owners, and to no run."""

from collections.abc import Mapping

from kernova_client.protocol.runs import Usage
from kernovad.budgets import Budgets
from kernovad.models.pricing import Pricing
from kernovad.models.request import Tokens
from kernovad.store import Store, Tx


class EmbeddingMeter:
    def __init__(self, store: Store, budgets: Budgets, pricing: Pricing) -> None:
        self._store = store
        self._budgets = budgets
        self._pricing = pricing

    def is_free(self, model: str) -> bool:
        return self._pricing.is_free(model)

    def check(self, model: str) -> None:
        """Raises `BudgetExceeded` once the daemon's budget for the day is used up."""
        if not self.is_free(model):
            self._budgets.check_day()

    async def charge(self, model: str, tokens_by_owner: Mapping[str, int]) -> None:
        def record(tx: Tx) -> None:
            for owner, tokens in tokens_by_owner.items():
                cost = self._pricing.cost(model, Tokens(tokens, 0))
                usage = Usage(tokens, 0, tokens, 1, cost or 0.0, int(cost is None))
                self._budgets.charge_owner(tx, owner, model, usage)

        if not self.is_free(model):
            await self._store.write_with_retry(record)
