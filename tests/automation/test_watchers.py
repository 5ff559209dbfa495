import asyncio
import os
import shutil
from pathlib import Path

import pytest

from kernova_client import InvalidParams
from kernovad.automation.tree import Tree, resolve
from tests.support.automation import firings, goals, moment, outcomes
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually


def write(path, text="x"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.fixture
async def seen(app):
    """What the watcher of `src/**/*.py` has queued."""
    changes = []
    write("src/old.py")
    app.task("index", lambda change: changes.append((change["event"], os.path.relpath(change["path"]))))
    await app.watch("code", "src/**/*.py", "queue", handler="index", debounce_ms=20).ready()
    return changes


async def expect(seen, *changes):
    await eventually(lambda: set(seen) >= set(changes))
    found = {path for _, path in seen}
    seen.clear()
    assert found == {path for _, path in changes}


def inotify_watches():
    infos = (info for info in Path("/proc/self/fdinfo").iterdir() if info.exists())
    return sum(info.read_text().count("inotify wd") for info in infos)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.md", ["a.md"]),
        ("**/*.{md,txt}", ["a.md", "b.txt", "docs/c.md", "docs/deep/d.md"]),
        ("docs", ["docs/c.md", "docs/deep/d.md"]),
        ("*/c.md", ["docs/c.md"]),
        ("b.txt", ["b.txt"]),
        (".github/*.md", [".github/e.md"]),
        ("**/node_modules/*", ["node_modules/f.md"]),
        ("data/*", ["data/constitution"]),
    ],
)
def test_what_a_pattern_matches(tmp_path, pattern, expected):
    root = tmp_path / ".hidden [1]"
    names = "a.md .a.md b.txt docs/c.md docs/c.md~ docs/deep/d.md .github/e.md node_modules/f.md"
    names += " data/kernova.db data/constitution"
    for name in names.split():
        write(root / name)
    (root / "docs/deep/loop").symlink_to(root)
    files = Tree(*resolve(pattern, str(root)), root / "data").scan().files
    assert sorted(os.path.relpath(path, root) for path in files) == expected


async def test_changes_are_reported_through_atomic_saves_and_new_folders(seen):
    write("src/notes.txt")
    write("src/a/b/c/new.py")
    await expect(seen, ("added", "src/a/b/c/new.py"))
    for text in ("once", "and again"):
        write("src/.old.py.tmp", text)
        Path("src/.old.py.tmp").replace("src/old.py")
        await expect(seen, ("modified", "src/old.py"))
    Path("src/a/b/c/new.py").unlink()
    await expect(seen, ("deleted", "src/a/b/c/new.py"))


async def test_a_root_that_is_deleted_and_made_again_is_still_watched(seen):
    shutil.rmtree("src")
    await expect(seen, ("deleted", "src/old.py"))
    write("src/back.py")
    await expect(seen, ("added", "src/back.py"))
    shutil.rmtree("src")
    Path("src").mkdir()
    await expect(seen, ("deleted", "src/back.py"))
    write("src/later.py")
    await expect(seen, ("added", "src/later.py"))


async def test_what_changed_while_the_daemon_was_down_is_reported_once(daemon, app, seen):
    await daemon.stop()
    write("src/new.py")
    Path("src/old.py").unlink()
    await daemon.start()
    await app.watch("code", "src/**/*.py", "queue", handler="index", debounce_ms=20).ready()
    await expect(seen, ("added", "src/new.py"), ("deleted", "src/old.py"))
    await firings(app.get_kernel().watchers, "code", 2)
    await daemon.restart()
    write("src/last.py")
    await expect(seen, ("added", "src/last.py"))


async def test_twenty_thousand_files_under_venv_cost_no_watches_and_no_runs(seen):
    def install():
        for package in range(200):
            write(f"src/.venv/lib/p{package}/0.py")
            for module in range(1, 100):
                os.link(f"src/.venv/lib/p{package}/0.py", f"src/.venv/lib/p{package}/{module}.py")

    await asyncio.to_thread(install)
    write("src/real.py")
    await expect(seen, ("added", "src/real.py"))
    await eventually(lambda: inotify_watches() == 1)


async def test_a_burst_of_writes_is_one_run_with_the_goal_filled_in(app, kernel, model, tmp_path):
    Path("in").mkdir()
    await app.watch("inbox", "in/*", goal="{basename} was {event}: {path} {other}", debounce_ms=100).ready()
    for size in range(20):
        write("in/{event}.txt", "x" * size)
    await firings(kernel.watchers, "inbox", 1)
    await moment()
    assert goals(model) == [f"{{event}}.txt was added: {tmp_path}/in/{{event}}.txt {{other}}"]


