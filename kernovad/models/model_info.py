"""Prices and context sizes, from the tables that litellm ships. Reading them does not import it."""

import functools
import importlib.util
import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kernovad.models.request import Tokens

ModelInfo = dict[str, Any]

_TIER = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")


class _Prices(NamedTuple):
    """Dollars for a token, where a prompt has more tokens than `above`."""

    above: int
    input: float
    cache_read: float
    cache_written: float
    output: float


def _shipped(name: str) -> bytes:
    package = importlib.util.find_spec("litellm")
    assert package and package.origin
    return Path(package.origin).with_name(name).read_bytes()


@functools.cache
def _table() -> dict[str, msgspec.Raw]:
    """Left undecoded, it is read in a few milliseconds."""
    return msgspec.json.decode(
        _shipped("model_prices_and_context_window_backup.json"), type=dict[str, msgspec.Raw]
    )


@functools.cache
def providers() -> frozenset[str]:
    """The providers that litellm can call."""
    listed = msgspec.json.decode(_shipped("provider_endpoints_support_backup.json"))["providers"]
    return frozenset(listed) | {name.partition("/")[0] for name in _table() if "/" in name}


@functools.lru_cache(maxsize=256)
def about(model: str) -> ModelInfo:
    """What is known of `provider/model`, which may be nothing. It is shared: do not change it."""
    provider, _, name = model.partition("/")
    entry = _table().get(model) or _table().get(name)
    info: ModelInfo = msgspec.json.decode(entry) if entry else {}
    # A bare name has one provider's price, which says nothing of what another charges.
    is_theirs = model in _table() or str(info.get("litellm_provider")).startswith(provider)
    return info if is_theirs else {}


def cost_usd(model: str, tokens: Tokens) -> float | None:
    for prices in _tiers(model):
        if tokens.input > prices.above:
            return (
                max(tokens.input - tokens.cache_read - tokens.cache_written, 0) * prices.input
                + tokens.cache_read * prices.cache_read
                + tokens.cache_written * prices.cache_written
                + tokens.output * prices.output
            )
    return None


@functools.lru_cache(maxsize=256)
def _tiers(model: str) -> list[_Prices]:
    """A model's prices, from those of the largest prompts down; or none, if they are not known."""
    info = about(model)
    if info.get("input_cost_per_token") is None or info.get("output_cost_per_token") is None:
        return []
    found = filter(None, map(_TIER.fullmatch, info))
    tiers = [_prices(info, int(match[2]) * 1000, match[1]) for match in found]
    return sorted([*tiers, _prices(info, -1, "")], reverse=True)


def _prices(info: ModelInfo, above: int, suffix: str) -> _Prices:
    def rate(key: str, otherwise: float = 0.0) -> float:
        found = info.get(key + suffix, info.get(key))
        return otherwise if found is None else float(found)

    fresh = rate("input_cost_per_token")
    return _Prices(
        above,
        fresh,
        rate("cache_read_input_token_cost", fresh),
        rate("cache_creation_input_token_cost", fresh),
        rate("output_cost_per_token"),
    )
