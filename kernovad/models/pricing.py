"""Works out a reply's usage and cost."""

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
            cost = self.cost(request.model, tokens, completion.billed_usd)
        if cost is None:
            self._warn(
                request.model, "has no known price (see models.prices)" if tokens else "reports no usage"
            )
        # Estimated where need be, or a server that counts nothing would slip past every budget.
        tokens = tokens or Tokens(
            rough_tokens(request.messages, request.tools), rough_tokens([completion.message], [])
        )
        return Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            total_tokens=tokens.input + tokens.output,
            model_calls=1,
            cost_usd=cost or 0.0,
            unpriced_calls=int(cost is None),
            cached_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_written,
            reasoning_tokens=tokens.reasoning,
        )

    def cost(self, model: str, tokens: Tokens, billed_usd: float | None = None) -> float | None:
        if price := self._prices.get(model):
            return (
                max(tokens.input - tokens.cache_read - tokens.cache_written, 0) * price.input
                + tokens.cache_read * (price.input if price.cached_input is None else price.cached_input)
                + tokens.cache_written * (price.input if price.cache_write is None else price.cache_write)
                + tokens.output * price.output
            ) / 1e6
        if billed_usd is not None:
            return billed_usd
        # The table gives Ollama's cloud models a price of nothing.
        return None if model.startswith("ollama/") else model_info.cost_usd(model, tokens)

    def _warn(self, model: str, reason: str) -> None:
        if model not in self._warned_of:
            self._warned_of.add(model)
            log.warning("%r %s, so budgets count it at budgets.unpriced_usd_per_million", model, reason)
