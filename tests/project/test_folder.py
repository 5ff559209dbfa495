"""Loading a project, and loading it again."""

import asyncio
import os
import signal

import pytest

from kernova_client import Kernova
from kernova_client.errors import ConfigError
from kernovad.config import load_settings
from tests.support.automation import firings, moment
from tests.support.daemons import is_alive
from tests.support.projects import SLOW, VERSION, Dev, output_of, write
from tests.support.waiting import eventually, run_in_status


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project"
    write(folder, "agents/tools/version.py", VERSION.format(1))
    return folder


@pytest.fixture
def settings(project):
    return {"project": str(project)}


@pytest.fixture
def reload(daemon, kernel):
    """Reload, and return what the event about it says."""

    async def news():
        return (await kernel.events.list(pattern="daemon.project.*", newest_first=True)).items[0]

    async def reload():
        before = await news()
        daemon.supervisors.reload()

        async def newer():
            return (latest := await news()).seq > before.seq and latest.data

        return await eventually(newer)

    return reload


async def names(proxy):
    return sorted(each.name for each in (await proxy.list(app="project")).items if each.app == "project")


async def test_files_define_and_deleting_one_removes_its_definitions(project, app, kernel, reload):
    write(project, "agents/_words.py", "from kernova_client import agent\nWORD = 'é'\nunused = agent('no')")
    write(project, "agents/.#devops.py", "an editor's lock")
    write(project, "agents/empty.py", "")
    write(
        project,
        "agents/tools/as-saved.v2.py",
        b"\xef\xbb\xbffrom kernova_client import tool\r\nfrom .._words import WORD\r\n"
        b"TOOLS = [tool('word', execute=lambda: WORD)]\r\n",
    )
    write(
        project,
        "agents/devops.py",
        """
        from kernova_client import agent, define_trigger
        from agents.tools.version import version

        devops = agent("devops", tools=[version, "word"])
        define_trigger("lost", "x.y", goal="g")

        async def setup(app):
            app.schedule("nightly", "0 3 * * *", goal="Report.", agent="devops")
        """,
    )
    news = await reload()
    assert news["warnings"] == ["agents/devops.py:5: This definition is not loaded. Assign it to a name."]
    assert await output_of(kernel, "word") == "é"
    assert (await app.ask("Hello")).success
    assert (await names(kernel.agents), await names(kernel.schedules)) == (["devops"], ["nightly"])

    (project / "agents/devops.py").unlink()
    (project / "agents/tools/as-saved.v2.py").unlink()
    await reload()
    assert (await names(kernel.agents), await names(kernel.schedules)) == ([], [])
    assert await names(kernel.tools) == ["pid", "version"]
    assert not list(project.rglob("__pycache__"))


MISTAKES = [
    ("x = 1\ndef broken(:\n", 2, "SyntaxError"),
    ("import json\ndef read():\n    json.loads('{')\nread()", 3, "JSONDecodeError"),
    ("import os\nfrom agents.gone import thing", 2, "No module named 'agents.gone'"),
    ("import sys\nsys.exit(3)", 2, "SystemExit: 3"),
    (b"x = 1\nname = '\xe9'\n", 2, "utf-8"),
    (
        "from kernova_client import tool\nagain = tool('pid', execute=print)",
        2,
        "also defined in agents/tools/",
    ),
]


async def test_a_mistake_is_reported_with_its_line_and_the_last_good_version_serves(project, kernel, reload):
    pid = await output_of(kernel, "pid")
    write(project, "agents/tools/version.py", VERSION.format(2))
    for source, line, cause in MISTAKES:
        write(project, "agents/wrong.py", source)
        news = await reload()
        assert (news["file"], news["line"], news["serving"]) == ("agents/wrong.py", line, True)
        assert cause in news["message"]
    assert (await output_of(kernel, "version"), await output_of(kernel, "pid")) == (1, pid)
    assert "agents/wrong.py:2" in (await kernel.daemon.status()).problems[0]

    (project / "agents").rename(project / "away")
    assert "no folder `agents`" in (await reload())["message"]
    (project / "away").rename(project / "agents")
    (project / "agents/wrong.py").unlink()
    await reload()
    assert (await output_of(kernel, "version"), (await kernel.daemon.status()).problems) == (2, [])


async def test_a_one_shot_that_has_fired_stays_spent_when_the_project_loads_again(project, kernel, reload):
    write(project, "agents/once.py", "def setup(app):\n    app.schedule('welcome', 0, goal='Greet.')")
    await reload()
    await firings(kernel.schedules, "welcome", 1)
    await reload()
    await moment()
    assert len(await firings(kernel.schedules, "welcome", 1)) == 1


async def test_a_one_shot_that_has_fired_stays_spent_after_a_kill(project, model, tmp_path):
    write(project, "agents/once.py", "def setup(app):\n    app.schedule('welcome', 0, goal='Greet.')")
    async with Dev(project, tmp_path / "data") as dev:
        for _ in range(2):
            await dev.start()
            async with Kernova.create(url=dev.url) as app:
                await moment()
                assert len(await firings(app.get_kernel().schedules, "welcome", 1)) == 1
            await dev.kill()
    assert len(model.requests) == 1


