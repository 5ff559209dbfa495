"""The layers, and how importance decays in each."""

import math
from typing import NamedTuple

from kernova_client.errors import InvalidParams
from kernova_client.protocol.memory import LayerName, MemoryLayer

_DAY_MS = 86_400_000


class Layer(NamedTuple):
    decay: float
    """The share of its importance that an entry loses in a day."""
    importance: float
    promotes_to: MemoryLayer


LAYERS: dict[MemoryLayer, Layer] = {
    "shortterm": Layer(0.5, 0.3, "working"),
    "working": Layer(0.1, 0.6, "longterm"),
    "longterm": Layer(0.01, 0.8, "longterm"),
    "episodic": Layer(0.05, 0.5, "longterm"),
}

_NAMES: dict[str, MemoryLayer] = {"system1": "shortterm", "system2": "longterm"}
_NAMES.update((name, name) for name in LAYERS)

_RATES = " ".join(
    f"WHEN '{name}' THEN {math.log(1 - layer.decay) / _DAY_MS}" for name, layer in LAYERS.items()
)

IMPORTANCE_NOW = f"(importance * exp(max(:now - decays_from, 0) * CASE layer {_RATES} END))"
"""SQL over `memories`. It depends on the time alone, and not on how often anything has run."""


def named(layer: LayerName | None, tier: LayerName | None) -> MemoryLayer | None:
    """The layer that a call names, by either parameter and by any of its names."""
    names = {_NAMES[name] for name in (layer, tier) if name}
    if len(names) > 1:
        raise InvalidParams("Invalid params: `tier` is another name for `layer`. Give one.", field="tier")
    return names.pop() if names else None
