"""What a reply cost."""

import logging

from kernova_client.protocol.runs import Usage
from kernovad.config.models import PriceSettings
from kernovad.models import model_info
from kernovad.models.request import Completion, ModelRequest, Tokens, rough_tokens

log = logging.getLogger(__name__)


class Pricing:
    def __init__(self, prices: dict[str, PriceSettings]) -> None:
        self._prices = prices
        self._warned_of: set[str] = set()

    def is_free(self, model: str) -> bool:
        if price := self._prices.get(model):
            return not (price.input or price.output)
        return model.startswith("local/") or (model.startswith("ollama/") and not model.endswith("cloud"))

    def usage(self, request: ModelRequest, completion: Completion) -> Usage:
        tokens, cost = completion.tokens, completion.cost_usd
        if cost is None and self.is_free(request.model):
            cost = 0.0
        elif cost is None and tokens:
            cost = self._cost(request.model, tokens)
        if cost is None:
            self._warn(
                request.model, "has no known price (see models.prices)" if tokens else "reports no usage"
            )
        # Estimated where need be, or a server that counts nothing would slip past every budget.
        tokens = tokens or Tokens(
            rough_tokens(request.messages, request.tools), rough_tokens([completion.message], [])
        )
        return Usage(
            tokens.input, tokens.output, tokens.input + tokens.output, 1, cost or 0.0, int(cost is None)
        )

    def _cost(self, model: str, tokens: Tokens) -> float | None:
        if price := self._prices.get(model):
            return (tokens.input * price.input + tokens.output * price.output) / 1e6
        # The table gives Ollama's cloud models a price of nothing.
        return None if model.startswith("ollama/") else model_info.cost_usd(model, tokens)

    def _warn(self, model: str, reason: str) -> None:
        if model not in self._warned_of:
            self._warned_of.add(model)
            log.warning("%r %s, so budgets count it at budgets.unpriced_usd_per_million", model, reason)
