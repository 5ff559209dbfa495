"""The checks: the ledger against itself, and against the database. Each yields what it finds wrong."""

import itertools
import json
import math
import re
from collections import Counter, defaultdict

import apsw

from tests.campaign import files, shop
from tests.campaign.jobs import KINDS, SEND


class Evidence:
    def __init__(self, site):
        self.site = site
        self.read = site.ledger().read
        self.log = site.log.read_text()
        self.database = apsw.Connection(str(site.data_dir / "kernova.db"))

    def rows(self, sql, *bindings):
        return self.database.execute(sql, bindings).fetchall()

    def jobs(self):
        return [(entry.job, KINDS[shop.kind_of(entry.job)]) for entry in self.read("begun")]

    def jobs_of(self, kind):
        return [entry.job for entry in self.read("begun") if shop.kind_of(entry.job) == kind]


def acknowledged_runs_completed(evidence):
    """Every run that was acknowledged, or that called a handler, completed; and so did every other."""
    known = {id for (id,) in evidence.rows("SELECT id FROM runs")}
    for run in (
        {entry.run for entry in evidence.read("acknowledged") + evidence.read("effect")} - known - {None}
    ):
        yield f"{run} is lost."
    # Every other version of the code leaves out the survey, and so cancels one that is unfinished.
    sql = """SELECT id, kind, status, error FROM runs
        WHERE status != 'completed' AND (name, status) IS NOT ('survey', 'cancelled')"""
    for id, kind, status, error in evidence.rows(sql):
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
    """No outcome was called unknown while the client that had been asked was alive and in reach."""
    deaths = {entry.pid: entry.at for entry in evidence.read("killed")}
    pids = {entry.instance: entry.pid for entry in evidence.read("connected")}
    deploys = {entry.pid: entry.at for entry in evidence.read("deployed")}
    crashes = [entry.time for entry in evidence.read("killed") if entry.role == "daemon"]
    sql = """SELECT approvals.id, tool, created_at, started_at, note ->> 'keeper' FROM approvals
        LEFT JOIN steps ON steps.run_id = approvals.run_id AND key = step_key
        WHERE reason = 'outcome_unknown' AND tool != ?"""
    for id, tool, asked_at, noted_at, instance in evidence.rows(sql, SEND):
        died_at, left_at = (times.get(pids.get(instance), math.inf) for times in (deaths, deploys))
        # A daemon may note a call and die before sending it. If the client then leaves, nobody can be asked.
        is_unsent = left_at < asked_at and any((noted_at or math.inf) <= at <= left_at for at in crashes)
        if died_at > asked_at and not is_unsent and not _was_too_late(evidence, pids.get(instance), asked_at):
            yield f"{id} asks about {tool}, but {instance or 'its client'} had not died."


def _was_too_late(evidence, pid, asked_at):
    """Whether a client's grace ran out before it could reconnect, as it does when the whole machine stalls."""
    grace_ms = evidence.read("configured")[0].grace_ms
    crashes = [each.at for each in evidence.read("killed") if each.role == "daemon" and each.at < asked_at]
    returns = [each.time for each in evidence.read("reconnected") if each.pid == pid]
    # The daemon may have died once more between giving up and asking.
    return pid is not None and any(
        crash + grace_ms <= end and not any(crash < time < crash + grace_ms for time in returns)
        for crash, end in itertools.pairwise([*crashes[-2:], asked_at])
    )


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


def attachments_are_whole(evidence):
    """Each attached file is stored once, byte for byte, and its run's model was shown it."""
    stored = defaultdict(list)
    for owner, data in evidence.rows("SELECT owner, data FROM attachments"):
        stored[owner].append(data)
    answers = dict(evidence.rows("SELECT owner, output ->> 'answer' FROM runs WHERE kind = 'ask'"))
    for job, kind in evidence.jobs():
        if sorted(stored[job]) != sorted(file.data for file in kind.files(job)):
            yield f"{job} has other files than those that were attached: {stored[job]}."
        elif stored[job] and answers.get(job) != kind.answer(job):
            yield f"The model of {job} said {answers.get(job)!r}."


def documents_are_whole(evidence):
    """Each ingested document has every one of its rows, and no chunk twice."""
    chunks = defaultdict(list)
    sql = """SELECT owner, content FROM chunks JOIN entries USING (id) JOIN spaces ON spaces.id = entries.space
        JOIN documents ON documents.id = document WHERE NOT hidden"""
    for owner, content in evidence.rows(sql):
        chunks[owner].append(content)
    for job in evidence.jobs_of("document"):
        found = set(re.findall(r"serial-\w+", " ".join(chunks[job])))
        if found != {files.serial(job, row) for row in range(files.ROWS)}:
            yield f"{job} has {len(found)} of its {files.ROWS} rows."
        if len(set(chunks[job])) < len(chunks[job]):
            yield f"{job} has a chunk twice."