async def test_a_flood_of_files_is_named_to_one_agent_for_each_hundred(app, kernel, model):
    Path("in").mkdir()
    await app.watch("inbox", "in", goal="Sort {basename}", debounce_ms=20).ready()
    for number in range(500):
        write(f"staged/{number}")
    Path("staged").rename("in/batch")
    assert len(await firings(kernel.watchers, "inbox", 5)) == 5
    assert sorted(int(name) for goal in goals(model) for name in goal[5:].split(", ")) == list(range(500))


async def test_files_that_keep_arriving_while_an_agent_works_are_all_named(app, kernel, model):
    async def slowly(_request):
        await asyncio.sleep(0.06)
        return "ok"

    Path("in").mkdir()
    model.default = slowly
    await app.watch("inbox", "in", goal="Sort {basename}", debounce_ms=40).ready()
    for number in range(100):
        write(f"in/{number}")
        await asyncio.sleep(0.02)

    await eventually(lambda: sum(len(goal.split(", ")) for goal in goals(model)) == 100)
    assert set(outcomes(await firings(kernel.watchers, "inbox", 1))) == {"fired"}


async def test_a_file_that_changes_is_looked_at_alone(seen, monkeypatch):
    write("src/first.py")
    await expect(seen, ("added", "src/first.py"))
    await moment()
    scans, scan = [], Tree.scan
    monkeypatch.setattr(Tree, "scan", lambda tree: scans.append(1) or scan(tree))
    write("src/old.py", "longer than it was")
    await expect(seen, ("modified", "src/old.py"))
    assert scans == []


async def test_an_agent_that_writes_to_the_folder_it_watches_stops(app, kernel, model):
    Path("in").mkdir()

    @app.tool
    def save():
        count = len(list(Path("in").iterdir()))
        write(f"in/{count}a")
        write(f"in/{count}b")

    model.default = then_report(call("save"))
    await app.watch("inbox", "in/*", goal="Read {path}", debounce_ms=20).ready()
    write("in/first")
    assert outcomes(await firings(kernel.watchers, "inbox", 10)) == ["fired"] * 9 + ["chain_limit"]
    model.default = "ok"
    write("in/fresh")
    assert outcomes(await firings(kernel.watchers, "inbox", 11))[10:] == ["fired"]

    (held,) = (await kernel.runs.held()).items
    assert "loop" in (await kernel.daemon.status()).problems[0]
    await kernel.runs.release(all=True)
    assert (await kernel.runs.wait(held.run_id)).status == "completed"
    assert (await kernel.daemon.status()).healthy


async def test_a_handler_that_rewrites_its_file_stops(app, kernel):
    Path("in").mkdir()
    app.task("grow", lambda change: write(change["path"], Path(change["path"]).read_text() + "x"))
    await app.watch("inbox", "in/*", "queue", handler="grow", debounce_ms=20).ready()
    write("staged")
    Path("staged").rename("in/file")
    assert outcomes(await firings(kernel.watchers, "inbox", 10)) == ["fired"] * 9 + ["chain_limit"]


@pytest.mark.parametrize("output", ["{stem}.out{suffix}", "done_{stem}{suffix}", "{stem}{suffix}.bak"])
async def test_a_handler_that_is_fed_its_own_output_stops(app, kernel, output):
    def convert(change):
        source = Path(change["path"])
        source.with_name(output.format(stem=source.stem, suffix=source.suffix)).touch()

    Path("in").mkdir()
    await (
        app.task("convert", convert)
        .watch("inbox", "in/*", "queue", handler="convert", debounce_ms=20)
        .ready()
    )
    Path("in/a.txt").touch()
    assert outcomes(await firings(kernel.watchers, "inbox", 11)) == ["fired"] * 10 + ["chain_limit"]


@pytest.mark.parametrize(
    ("pattern", "action", "options", "cause"),
    [
        ("missing/*.py", "run", {"goal": "Go"}, "Cannot read the folder .*missing: No such file"),
        ("file/*.py", "run", {"goal": "Go"}, "Not a directory"),
        ("*", "run", {}, "needs a `goal`"),
        ("*", "explode", {}, "no action `explode`"),
    ],
)
async def test_a_bad_watcher_is_refused(app, pattern, action, options, cause):
    write("file")
    with pytest.raises(InvalidParams, match=cause):
        await app.watch("bad", pattern, action, **options).ready()
