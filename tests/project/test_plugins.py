import shutil
import sys

import pytest

from kernova_client import Kernova
from kernovad.daemon import lock
from tests.support.model_server import call, then_report
from tests.support.projects import write
from tests.support.waiting import eventually


@pytest.fixture
def installed(tmp_path, monkeypatch):
    site = tmp_path / "site"
    write(site, "weather-1.2.dist-info/METADATA", "Metadata-Version: 2.1\nName: weather\nVersion: 1.2\n")
    write(
        site,
        "weather-1.2.dist-info/entry_points.txt",
        "[kernova.plugins]\nweather = weather_tools\nbroken = weather_broken:setup\n",
    )
    write(
        site, "weather_tools.py", "from kernova_client import tool\nsky = tool('sky', execute=lambda: 'blue')"
    )
    write(site, "weather_broken.py", "def setup(app):\n    app.agent('half')\n    1 / 0")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=":")
    return site


async def test_a_plugin_is_served_apart_from_a_broken_one_until_uninstalled(
    installed, daemon, app, kernel, model
):
    broken, weather = (await kernel.plugins.list()).items
    assert (weather.app, weather.version, weather.serving) == ("plugin:weather", "1.2", True)
    assert broken.problem == f"{installed}/weather_broken.py:3: ZeroDivisionError: division by zero"
    assert "weather_tools" not in sys.modules

    model.default = then_report(call("sky"))
    assert (await app.agent("forecaster", tools=["sky"]).ask("And now?")).answer == "blue"

    shutil.rmtree(installed / "weather-1.2.dist-info")
    await daemon.restart()
    assert [each.name for each in (await kernel.apps.list()).items] == ["test"]


async def test_a_daemon_that_a_script_started_does_not_stay_for_its_plugins(installed, model, tmp_path):
    async with Kernova.create(data_dir=tmp_path / "data") as app:
        assert (await app.get_kernel().tools.invoke(name="sky", arguments={})).output == "blue"
    await eventually(lambda: lock.holder(tmp_path / "data") is None)