async def test_a_setup_that_would_serve_for_ever_is_told_so(project, reload):
    write(project, "agents/script.py", "async def setup(app):\n    await app.serve()")
    news = await reload()
    assert news["line"] == 2 and "Remove `app.serve()`" in news["message"]


async def test_a_definition_that_the_daemon_refuses_undoes_the_rest(project, kernel, reload):
    write(project, "agents/tools/version.py", VERSION.format(2).replace("@tool", "@tool(description='New')"))
    write(
        project,
        "agents/triggers/wrong.py",
        """
        from kernova_client import agent, define_trigger
        extra = agent("extra")
        wrong = define_trigger("wrong", "a.b", agent="extra")
        """,
    )
    news = await reload()
    assert (news["file"], news["line"], news["serving"]) == ("agents/triggers/wrong.py", 3, True)
    assert "needs a `goal`" in news["message"]
    assert [await output_of(kernel, "version") for _ in range(3)] == [1, 1, 1]
    assert await names(kernel.agents) == []
    assert "New" not in [tool.description for tool in (await kernel.tools.list()).items]


async def test_the_last_good_version_outlives_its_process_and_the_daemon(project, daemon, kernel):
    write(project, "agents/tools/version.py", VERSION.format("("))
    os.kill(pid := await output_of(kernel, "pid"), signal.SIGKILL)

    async def exited():
        return (await kernel.events.list(pattern="daemon.project.exited")).items

    assert (await eventually(exited))[0].data["status"] == 137
    assert await output_of(kernel, "version") == 1
    pid = await output_of(kernel, "pid")

    await daemon.restart()
    assert not is_alive(pid)
    assert await output_of(kernel, "version") == 1
    assert "agents/tools/version.py" in (await kernel.daemon.status()).problems[0]


async def test_a_call_in_flight_ends_in_the_old_version_while_the_new_one_serves(project, kernel, reload):
    write(project, "agents/tools/slow.py", SLOW.format("'old'"))
    await reload()
    old = await output_of(kernel, "pid")
    slow = asyncio.create_task(output_of(kernel, "slow"))
    await eventually((project / "effects").exists)

    (project / "agents/tools/slow.py").unlink()
    write(project, "agents/tools/version.py", VERSION.format(2))
    await reload()
    assert [await output_of(kernel, "version") for _ in range(3)] == [2, 2, 2]
    assert is_alive(old)
    (project / "go").touch()
    assert (await slow, (project / "effects").read_text()) == ("old", "x")
    await eventually(lambda: not is_alive(old))


async def test_a_live_process_carries_on_in_the_new_version(project, app, kernel, reload):
    source = """
        import pathlib
        from kernova_client import Process, tool

        class Waiter(Process):
            async def call(self, arguments):
                self.state["versions"].append(VERSION)
                pathlib.Path("begun").touch()
                return await super().call(arguments) if VERSION == 1 else self.state["versions"]

        wait = tool("wait", execute=lambda: Waiter(versions=[]))
    """
    write(project, "agents/waiter.py", source.replace("VERSION", "1"))
    await reload()
    old, started = await output_of(kernel, "pid"), await output_of(kernel, "wait")
    await eventually((project / "begun").exists)
    write(project, "agents/waiter.py", source.replace("VERSION", "2"))
    await reload()
    assert "[1, 2]" in str((await run_in_status(app, started["processId"], "completed")).output)
    await eventually(lambda: not is_alive(old))


async def test_no_call_is_lost_to_reloads_under_load(kernel, reload):
    pids, is_done = set(), False

    async def keep_calling():
        while not is_done:
            pids.add(await asyncio.wait_for(output_of(kernel, "pid"), 20))

    callers = asyncio.gather(*(keep_calling() for _ in range(4)))
    for _ in range(2):
        await reload()
    pids.add(await output_of(kernel, "pid"))
    is_done = True
    await callers
    assert len(pids) == 3
    assert (await kernel.approvals.list(status="all")).items == []


async def test_a_handlers_error_cannot_steer_the_terminal(project, kernel, reload, capfd):
    write(project, "agents/tools/version.py", VERSION.format("getattr(os, '\\x1b[2J')"))
    await reload()
    assert not (await kernel.tools.invoke(name="version", arguments={})).success
    logged = capfd.readouterr().err
    assert "AttributeError" in logged and "\x1b" not in logged


def test_a_projects_settings_beat_the_data_folders_and_lose_to_the_environment(project, tmp_path):
    write(tmp_path, "data/kernova.toml", 'project = "../my project"\nenv = "staging"\nlimits.batch = 1')
    write(project, "kernova.toml", "debug = true\nlimits.batch = 2\nlimits.nesting = 2")
    files = [tmp_path / "data/kernova.toml"]
    settings = load_settings(files, {"KERNOVA_LIMITS__NESTING": "3"}, {})
    assert (settings.project, settings.env, settings.debug) == (str(project), "staging", True)
    assert (settings.limits.batch, settings.limits.nesting) == (2, 3)

    write(project, "kernova.toml", "debgu = true")
    with pytest.raises(ConfigError, match=r"`debgu` in .*my project/kernova\.toml"):
        load_settings(files, {}, {})
