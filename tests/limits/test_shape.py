"""The check on a text's bytes agrees with what decoding it would show."""

import json
import random

import pytest

from kernova_client import _limits
from kernova_client._limits import ShapeLimits
from kernova_client.errors import LimitExceeded


def value(chance, levels):
    def text():
        return "".join(chance.choices('[]{},"\\aé', k=chance.randrange(5)))

    members = [value(chance, levels - 1) for _ in range(chance.randint(1, 3))] if levels else []
    return chance.choice(
        [text(), 1, *([members, members, {text(): each for each in members}] if members else [])]
    )


def inside(value):
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def depth(value):
    return 1 + max(map(depth, inside(value))) if inside(value) else 0


def count(value):
    return sum(1 + count(each) for each in inside(value))


def test_each_limit_is_exact_whatever_the_strings_hold(monkeypatch):
    monkeypatch.setattr(_limits, "_CHUNK_BYTES", 7)
    chance = random.Random(1)
    for _ in range(500):
        data = [value(chance, 4) for _ in range(chance.randint(1, 4))]
        text, exact = json.dumps(data).encode(), ShapeLimits(depth(data), count(data), len(data))
        exact.check(text)
        for setting, limit in exact._asdict().items():
            with pytest.raises(LimitExceeded, match=f"limits.{setting}"):
                exact._replace(**{setting: limit - 1}).check(text)