def functions_went_on_where_they_were(evidence):
    """Each durable function was given back its steps' results, slept in full, and got each signal once, in order."""
    outputs = dict(evidence.rows("SELECT id, output FROM runs WHERE kind = 'workflow'"))
    runs = {entry.job: entry.run for entry in evidence.read("acknowledged")}
    times, numbers = defaultdict(list), defaultdict(set)
    for entry in evidence.read("slept") + evidence.read("woke"):
        times[entry.job, entry.what].append(entry.time)
    for entry in evidence.read("drawn"):
        numbers[entry.job].add(entry.number)
    for job in evidence.jobs_of("durable"):
        if len(numbers[job]) != 1:
            yield f"The first step of {job} gave {sorted(numbers[job])}."
        slept = min(times[job, "woke"], default=math.inf) - min(times[job, "slept"], default=0)
        if slept < shop.sleep_ms(job):
            yield f"{job} slept for {slept} ms at most."
        received = json.loads(outputs.get(runs.get(job)) or "null")
        if received != KINDS["durable"].answer(job):
            yield f"{job} received {received}."


def calls_went_to_versions_that_take_them(evidence):
    """No call that was made for a newer version of a tool went to an older one, or was refused."""
    for effect in evidence.read("effect"):
        if effect.action == "quote" and effect.served_by < effect.made_for:
            yield f"{effect.job} was for version {effect.made_for}, and went to {effect.served_by}."
    sql = """SELECT run_id, data -> 'error' FROM events WHERE type = 'tool.failed' AND data ->> 'tool' = 'quote'
        AND data ->> '$.error.code' != 'outcome_unknown'"""
    yield from (f"The call of {run} failed: {error}" for run, error in evidence.rows(sql))


def reminders_fired_once(evidence):
    """Each reminder that an agent set started one run, and not before its time."""
    firings = defaultdict(list)
    sql = "SELECT input ->> 'goal', created_at FROM runs WHERE input ->> '$.metadata.scheduledIn' IS NOT NULL"
    for goal, started_at in evidence.rows(sql):
        firings[shop.job_in(goal)].append(int(goal.split()[-1]) - started_at)
    for job in evidence.jobs_of("reminder"):
        if len(firings[job]) != 1:
            yield f"The reminder of {job} started {len(firings[job])} runs."
        yield from (f"The reminder of {job} came {ms} ms early." for ms in firings[job] if ms > 0)


_IN_THE_FEED = {"tool.called": "tool_call", "tool.completed": "tool_result", "run.progress": "progress"}


def feeds_have_no_gap_or_repeat(evidence):
    """A follower that left and resumed, through crashes, got each event and each character once, in order."""
    for feed in evidence.read("followed"):
        if any(before["seq"] >= after["seq"] for before, after in itertools.pairwise(feed.live)):
            yield f"The feed of {feed.job} went back: {[event['seq'] for event in feed.live]}."
        live, again = (
            [each for each in events if each["type"] != "text"] for events in (feed.live, feed.again)
        )
        if live != again:
            yield f"The follower of {feed.job} got {live}, and a later one {again}."
        logged = evidence.rows("SELECT type FROM events WHERE run_id = ? ORDER BY seq", feed.run)
        calls = [each["type"] for each in live if each["type"] in _IN_THE_FEED.values()]
        if calls != [_IN_THE_FEED[type] for (type,) in logged if type in _IN_THE_FEED]:
            yield f"The follower of {feed.job} got {calls}, and the log has {logged}."
        for events in (feed.live, feed.again):
            if (texts := _texts_of(events)) != ["One moment.", feed.answer]:
                yield f"A follower of {feed.job} read {texts}."


def _texts_of(events):
    """What a page would show for each step. A piece that is out of place is marked."""
    texts = defaultdict(str)
    for piece in (each for each in events if each["type"] == "text"):
        so_far = texts[piece["step"]] if piece["offset"] else ""
        mark = "" if piece["offset"] == len(so_far) else f"<at {piece['offset']}>"
        texts[piece["step"]] = so_far + mark + piece["text"]
    return list(texts.values())


def named_points_were_reached(evidence):
    """Every named point that was tried was reached, so none has vanished from the code."""
    missed, reached = (
        {(each.role, each.point) for each in evidence.read(what)} for what in ("missed", "killed")
    )
    yield from (f"No {role} came to the point `{point}`." for role, point in sorted(missed - reached))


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
    attachments_are_whole,
    documents_are_whole,
    functions_went_on_where_they_were,
    calls_went_to_versions_that_take_them,
    reminders_fired_once,
    feeds_have_no_gap_or_repeat,
    named_points_were_reached,
    database_is_sound,
    nothing_else_went_wrong,
]
