"""The manual's settings and commands, with a project."""

import json

from kernova_client import Kernova
from tests.support.daemons import cli
from tests.support.model_server import call, then_report
from tests.support.projects import VERSION, Dev, write
from tests.support.temporal import needs_temporal

pytestmark = needs_temporal

AGENT = """
from kernova_client import agent
from agents.tools.version import version

devops = agent("devops", tools=[version])
"""


async def test_a_project_that_chooses_temporal_is_served_and_reloaded(temporal, model, workers, tmp_path):
    project = tmp_path / "project"
    engine = f'[engine]\nbackend = "temporal"\naddress = "{temporal.address}"\nnamespace = "default"\n'
    write(project, "kernova.toml", f"{engine}model_slots = 0\n")
    write(project, "agents/tools/version.py", VERSION.format(1))
    write(project, "agents/devops.py", AGENT)
    write(project, ".env", "OPENAI_API_KEY=the-projects-key")
    model.default = then_report(call("version"))

    async with Dev(project, tmp_path / "data") as dev:
        await dev.start()
        async with Kernova.create(url=dev.url) as app:
            worker = await (await workers(app)).start("--slots", "8", f"--set=project={project}")
        async with Kernova.create(url=worker.url) as far:
            assert (await far.ask("go", agent="devops")).answer == "1"
            write(project, "agents/tools/version.py", VERSION.format(2))
            await dev.shows(r"Reloading[\s\S]*Loaded")
            assert (await far.ask("go", agent="devops")).answer == "2"
        assert {headers["Authorization"] for headers in model.headers} == {"Bearer the-projects-key"}
        code, out, _ = await cli("status", "--json", "--data-dir", tmp_path / "data")
        assert (code, json.loads(out)["components"]["temporal"]["workerSlots"]) == (0, 8)
