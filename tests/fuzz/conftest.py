"""Seeded fuzzing. `KERNOVAD_FUZZ_SEEDS=200 scripts/test tests/fuzz` goes on for longer."""

import os
import random

import pytest


@pytest.fixture(params=range(int(os.environ.get("KERNOVAD_FUZZ_SEEDS", 1))), ids="seed {}".format)
def chance(request):
    return random.Random(request.param)
