import os
import subprocess
import sys
import tomllib
import zipfile

import msgspec

from kernovad import __version__
from tests.support.daemons import ROOT, python
from tests.support.systemd import require

SCRIPT = """
import asyncio, kernovad, kernova_client
from kernovad.cli import units

async def main():
    async with kernova_client.Kernova.create(ephemeral=True) as app:
        print(kernovad.__file__, (await app.get_kernel().daemon.ping()).pong, len(units.for_system().files))

asyncio.run(main())
"""
CLIENT_SCRIPT = """
import asyncio, importlib.util, sys
sys.path.insert(0, sys.argv[1])
from kernova_client import Kernova

async def main():
    async with Kernova.create(url=sys.argv[2]) as app:
        print(importlib.util.find_spec("kernovad"), (await app.ask("Hello")).answer)

asyncio.run(main())
"""


def unpacked_wheel(project, tmp_path):
    require("uv")
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, project], check=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    return site


def test_the_wheel_works_outside_the_checkout(model, tmp_path):
    site = unpacked_wheel(ROOT, tmp_path)
    out = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], env=os.environ | {"PYTHONPATH": str(site)}, text=True
    )
    assert out == f"{site}/kernovad/__init__.py True 3\n"
    assert (site / "kernovad/web/index.html").exists() and (
        site / "kernovad/web/app/styles/base.css"
    ).exists()
    assert (site / "kernova_client/py.typed").exists()


async def test_the_client_works_alone_with_nothing_but_msgspec(daemon, tmp_path):
    site = unpacked_wheel(ROOT / "kernova_client", tmp_path)
    assert {path.name for path in site.iterdir()} == {
        "kernova_client",
        f"kernova_client-{__version__}.dist-info",
    }
    assert (site / "kernova_client/py.typed").exists()
    (site / "msgspec").symlink_to(msgspec.__path__[0])
    assert await python("-I", "-S", "-c", CLIENT_SCRIPT, site, daemon.url) == (0, "None ok\n", "")


def test_the_two_distributions_agree():
    whole, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / "kernova_client")
    )
    assert whole["version"] == client["version"] == __version__
    assert set(client["dependencies"]) < set(whole["dependencies"])
