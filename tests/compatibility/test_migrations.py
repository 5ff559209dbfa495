"""Migrations keep all that the stored folders hold, and the check can tell when one does not."""

import hashlib
from pathlib import Path

import apsw
import pytest

from kernova_client import Kernova
from kernovad.store.extensions import load_extensions
from tests.compatibility import tables
from tests.compatibility.fixture import FOLDERS
from tests.compatibility.office import APP, Office
from tests.compatibility.reopening import frozen_world, unpack
from tests.compatibility.scenario import PAST
from tests.support.daemons import ROOT, InProcessDaemon

FULLEST = FOLDERS / "0.1.0-b"


def test_no_released_migration_has_been_edited():
    for line in Path(__file__).with_name("migrations.sha256").read_text().splitlines():
        digest, name = line.split()
        assert (
            hashlib.sha256((ROOT / "kernovad/store/migrations" / name).read_bytes()).hexdigest() == digest
        ), name


@pytest.mark.parametrize("stored", sorted(FOLDERS.iterdir()), ids=lambda folder: folder.name)
def test_every_table_keeps_its_contents(stored):
    found = list(tables.damage(tables.opened(stored), tables.scripts()))
    assert not found, "\n".join(["If this is meant, add it to CHANGES in tables.py:", *found])


@pytest.mark.parametrize(
    "before",
    [
        "INSERT INTO span_cursor VALUES (7); UPDATE listeners_cursor SET seq = 8",
        "DELETE FROM notification_cursor",
        "DELETE FROM thread_log",
        "UPDATE messages SET run_id = 'no-longer-retained' WHERE run_id IS NOT NULL",
        "UPDATE steps SET result = 'null' WHERE name IN ('handler.question', 'send.question')",
        "UPDATE steps SET status = 'started', result = NULL WHERE name GLOB '*.question'",
    ],
)
def test_states_that_no_stored_folder_is_in_are_migrated_too(before):
    database = tables.opened(FULLEST)
    database.execute(before)
    assert list(tables.damage(database, {10: tables.scripts()[10]})) == []


@pytest.fixture(scope="module")
def migrated():
    database = tables.opened(FULLEST)
    list(tables.damage(database, tables.scripts()))
    return database


def damage_of(migrated, sql):
    database = apsw.Connection(":memory:")
    load_extensions(database)
    database.deserialize("main", migrated.serialize("main"))
    return "\n".join(tables.damage(database, {9999: ("next", sql)}))


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("UPDATE channel_secrets SET secrets = '{}'", "channel_secrets.secrets is {}"),
        ("UPDATE contents SET body = json_remove(body, '$.tools')", "contents.body"),
        ("INSERT INTO entry_words (entry_words) VALUES ('delete-all')", "entry_words_"),
        ("UPDATE threads SET summary = NULL", "threads.summary is None"),
        ("UPDATE threads SET summary_through = 0", "threads.summary_through is 0"),
        ("UPDATE rules SET paused = 0", "rules.paused is 0"),
        ("UPDATE rules SET cursor = 0", "rules.cursor is 0"),
        ("UPDATE steps SET note = NULL", "steps.note is None"),
        ("UPDATE steps SET late = NULL", "steps.late is None"),
        ("UPDATE runs SET fingerprint = NULL", "runs.fingerprint is None"),
        ("UPDATE messages SET id = 1000 - id", "messages."),
        ("UPDATE event_cursors SET seq = 0", "event_cursors.seq is 0"),
        ("ALTER TABLE threads DROP COLUMN summary", "threads.summary is gone"),
        ("DROP TABLE cooldowns", "cooldowns is gone"),
        ("DELETE FROM sqlite_sequence", "thread_log would reuse its numbers"),
        ("CREATE TABLE notes (run REFERENCES runs (id)); INSERT INTO notes VALUES ('x')", "notes refers to"),
    ],
)
def test_a_damaging_migration_is_caught(migrated, sql, expected):
    assert expected in damage_of(migrated, sql)


def test_emptying_any_table_is_caught(migrated):
    filled = [
        name for name, rows in tables.contents(migrated).items() if rows and not name.startswith("sqlite_")
    ]
    assert len(filled) > 40
    for name in filled:
        assert f"{name} has 0 rows" in damage_of(migrated, f"DELETE FROM {name}")


def test_a_migration_that_only_adds_needs_no_entry(migrated):
    sql = "CREATE TABLE notes (text); ALTER TABLE runs ADD COLUMN colour TEXT; UPDATE runs SET colour = 'red'"
    assert damage_of(migrated, sql) == ""


@pytest.fixture
async def reopened(tmp_path):
    unpack(FULLEST, tmp_path)
    async with (
        frozen_world(Office(is_making=False)),
        InProcessDaemon(tmp_path / "data", {}) as daemon,
        Kernova.create(url=daemon.url, name=APP) as app,
    ):
        yield app


async def test_a_thread_of_past_asks_can_be_followed(reopened):
    entries = []
    async for entry in reopened.thread("errands", PAST).messages():
        calls = [(call.name, call.extra) for call in entry.calls]
        entries.append(
            (entry.type, entry.text or calls or [(each.name, each.output) for each in entry.results])
        )
        if entry.text == "Crossed.":
            break
    assert entries == [
        ("input", "Cross the road"),
        ("reply", "Looking."),
        ("tool_calls", [("look", {}), ("look", {})]),
        ("tool_results", [("look", "saw left"), ("look", "saw right")]),
        ("tool_calls", [("pay", {})]),
        ("tool_results", [("pay", "paid the toll")]),
        ("reply", "Crossed."),
    ]


async def test_a_traced_run_goes_on_being_traced_and_keeps_its_late_result(reopened):
    Office(is_making=False).serve(reopened)
    events, goal = [], "haggle the price, sign the deal"
    result = await reopened.run(goal, agent="buyer", run_id="run-after-late-result", on_event=events.append)
    assert (await result.resume("approve")).output == "Done: haggled over the price and signed the deal"
    assert [event.output for event in events if event.type == "tool_result"] == [
        "haggled over the price",
        "signed the deal",
    ]
    assert [event.type for event in events].count("llm_call") == 3


async def test_each_unknown_outcome_still_waits_for_its_answer_and_a_denial_repeats_nothing(reopened):
    office, kernel = Office(is_making=False), reopened.get_kernel()
    office.serve_rarely(reopened)
    await reopened.ready()
    endings = {}
    for approval in (await kernel.approvals.list()).items:
        if approval.tool in ("visit", "wire") or approval.arguments.get("address") == "pager:auditor":
            assert approval.reason == "outcome_unknown"
            await kernel.approvals.decide(approval.id, "deny")
            run = await kernel.runs.wait(approval.run_id)
            endings[run.kind] = run.error.code if run.error else run.status
    assert endings == {"ask": "completed", "task": "outcome_unknown", "send": "outcome_unknown"}
    assert office.effects == []
