import asyncio
import contextlib
import uuid
from pathlib import Path

import pytest

from kernova_client import ConfigError, Kernova
from tests.support.daemons import InProcessDaemon
from tests.support.waiting import eventually, pending_approval

ALLOWED = {"enabled": ["code-eval"], "allow_shell": True}


def allowed(**more):
    return pytest.mark.parametrize("settings", [{"built_in_tools": ALLOWED | more}])


@pytest.fixture
def settings():
    return {"built_in_tools": ALLOWED}


@pytest.fixture(autouse=True)
def programs(need):
    need("bwrap", "python3")


@pytest.fixture
def sh(use):
    return lambda command, **more: use("shell-exec", command=command, **more)


def processes_with(marker):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [file] * (marker.encode() in file.read_bytes())
    return found


async def test_a_command_works_in_the_workspace_and_reports_how_it_ended(sh, workspace):
    assert await sh("echo hi > f; cat f; echo oops >&2; exit 3") == {
        "exitCode": 3,
        "stdout": "hi\n",
        "stderr": "oops\n",
    }
    assert (workspace / "f").read_text() == "hi\n"
    assert "NUL" in await sh("echo \0")
    assert "cannot be started" in await sh("#" * 200_000)


async def test_code_prints_its_last_expression(use):
    assert (await use("code-eval", code="x = 6\nprint('é')\nx * 7"))["stdout"] == "é\n42\n"
    assert "ZeroDivisionError" in (await use("code-eval", code="1 / 0"))["stderr"]


@allowed(shell_env={"GIVEN": "yes"})
async def test_the_data_folder_homes_and_the_daemons_environment_are_out_of_sight(sh, daemon):
    for path in (daemon.data_dir, "../kernova.sock", "/run", "/home", "/root", "/etc/passwd"):
        assert (await sh(f"test -e {path}"))["exitCode"] == 1
    seen = (await sh("env; cat /proc/*/environ"))["stdout"]
    assert "GIVEN=yes" in seen
    assert "OPENAI_BASE_URL" not in seen


async def test_only_the_workspace_and_scratch_space_are_writable(sh):
    paths = "/ /usr /etc /dev /proc/sys/kernel/hostname /workspace /workspace/owners /tmp"
    assert (await sh(f"for path in {paths}; do test -w $path && echo $path; done"))["stdout"].split() == [
        "/workspace",
        "/tmp",
    ]


async def test_each_owner_has_a_folder_that_no_other_sees(sh, workspace):
    await sh("touch hers", owner="ann")
    assert (await sh("touch his; find . -type f"))["stdout"] == "./his\n"
    assert (await sh("ls", owner="ann"))["stdout"] == "hers\n"
    assert (await sh("mv owners stolen"))["exitCode"] != 0


@pytest.mark.parametrize(
    ("settings", "reached"),
    [({"built_in_tools": ALLOWED | {"sandbox_network": on}}, on) for on in (False, True)],
)
async def test_the_network_is_off_unless_allowed(use, site, reached):
    ended = await use("code-eval", code=f"import urllib.request as r; r.urlopen('{site.url}').read()")
    assert (ended["exitCode"] == 0, bool(site.requests)) == (reached, reached)


@allowed(shell_memory_bytes=100 * 2**20, shell_output_bytes=10_000)
async def test_time_output_and_memory_are_capped(sh, use):
    assert "stopped after 200 ms" in await sh("sleep 60", timeout_ms=200)
    assert "printing over 10000 bytes" in await sh("yes")
    assert "MemoryError" in (await use("code-eval", code="x = bytearray(200 * 2**20)"))["stderr"]


@pytest.mark.parametrize(
    "settings", [{"built_in_tools": ALLOWED | {"sandbox": kind}} for kind in ("bubblewrap", "none")]
)
async def test_the_whole_tree_dies_at_the_end(sh):
    marker = uuid.uuid4().hex
    ended = await sh(f"setsid sh -c 'touch up; sleep 60; : {marker}' & until test -e up; do sleep 0.01; done")
    assert (ended["exitCode"], processes_with(marker)) == (0, [])


@pytest.mark.parametrize("settings", [{"built_in_tools": {"enabled": ["shell-exec", "code-eval"]}}])
async def test_shell_and_code_need_approval_unless_allowed(app, kernel, sh, use, workspace):
    for running in (sh("touch f"), use("code-eval", code="open('f', 'w')")):
        task = asyncio.create_task(running)
        await kernel.approvals.decide((await pending_approval(app)).id, "deny")
        assert (await task).startswith("tool_denied")
    assert not (workspace / "f").exists()


async def test_without_bubblewrap_it_refuses(daemon, sh, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    await daemon.restart()
    assert "bubblewrap is not installed" in await sh("true")


async def test_a_mounted_folder_is_read_only_and_never_shows_the_data_folder(daemon, sh, tmp_path):
    (tmp_path / "notes").write_text("read me")
    daemon.settings["built_in_tools"] = ALLOWED | {"sandbox_mounts": [str(tmp_path)]}
    await daemon.restart()
    ended = await sh(f"cd {tmp_path}; cat notes; ls data; touch new")
    assert (ended["stdout"], ended["exitCode"]) == ("read me", 1)


@pytest.mark.parametrize("mount", ["/", "/run", "/home", str(Path.home()), "relative"])
async def test_some_folders_are_never_mounted(model, tmp_path, mount):
    with pytest.raises(ConfigError, match="sandbox_mounts"):
        await InProcessDaemon(tmp_path / "data", {"built_in_tools": {"sandbox_mounts": [mount]}}).start()


async def test_a_command_cut_short_by_a_kill_dies_too_and_is_not_run_again_unasked(process):
    marker, log = uuid.uuid4().hex, process.data_dir / "workspace/log"
    await process.start("--allow-shell")
    async with Kernova.create(url=process.url) as app:
        arguments = {"command": f"echo line >> log; sleep 60; : {marker}"}
        invoking = asyncio.create_task(app.get_kernel().tools.invoke(name="shell-exec", arguments=arguments))
        await eventually(lambda: log.exists() and log.read_text())
        await process.kill()
        await eventually(lambda: not processes_with(marker))
        await process.start("--allow-shell")
        approval = await pending_approval(app)
        await app.get_kernel().approvals.decide(approval.id, "deny")
        assert (approval.reason, (await invoking).error.code) == ("outcome_unknown", "outcome_unknown")
    assert log.read_text() == "line\n"
