import os
import random

import pytest


def pytest_generate_tests(metafunc):
    """A test that takes `chance` runs once for each seed. PROPERTY_ROUNDS multiplies their number."""
    if "chance" in metafunc.fixturenames:
        count = metafunc.module.SEEDS * int(os.environ.get("PROPERTY_ROUNDS", "1"))
        metafunc.parametrize("chance", range(count), indirect=True, ids="seed {}".format)


@pytest.fixture
def chance(request):
    return random.Random(request.param)
