import os
import shutil
import sqlite3

import pytest

from kernova_client import ConfigError
from tests.support.daemons import InProcessDaemon


@pytest.fixture
def settings():
    return {"built_in_tools": {"enabled": ["file-read", "file-write", "database-query"]}}


async def test_files_are_written_appended_to_read_and_listed(use, workspace):
    await use("file-write", path="a/b.txt", content="één\r\n")
    await use("file-write", path="a/b.txt", content="two", append=True)
    assert await use("file-read", path="a/../a/b.txt") == "één\r\ntwo"
    assert await use("file-read", path="a/b.txt", offset=5) == "two"
    assert (await use("file-read", path="."), await use("file-read", path="a")) == (["a/"], ["b.txt"])


async def test_a_rewritten_file_keeps_its_mode_and_a_link_inside_works(use, workspace):
    (workspace / "run.sh").touch(0o700)
    (workspace / "link").symlink_to("run.sh")
    await use("file-write", path="link", content="new")
    assert ((workspace / "run.sh").read_text(), (workspace / "run.sh").stat().st_mode & 0o777) == (
        "new",
        0o700,
    )


async def test_no_path_leads_out_of_the_sandbox(use, workspace, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("secret")
    (workspace / "file-link").symlink_to(outside)
    (workspace / "folder-link").symlink_to(tmp_path)
    (workspace / "dangling").symlink_to(tmp_path / "new.txt")
    for path in (
        "../../outside.txt",
        str(outside),
        "file-link",
        "folder-link/outside.txt",
        "dangling",
        "../kernova.db",
    ):
        assert (await use("file-read", path=path)).startswith("tool_denied")
        assert (await use("file-write", path=path, content="x")).startswith("tool_denied")
        assert (await use("database-query", path=path, query="SELECT 1")).startswith("tool_denied")
    assert (outside.read_text(), (tmp_path / "new.txt").exists()) == ("secret", False)


async def test_odd_files_and_paths_are_tool_errors(use, workspace):
    os.mkfifo(workspace / "pipe")
    (workspace / "binary").write_bytes(b"\0\1\2")
    (workspace / "loop").symlink_to("loop")
    assert (await use("file-read", path="binary")).startswith("unreadable_document: binary is binary")
    for path in ("pipe", "loop", "missing", "a\0b", "x" * 5000):
        assert (await use("file-read", path=path)).startswith("tool_failed")
    for path in ("pipe", ".", "binary/x"):
        assert (await use("file-write", path=path, content="")).startswith("tool_failed")


async def test_owners_do_not_see_each_others_files(use, workspace):
    for owner in ("ann", "..", "a/b", "a_b", None):
        await use("file-write", owner=owner, path="mine", content=str(owner))
    for owner in ("ann", "..", "a/b", "a_b", None):
        assert await use("file-read", owner=owner, path="mine") == str(owner)
    assert (workspace / "owners/ann/mine").read_text() == "ann"
    assert (await use("file-read", path="owners/ann/mine")).startswith("tool_denied")
    assert (await use("file-read", owner="a_b", path="../ann/mine")).startswith("tool_denied")


@pytest.fixture
def shop(workspace):
    database = sqlite3.connect(workspace / "shop?.db")
    database.executescript(
        """CREATE TABLE items (name, picture); INSERT INTO items VALUES ('tea', x'00');
        CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('green tea');"""
    )
    database.close()
    return workspace / "shop?.db"


async def test_a_database_is_queried(use, shop):
    found = await use(
        "database-query", path=shop.name, query="SELECT * FROM items WHERE name = ?", params=["tea"]
    )
    assert found == {"columns": ["name", "picture"], "truncated": False, "rows": [["tea", "[1 bytes]"]]}
    assert len((await use("database-query", path=shop.name, query="PRAGMA table_info(items)"))["rows"]) == 2
    assert (await use("database-query", path=shop.name, query="SELECT * FROM notes('green')"))["rows"]


async def test_a_query_can_only_read_that_one_file(use, shop, tmp_path):
    before = shop.read_bytes()
    for query in (
        "DELETE FROM items",
        f"VACUUM INTO '{tmp_path}/copy'",
        f"ATTACH '{tmp_path}/copy' AS o",
        "SELECT 1; SELECT 2",
    ):
        assert "only reads" in await use("database-query", path=shop.name, query=query)
    assert (shop.read_bytes(), (tmp_path / "copy").exists()) == (before, False)


@pytest.mark.parametrize(
    "settings", [{"built_in_tools": {"enabled": ["database-query"], "shell_timeout_ms": 500}}]
)
async def test_an_endless_query_is_cut_or_stopped(use, shop):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    assert (await use("database-query", path=shop.name, query=endless.format("i")))["truncated"]
    assert "was stopped" in await use("database-query", path=shop.name, query=endless.format("count(*)"))


async def test_even_a_copy_of_our_own_database_is_refused(daemon, use, workspace):
    await daemon.stop()
    shutil.copy(daemon.data_dir / "kernova.db", workspace)
    await daemon.start()
    assert "Kernova database" in await use("database-query", path="kernova.db", query="SELECT * FROM runs")


async def test_a_sandbox_that_holds_the_data_folder_is_refused(model, tmp_path):
    settings = {"built_in_tools": {"enabled": ["file-write"], "sandbox_dir": str(tmp_path)}}
    with pytest.raises(ConfigError, match="holds the data folder"):
        await InProcessDaemon(tmp_path / "data", settings).start()
