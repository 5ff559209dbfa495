"""A short campaign holds, one with broken recovery does not, and each check notices what it is for."""

import shutil
import subprocess
import sys

import pytest

from tests.campaign import audit
from tests.campaign.processes import Site
from tests.support.daemons import ROOT

pytestmark = pytest.mark.xdist_group("campaign")


def campaign(folder, *flags):
    command = [sys.executable, "-m", "tests.campaign", "--keep", folder, *flags]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign") / "short"
    return folder, campaign(folder, "--kills=30")


def test_a_short_campaign_keeps_the_promise(short):
    folder, ended = short
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert len(Site(folder).ledger().read("killed")) == 30


def test_a_campaign_fails_when_recovery_is_broken(tmp_path):
    ended = campaign(tmp_path / "broken", "--kills=3", "--seed=2", "--break=lose-events")
    assert ended.returncode == 1
    assert f"FAILED {audit.events_have_no_gap.__doc__}" in ended.stdout


def in_database(sql):
    return lambda evidence: evidence.rows(sql)


def repeat_an_effect(evidence):
    evidence.read("effect").extend(evidence.read("effect"))


def refund_unasked(evidence):
    evidence.read("decided")[:] = [entry for entry in evidence.read("decided") if entry.action != "refund"]


def call_an_outcome_unknown(evidence):
    evidence.read("killed").clear()
    evidence.rows("UPDATE approvals SET reason = 'outcome_unknown'")


def test_a_client_is_excused_only_if_it_stayed_away_for_all_of_its_grace(tmp_path):
    ledger = Site(tmp_path).ledger()
    ledger.note("configured", grace_ms=5000)
    ledger.note("killed", role="daemon", at=1000)
    ledger.note("reconnected", pid=1, time=1300)
    ledger.note("reconnected", pid=2, time=9000)
    cases = [(1, 8000), (2, 8000), (2, 2000), (None, 8000)]
    assert [audit._was_too_late(ledger, *case) for case in cases] == [False, True, False, False]


def in_ledger(what, **fields):
    return lambda evidence: [vars(entry).update(fields) for entry in evidence.read(what)]


def in_a_feed(type, change):
    def damage(evidence):
        live = evidence.read("followed")[0].live
        change(live, [place for place, event in enumerate(live) if event["type"] == type][-1])

    return damage


def miss_a_point(evidence):
    evidence.site.ledger().note("missed", role="daemon", point="before sending a postcard")


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        (audit.acknowledged_runs_completed, in_database("DELETE FROM runs WHERE kind = 'task'")),
        (audit.acknowledged_runs_completed, in_database("UPDATE runs SET status = 'waiting' WHERE seq = 9")),
        (audit.jobs_did_their_work, lambda evidence: evidence.read("effect").clear()),
        (audit.jobs_did_their_work, in_database("DELETE FROM entries")),
        (audit.no_effect_without_approval, repeat_an_effect),
        (audit.no_effect_without_approval, refund_unasked),
        (audit.no_unknown_outcome_of_a_living_client, call_an_outcome_unknown),
        (audit.events_have_no_gap, lambda evidence: evidence.read("heard").pop(9)),
        (audit.rules_fired_once, in_database("UPDATE runs SET caused_by = NULL")),
        (audit.rules_fired_once, in_database("DELETE FROM firings WHERE due_at % 2000 = 0")),
        (audit.attachments_are_whole, in_database("UPDATE attachments SET data = substr(data, 2)")),
        (audit.attachments_are_whole, in_database("UPDATE runs SET output = NULL")),
        (audit.documents_are_whole, in_database("DELETE FROM chunks WHERE position = 1")),
        (audit.functions_went_on_where_they_were, in_database("UPDATE runs SET output = '[]'")),
        (audit.functions_went_on_where_they_were, in_ledger("woke", time=0)),
        (audit.calls_went_to_versions_that_take_them, in_ledger("effect", served_by=-1)),
        (audit.reminders_fired_once, in_database("UPDATE runs SET created_at = created_at - 3600000")),
        (audit.reminders_fired_once, in_database("DELETE FROM runs WHERE input LIKE '%scheduledIn%'")),
        (audit.feeds_have_no_gap_or_repeat, in_a_feed("text", list.pop)),
        (audit.feeds_have_no_gap_or_repeat, in_a_feed("progress", list.pop)),
        (audit.feeds_have_no_gap_or_repeat, in_a_feed("text", lambda live, at: live.insert(at, live[at]))),
        (audit.named_points_were_reached, miss_a_point),
        (audit.database_is_sound, in_database("DELETE FROM owners")),
    ],
)
def test_each_check_notices_damage(short, tmp_path, check, damage):
    evidence = audit.Evidence(Site(shutil.copytree(short[0], tmp_path / "copy")))
    damage(evidence)
    assert list(check(evidence))
