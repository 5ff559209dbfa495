"""Store a data folder of this version under folders/, for every later release to open and finish."""

import asyncio
import json
import logging
import shutil
import tempfile
from pathlib import Path

from kernova_client import Kernova
from kernovad import __version__
from tests.compatibility import dump, scenario
from tests.compatibility.office import APP, Office
from tests.compatibility.reopening import ROOT, frozen_world, reopen
from tests.support.daemons import InProcessDaemon
from tests.support.raw import RawClient
from tests.support.waiting import eventually

FOLDERS = Path(__file__).with_name("folders")

_MAY_BE_EMPTY = {
    "unscrubbed": "a start empties it",
    "pending_upgrades": "a start empties it",
    "unsettled_restore": "a start empties it",
    "unused_contents": "only retention's hourly pass fills it",
}
# With the daemon's .gitignore, git would leave the settings and the workspace out of the commit.
_NOT_STORED = (
    ".gitignore",
    "kernova.db*",
    "kernova.pid",
    "kernova.sock",
    "__pycache__",
    "backup.zip",
    "replaced-*",
)
# These belong to a release or to one start, and not to the data.
_PASSING_FIELDS = ("score", "similarity", "path")


async def make(stored, scratch):
    root, office = scratch / "made", Office(is_making=True)
    async with frozen_world(office) as model:
        await scenario.restored_folder(root)
        async with InProcessDaemon(root / "data", {}) as daemon:
            app = await Kernova.create(url=daemon.url, name=APP)
            try:
                expected = await _fill_and_store(daemon, app, office, model, stored)
            finally:
                await app.close(drain_ms=0)

    _write_expected(stored, expected)
    finished = await reopen(stored, scratch / "reopened")
    unfinished = {id: ending for id, ending in finished["runs"].items() if ending[1] != "completed"}
    assert not unfinished, f"This version cannot finish its own folder: {unfinished}"
    _write_expected(stored, expected | {"runs": finished["runs"], "effects": finished["effects"]})


async def _fill_and_store(daemon, app, office, model, stored):
    db, root = daemon.core.store.reader, daemon.data_dir.parent
    token, open_calls = await scenario.fill(daemon, app, office, model)
    try:
        await eventually(lambda: not _lacking(daemon))
    except TimeoutError:
        raise AssertionError(f"Add these to scenario.py: {', '.join(_lacking(daemon))}.") from None
    await scenario.settle(daemon)
    async with RawClient(daemon.data_dir) as raw:
        records = [
            [name, params, _lasting(await raw.call(name, **params))] for name, params in scenario.RECORDS
        ]

    # What is committed while the daemon is at work is what SIGKILL would leave.
    shutil.copytree(root, stored, ignore=shutil.ignore_patterns(*_NOT_STORED))
    (stored / "data/kernova.sql").write_text(dump.dump(db.connection), "utf-8")
    for path in filter(Path.is_file, stored.rglob("*")):
        path.write_text(path.read_text("utf-8").replace(str(root), ROOT), "utf-8")
    runs = dict.fromkeys(id for (id,) in db.all("SELECT id FROM runs WHERE ended_at IS NULL ORDER BY seq"))
    for each in open_calls:
        each.cancel()
    return {"token": token, "records": records, "runs": runs, "effects before": sorted(office.effects)}


def _lacking(daemon):
    db = daemon.core.store.reader
    tables = db.all("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
    empty = {
        name for (name,) in tables if not db.value(f"SELECT count(*) FROM {name}")
    } - _MAY_BE_EMPTY.keys()
    unfinished = {kind for (kind,) in db.all("SELECT kind FROM runs WHERE ended_at IS NULL")}
    kinds = daemon.core.engine.finalizer.programs.keys() - unfinished
    return [f"a row of {name}" for name in empty] + [f"an unfinished {kind}" for kind in kinds]


def _lasting(value):
    if isinstance(value, dict):
        return {key: _lasting(each) for key, each in value.items() if key not in _PASSING_FIELDS}
    return [_lasting(each) for each in value] if isinstance(value, list) else value


def _write_expected(stored, expected):
    """JSON, with one line for each record, run and effect."""

    def section(value):
        if isinstance(value, dict):
            return "{\n" + ",\n".join(f"  {json.dumps(id)}: {json.dumps(value[id])}" for id in value) + "\n}"
        if isinstance(value, list):
            return "[\n" + ",\n".join(f"  {json.dumps(each)}" for each in value) + "\n]"
        return json.dumps(value)

    text = ",\n".join(f'"{name}": {section(value)}' for name, value in expected.items())
    (stored / "expected.json").write_text(f"{{\n{text}\n}}\n", "utf-8")


def main():
    # The scenario is full of failures that are meant.
    logging.basicConfig(level=logging.CRITICAL)
    with tempfile.TemporaryDirectory() as name:
        scratch, folder = Path(name).resolve(), FOLDERS / __version__
        asyncio.run(make(scratch / "stored", scratch))
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(scratch / "stored", folder)
    print(f"Wrote {folder}. Read its expected.json before you commit it.")


if __name__ == "__main__":
    main()
