"""What an input costs the daemon at an eighth of its limit, and at the limit. Linear cost is a ratio of 8.

    python -m tests.benchmarks.limits [NAME ...]

It fails if a ratio passes 16. Each input has a new daemon.
"""

import asyncio
import logging
import sys
import tempfile
from pathlib import Path

from kernova_client import Kernova
from tests.limits.inputs import INPUTS, Inputs
from tests.support import resources
from tests.support.daemons import DaemonProcess
from tests.support.model_server import ModelServer

SETTINGS = """
    gateway.port = 0
    rate_limits.requests_per_minute = 100000
    memory.embedder = "mock"
    models = { detect_ollama = false, default = "openai/scripted", context_sizes."openai/scripted" = 1000000000 }
"""


async def measure(folder, input):
    """CPU seconds at both sizes, and the most memory that the larger added."""
    daemon, costs = DaemonProcess(folder / "data"), []
    daemon.data_dir.mkdir()
    (daemon.data_dir / "kernova.toml").write_text(SETTINGS)
    async with ModelServer() as model:
        pid = (await daemon.start(providers__openai__base_url=model.url)).process.pid
        try:
            async with Kernova.create(url=daemon.url) as app:
                inputs = await Inputs(daemon, app, model).define()
                await input.send(inputs, input.counted)
                idle_mb = resources.reset_peak(pid)
                for size in (input.timed // 8, input.timed):
                    before = resources.cpu_seconds(pid)
                    await input.send(inputs, size)
                    costs.append(resources.cpu_seconds(pid) - before)
                return *costs, resources.peak_mb(pid) - idle_mb
        finally:
            await daemon.kill()


async def main():
    ratios = []
    print(f"{'':30}{'size':>12}{'CPU ms at 1/8':>16}{'at full size':>14}{'ratio':>8}{'peak MB':>10}")
    for name in sys.argv[1:] or INPUTS:
        with tempfile.TemporaryDirectory() as folder:
            small, large, mb = await measure(Path(folder), INPUTS[name])
        ratios.append(large / small)
        figures = f"{small * 1000:16.0f}{large * 1000:14.0f}{ratios[-1]:8.1f}{mb:10.0f}"
        print(f"{name:30}{INPUTS[name].timed:12}{figures}", flush=True)
    return max(ratios) > 16


if __name__ == "__main__":
    # The client would announce each approval.
    logging.getLogger("kernova").setLevel(logging.ERROR)
    sys.exit(asyncio.run(main()))
