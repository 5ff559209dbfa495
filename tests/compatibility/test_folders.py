"""Every stored data folder opens whole, and its unfinished runs end as they did in the release that made it."""

import json
import shutil

import pytest

from kernovad import __version__
from tests.compatibility import fixture
from tests.compatibility.reopening import missing, reopen


async def differences(stored, root):
    expected, found = json.loads((stored / "expected.json").read_text()), await reopen(stored, root)
    records = [answer for _method, _params, answer in expected["records"]]
    return list(
        missing({"records": records, "runs": expected["runs"], "effects": expected["effects"]}, found)
    )


@pytest.mark.parametrize("stored", sorted(fixture.FOLDERS.iterdir()), ids=lambda folder: folder.name)
async def test_a_stored_folder_opens_whole_and_its_work_is_finished(stored, tmp_path):
    assert await differences(stored, tmp_path / "opened") == []


async def test_a_lost_record_and_a_renamed_step_are_noticed(tmp_path):
    stored = shutil.copytree(min(fixture.FOLDERS.iterdir()), tmp_path / "stored")
    with (stored / "data/kernova.sql").open("a") as sql:
        sql.write("DELETE FROM journal;")
        sql.write("UPDATE steps SET name = 'old' WHERE run_id = 'ask-in-model' AND key = 'brief';")
    found = "\n".join(await differences(stored, tmp_path / "opened"))
    assert ".records[" in found and "ask-in-model[1] was 'completed', and is 'failed'" in found


async def test_the_scenario_covers_every_table_and_every_kind_of_run(tmp_path):
    """The generator refuses to go on otherwise, so this keeps it ready for the next release."""
    await fixture.make(tmp_path / __version__, tmp_path)
    assert (tmp_path / __version__ / "data/kernova.sql").exists()
