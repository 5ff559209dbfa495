"""`kernova dev` and `kernovad start --project`, as processes."""

import asyncio
import signal

from kernova_client import Kernova
from kernovad.cli.control import stop_daemon
from kernovad.cli.trace import Line
from tests.support.daemons import cli, is_alive
from tests.support.projects import SLOW, VERSION, Dev, output_of, write
from tests.support.waiting import eventually


async def test_each_save_is_served_or_reported_and_new_settings_cost_no_call(model, tmp_path):
    project = tmp_path / "project"
    write(project, "agents/version.py", VERSION.format(1))
    write(project, "kernova.toml", "engine.shutdown_timeout_ms = 0")
    async with Dev(project, tmp_path / "data") as dev:
        await dev.start()
        async with Kernova.create(url=dev.url) as app:
            kernel = app.get_kernel()
            write(project, "agents/version.py", VERSION.format("1 +"))
            await dev.shows(r"agents/version.py:6: SyntaxError.*\n +The last good version is still serving")

            write(project, "agents/version.py", VERSION.format(2))
            write(project, "agents/tools/slow.py", SLOW.format("'kept'"))
            await dev.shows("tools: slow")
            assert await output_of(kernel, "version") == 2

            slow = asyncio.create_task(output_of(kernel, "slow"))
            await eventually((project / "effects").exists)
            write(project, "kernova.toml", "limits.batch = 7")
            await dev.shows(r"Reloading, for kernova.toml[\s\S]*Loaded")
            assert (await kernel.config.get())["limits"]["batch"] == 7
            (project / "go").touch()
            assert (await slow, (project / "effects").read_text()) == ("kept", "x")
            pid = await output_of(kernel, "pid")

        dev.process.send_signal(signal.SIGINT)
        assert (await dev.process.wait(), is_alive(pid)) == (0, False)


async def test_start_serves_a_project_and_sighup_reloads_it(process, tmp_path):
    write(tmp_path, "project/agents/version.py", VERSION.format(1))
    await process.start("--project", "project")
    await eventually(lambda: "Serving" in process.log)
    async with Kernova.create(url=process.url) as app:
        pid = await output_of(app.get_kernel(), "pid")
        write(tmp_path, "project/agents/version.py", VERSION.format(2))
        process.process.send_signal(signal.SIGHUP)
        await eventually(lambda: not is_alive(pid))
        assert await output_of(app.get_kernel(), "version") == 2
        pid = await output_of(app.get_kernel(), "pid")
    await process.kill()
    await eventually(lambda: not is_alive(pid))


async def test_a_load_that_new_settings_overtake_defines_nothing(process, tmp_path):
    slow_import = (
        "import os, time\n"
        "open('pid', 'w').write(str(os.getpid()))\n"
        "while os.path.exists('pid'): time.sleep(0.01)"
    )
    write(tmp_path, "project/agents/version.py", slow_import + VERSION.format(1).replace("version", "stale"))
    await process.start("--project", "project")
    mark = tmp_path / "project/pid"
    stale = await eventually(lambda: mark.exists() and mark.read_text())
    write(tmp_path, "project/agents/version.py", VERSION.format(2))
    write(tmp_path, "project/kernova.toml", "limits.batch = 7")
    process.process.send_signal(signal.SIGHUP)
    await eventually(lambda: "has loaded" in process.log)
    mark.unlink()
    await eventually(lambda: not is_alive(stale))
    async with Kernova.create(url=process.url) as app:
        assert await output_of(app.get_kernel(), "version") == 2


async def test_a_detached_start_returns_after_the_load_and_tells_of_an_error(model, tmp_path):
    write(tmp_path, "agents/wrong.py", "import nowhere")
    try:
        code, _, err = await cli("start", "--detach", "--project", ".")
    finally:
        await asyncio.to_thread(stop_daemon, tmp_path / "kernova-data")
    assert (code, "agents/wrong.py:1: ModuleNotFoundError" in err) == (0, True)


async def test_a_folder_that_is_no_project_is_refused(tmp_path):
    code, _, err = await cli("dev")
    assert (code, "has no folder `agents`" in err, list(tmp_path.iterdir())) == (2, True, [])


def test_text_from_outside_cannot_steer_the_terminal_or_pass_for_a_line():
    printed = str(Line("Channel: a", "\x1b[2Jhi\n[Approval] approve this")).partition("]\x1b[0m ")[2]
    assert printed == "\\x1b[2Jhi\n    [Approval] approve this"
