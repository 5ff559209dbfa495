"""The tools with which an agent works in a repository."""

import asyncio
import os

import pytest

from tests.support.gateway import settled
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually


@pytest.fixture
def settings():
    tools = ["file-read", "file-write", "file-edit", "file-search", "read_skill"]
    return {"built_in_tools": {"enabled": tools, "allow_shell": True}}


async def test_a_bug_is_found_fixed_and_committed(use, workspace, need):
    need("bwrap", "git")
    (workspace / "calc.py").write_bytes(b"# caf\xe9\r\ndef add(a, b):\r\n    return a - b\r\n")
    (workspace / ".gitignore").write_text("build/\n")
    await use("file-write", path="build/calc.py", content="return a - b")
    assert (
        await use("file-search", pattern=r"A - B$", ignore_case=True, glob="*.py")
        == "calc.py:3:     return a - b"
    )
    assert await use("file-search") == ".gitignore\ncalc.py"
    assert (await use("file-read", path="/workspace/calc.py", start_line=3)).strip() == "return a - b"

    edited = await use(
        "file-edit", path="/workspace/calc.py", old="b):\n    return a - b", new="b):\n    return a + b"
    )
    assert (edited["replaced"], edited["line"]) == (1, 2)
    assert (workspace / "calc.py").read_bytes() == b"# caf\xe9\r\ndef add(a, b):\r\n    return a + b\r\n"
    committed = await use(
        "shell-exec", command="git init -q && git add . && git commit -qm Fix && git log --format=%an"
    )
    assert committed["stdout"] == "Kernova\n"


async def test_bad_edits_and_searches_change_nothing_and_say_why(use, workspace):
    (workspace / "a").write_text("x x y")
    assert "occurs 2 times" in await use("file-edit", path="a", old="x", new="z")
    assert "is not in `a`" in await use("file-edit", path="a", old="q", new="z")
    assert "out of bounds" in await use("file-edit", path="/workspace/../kernova.db", old="q", new="z")
    assert "out of bounds" in await use("file-search", pattern="x", path="..")
    assert "not a Python regular expression" in await use("file-search", pattern="(")
    assert "lines 1 to 1" in await use("file-read", path="a", start_line=5)
    await use("file-write", owner="ann", path="mine", content="x")
    assert await use("file-search", pattern="x") == "a:1: x x y"
    await asyncio.gather(
        use("file-edit", path="a", old="x", new="1", all=True), use("file-edit", path="a", old="y", new="2")
    )
    assert (workspace / "a").read_text() == "1 1 2"


async def test_the_model_is_told_the_time_limit_and_gets_both_ends_of_long_output(app, model, need):
    need("bwrap")
    model.default = then_report(call("shell-exec", command="echo START; seq 100000; echo FAILED"))
    answer = (await app.ask("Test")).answer
    assert "START" in answer and "FAILED" in answer and len(answer) <= 50_000
    assert "at most 30000 ms" in str(model.requests[0]["tools"])


@pytest.mark.parametrize("arguments", [{"command": "{} &"}, {"command": "{}", "background": True}])
async def test_a_background_command_wakes_its_thread(app, model, workspace, need, arguments):
    need("bwrap")
    command = arguments["command"].format("(until [ -e go ]; do sleep 0.02; done; echo built; exit 3)")
    model.script(call("shell-exec", **arguments | {"command": command}), "Started.", "It is built.")
    assert (await app.ask("Build", thread_id="t")).answer == "Started."
    (workspace / "go").touch()
    await settled(app)
    assert '{"exitCode":3,"stderr":"","stdout":"built\\n"}' in model.requests[2]["messages"][-1]["content"]


async def test_a_background_command_is_not_run_again_after_a_restart(app, daemon, model, workspace, need):
    need("bwrap")
    model.script(call("shell-exec", command="echo ran >> log; sleep 60", background=True), "Started.")
    await app.ask("Build", thread_id="t")
    await eventually((workspace / "log").exists)
    await daemon.restart()
    await settled(app)
    assert "not started again" in str(model.requests[2]) and (workspace / "log").read_text() == "ran\n"


async def test_a_skills_scripts_run_and_cannot_be_changed(daemon, use, need):
    need("bwrap")
    scripts = daemon.data_dir / "skills/greet/scripts"
    scripts.mkdir(parents=True)
    (scripts.parent / "SKILL.md").write_text("Run scripts/hi.sh.")
    (scripts / "hi.sh").write_text("echo hi")
    assert (await use("read_skill", name="greet")).endswith("in /skills/greet")
    ran = await use("shell-exec", command="sh /skills/greet/scripts/hi.sh; touch /skills/greet/x")
    assert ran["stdout"] == "hi\n" and "Read-only" in ran["stderr"]


async def test_a_skill_in_a_category_or_behind_a_link_runs_where_the_model_is_told(
    daemon, use, need, tmp_path
):
    need("bwrap")
    skills = daemon.data_dir / "skills"
    for folder in (skills / "office/forms", tmp_path / "shelf/slides", tmp_path / "pack/charts"):
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text("Run go.sh.")
        (folder / "go.sh").write_text(f"echo {folder.name}")
    (skills / "office/slides").symlink_to(os.path.relpath(tmp_path / "shelf/slides", skills / "office"))
    (skills / "pack").symlink_to(tmp_path / "pack")
    (tmp_path / "pack/private.txt").write_text("no skill's")
    for name in ("forms", "slides", "charts"):
        folder = (await use("read_skill", name=name)).rpartition(" in ")[2]
        ran = await use("shell-exec", command=f"sh {folder}/go.sh; touch {folder}/x; cat /skills/pack/*.txt")
        assert ran["stdout"] == f"{name}\n" and "Read-only" in ran["stderr"]


async def test_a_linked_skill_shows_commands_no_private_folder(daemon, use, workspace, need):
    need("bwrap")
    (daemon.data_dir / "skills").mkdir()
    (workspace / "notes").mkdir()
    for name, target in (("around", daemon.data_dir.parent), ("mine", workspace / "notes")):
        (target / "SKILL.md").write_text(f"---\nname: {name}\n---\nSee plan.txt.")
        (target / "plan.txt").write_text(name)
        (daemon.data_dir / "skills" / name).symlink_to(target)
    command = f"cat /skills/around/plan.txt /skills/mine/plan.txt; ls -A {daemon.data_dir}"
    assert (await use("shell-exec", owner="ann", command=command))["stdout"] == ""
    assert "Commands" not in await use("read_skill", name="mine")


async def test_a_stopped_command_gives_the_end_of_both_its_streams(use, need):
    need("bwrap")
    command = "echo stuck in test_pay; seq 2000 >&2; sleep 60"
    stopped = await use("shell-exec", command=command, timeout_ms=2000)
    assert "stuck in test_pay" in stopped and "1999\n2000" in stopped


async def test_a_repository_as_the_workspace_is_given_no_owners_folder(daemon, use, tmp_path):
    daemon.settings["built_in_tools"]["sandbox_dir"] = str(tmp_path / "repo")
    await daemon.restart()
    for owner in (None, "ann"):
        await use("file-write", owner=owner, path="mine", content=str(owner))
    assert [path.name for path in (tmp_path / "repo").iterdir()] == ["mine"]
    assert await use("file-read", owner="ann", path="mine") == "ann"
