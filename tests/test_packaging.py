import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.daemons import ROOT

SCRIPT = """
import asyncio, kernovad, kernova_client

async def main():
    async with kernova_client.Kernova.create(ephemeral=True) as app:
        print(kernovad.__file__, (await app.get_kernel().daemon.ping()).pong)

asyncio.run(main())
"""


def test_the_wheel_works_outside_the_checkout(tmp_path):
    uv = shutil.which("uv")
    if uv is None and not os.environ.get("CI"):
        pytest.skip("uv is not installed: run the tests with scripts/test")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    out = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], env=os.environ | {"PYTHONPATH": str(site)}, text=True
    )
    assert out == f"{site}/kernovad/__init__.py True\n"
    assert (site / "kernova_client/py.typed").exists()
