import asyncio
import os
import subprocess
from pathlib import Path

import pytest

from kernova_client import Kernova
from kernovad.backups.restore import restore
from tests.support.daemons import InProcessDaemon


def git(folder, *args):
    return subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True, text=True).stdout


def shared_files(folder):
    return {path.name for path in folder.iterdir() if path.stat().st_mode & 0o077}


async def test_a_folder_made_by_hand_keeps_its_files_from_other_users_and_from_git(model, tmp_path):
    folder = tmp_path / "data"
    folder.mkdir(0o755)
    (folder / "kernova.toml").write_text("")
    (folder / "constitution.md").write_text("Be kind.")
    (folder / ".gitignore").write_text("*.pyc")
    git(folder, "init", "-q")
    settings = {"built_in_tools": {"enabled": ["file-write"]}}
    for _ in range(2):
        async with InProcessDaemon(folder, settings) as daemon, Kernova.create(url=daemon.url) as app:
            await app.get_kernel().tools.invoke(name="file-write", arguments={"path": "a", "content": "a"})
            await app.get_kernel().daemon.backup()
            assert (folder / "kernova.db-wal").exists()
            assert shared_files(folder) <= {".git", ".gitignore", "constitution.md", "kernova.pid"}
            git(folder, "add", ".")
            assert git(folder, "ls-files").split() == [".gitignore", "constitution.md"]
        (folder / "kernova.db").chmod(0o644)
    lines = (folder / ".gitignore").read_text().splitlines()
    assert lines[0] == "*.pyc" and lines.count("/kernova.db*") == 1


@pytest.mark.parametrize(
    ("replaced", "left"), [("sound", ["kept"]), ("damaged", []), ("absent", ["kept", "revoked"])]
)
async def test_a_restore_gives_back_no_revoked_token(model, tmp_path, replaced, left):
    folder = tmp_path / "data"
    async with InProcessDaemon(folder, {}) as daemon, Kernova.create(url=daemon.url) as app:
        gateway = app.get_kernel().gateway
        _, revoked = [await gateway.create_token(role="admin", name=name) for name in ("kept", "revoked")]
        backup = await app.get_kernel().daemon.backup()
        await gateway.revoke_token(revoked.id)
    if replaced == "damaged":
        (folder / "kernova.db").write_bytes(os.urandom(8192))
    if replaced == "absent":
        (folder / "kernova.db").unlink()
    restored = await asyncio.to_thread(restore, Path(backup.path), folder, replace=True)
    async with InProcessDaemon(folder, {}) as daemon, Kernova.create(url=daemon.url) as app:
        assert [each.name for each in (await app.get_kernel().gateway.list_tokens()).items] == left
    assert restored.revoked == 2 - len(left)
