"""The checks: the ledger against itself, and against the database. Each yields what it finds wrong."""

import itertools
import re
from collections import Counter, defaultdict

import apsw

from tests.campaign import shop
from tests.campaign.jobs import KINDS, SEND


class Evidence:
    def __init__(self, site):
        self.read = site.ledger().read
        self.log = site.log.read_text()
        self.database = apsw.Connection(str(site.data_dir / "kernova.db"))

    def rows(self, sql, *bindings):
        return self.database.execute(sql, bindings).fetchall()

    def jobs(self):
        return [(entry.job, KINDS[shop.kind_of(entry.job)]) for entry in self.read("begun")]


def acknowledged_runs_completed(evidence):
    """Every run that was acknowledged, or that called a handler, completed; and so did every other."""
    known = {id for (id,) in evidence.rows("SELECT id FROM runs")}
    for run in (
        {entry.run for entry in evidence.read("acknowledged") + evidence.read("effect")} - known - {None}
    ):
        yield f"{run} is lost."
    for id, kind, status, error in evidence.rows(
        "SELECT id, kind, status, error FROM runs WHERE status != 'completed'"
    ):
        yield f"The {kind} {id} is {status}. {error or ''}"


def jobs_did_their_work(evidence):
    """Every job had its effects, stored its memories once, and gave its caller the right answer."""
    effects = {(entry.job, entry.action) for entry in evidence.read("effect")}
    # A second store would be merged into the first, as a repeat.
    repeats = "SELECT content FROM memory_repeats JOIN entries ON id = entry"
    memories = Counter(
        content for (content,) in evidence.rows(f"SELECT content FROM entries UNION ALL {repeats}")
    )
    for job, kind in evidence.jobs():
        yield from (f"{job} lacks its {action}." for action in kind.effects if (job, action) not in effects)
        if memories[job] != kind.memories:
            yield f"{job} stored {memories[job]} memories."
    for entry in evidence.read("answered"):
        if entry.answer != KINDS[shop.kind_of(entry.job)].answer(entry.job):
            yield f"{entry.job} was answered {entry.answer!r}."
    goals = evidence.rows("SELECT body ->> 'content' FROM messages WHERE body ->> 'role' = 'user'")
    on_threads = Counter(goal for (goal,) in goals)
    for job, _ in evidence.jobs():
        if shop.kind_of(job) in ("ask", "sent", "webhook") and on_threads[job] != 1:
            yield f"{job} is in its thread {on_threads[job]} times."


def no_effect_without_approval(evidence):
    """No effect was repeated, and no guarded tool ran, unless an approval for it came first."""
    granted = {id for (id,) in evidence.rows("SELECT id FROM approvals WHERE status = 'approved'")}
    approvals = defaultdict(dict)
    for entry in evidence.read("decided"):
        if entry.verdict == "approve" and entry.id in granted:
            approvals[entry.job, entry.action].setdefault(entry.id, entry.place)
    made = Counter()
    for effect in evidence.read("effect"):
        subject = effect.job, effect.action
        made[subject] += 1
        approved = sum(place < effect.place for place in approvals[subject].values())
        if made[subject] > approved + (effect.action != "refund"):
            yield f"{effect.job} had {effect.action} number {made[subject]} after {approved} approvals."
    for (job, id), count in Counter((entry.job, entry.id) for entry in evidence.read("notice")).items():
        if count > 1 + len(approvals[job, SEND]):
            yield f"{job} was sent the notice {id} {count} times."


def no_unknown_outcome_of_a_living_client(evidence):
    """No outcome was called unknown while the client that had been asked was alive."""
    deaths = {entry.pid: entry.at for entry in evidence.read("killed")}
    died_at = {entry.instance: deaths.get(entry.pid) for entry in evidence.read("connected")}
    sql = """SELECT approvals.id, tool, created_at, note ->> 'keeper' FROM approvals
        LEFT JOIN steps ON steps.run_id = approvals.run_id AND key = step_key
        WHERE reason = 'outcome_unknown' AND tool != ?"""
    for id, tool, asked_at, instance in evidence.rows(sql, SEND):
        if not died_at.get(instance) or died_at[instance] > asked_at:
            yield f"{id} asks about {tool}, but {instance or 'its client'} had not died."


def events_have_no_gap(evidence):
    """The log has no gap, and a subscriber heard exactly the log, in order."""
    log = evidence.rows("SELECT seq, type, run_id FROM events ORDER BY seq")
    for (before, *_), (after, *_) in itertools.pairwise([(0,), *log]):
        if after != before + 1:
            yield f"Event {after} follows event {before}."
    heard = [(entry.seq, entry.type, entry.run) for entry in evidence.read("heard")]
    through = max([len(heard), *(entry.seq for entry in evidence.read("ended"))])
    for told, stored in itertools.zip_longest(heard, log[:through]):
        if told != stored:
            yield f"The subscriber heard {told} where the log has {stored}."
            break


def rules_fired_once(evidence):
    """Each acknowledged event fired its trigger once, and each schedule fired once for every second."""
    fired = Counter(seq for (seq,) in evidence.rows("SELECT caused_by FROM runs WHERE kind = 'ask'"))
    for entry in evidence.read("acknowledged"):
        if entry.event and fired[entry.event] != 1:
            yield f"The event of {entry.job} started {fired[entry.event]} runs."
    sql = """SELECT due_at FROM firings JOIN rules ON rules.id = rule JOIN runs ON runs.id = run_id
        WHERE rules.name = ? ORDER BY due_at"""
    for name in shop.SCHEDULES:
        times = [due for (due,) in evidence.rows(sql, name)]
        if not times:
            yield f"The schedule {name} never fired."
        for before, after in itertools.pairwise(times):
            if after - before != 1000:
                yield f"The schedule {name} fired at {before}, and next at {after}."


def database_is_sound(evidence):
    """SQLite's integrity and foreign key checks are clean, and nothing is left waiting."""
    yield from (problem for (problem,) in evidence.rows("PRAGMA integrity_check") if problem != "ok")
    yield from (f"A row of {row[0]} has no {row[2]}." for row in evidence.rows("PRAGMA foreign_key_check"))
    for rows in ("waits", "turns", "listeners", "approvals WHERE status = 'pending'", "firings WHERE open"):
        if count := evidence.rows(f"SELECT count(*) FROM {rows}")[0][0]:
            yield f"{count} rows are left in {rows}."


def nothing_else_went_wrong(evidence):
    """The campaign reached its end, and no process logged an error."""
    yield from (entry.text for entry in evidence.read("trouble"))
    yield from re.findall(r"^(?:.* ERROR .*|.*Traceback.*)$", evidence.log, re.MULTILINE)


CHECKS = [
    acknowledged_runs_completed,
    jobs_did_their_work,
    no_effect_without_approval,
    no_unknown_outcome_of_a_living_client,
    events_have_no_gap,
    rules_fired_once,
    database_is_sound,
    nothing_else_went_wrong,
]
