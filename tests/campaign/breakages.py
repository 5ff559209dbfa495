"""Ways to break recovery on purpose, which show that a campaign can fail. Each patches the daemon."""

from unittest import mock

from msgspec.structs import replace

from kernovad.engine import runs
from kernovad.feed.follower import Follower
from kernovad.handlers import Invoker, replay
from kernovad.handlers.peers import Peers
from kernovad.store import Store

_COMMIT = Store._commit


def _at_recovery(sql):
    requeue = runs.requeue_interrupted

    def damage_then_requeue(tx, *arguments):
        tx.execute(sql)
        return requeue(tx, *arguments)

    runs.requeue_interrupted = damage_then_requeue


def lose_runs():
    """Interrupted runs are dropped."""
    _at_recovery("DELETE FROM runs WHERE status = 'running'")


def lose_events():
    """The newest event is dropped."""
    _at_recovery("DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)")


def repeat_calls():
    """A call that was interrupted is made again, whatever its tool."""
    recover = Invoker._recover

    def recover_as_idempotent(invoker, call, invocation, note):
        return recover(invoker, call, replace(invocation, idempotent=True), replace(note, idempotent=True))

    Invoker._recover = recover_as_idempotent


def forget_calls():
    """A replay is not checked against the calls that earlier code made."""
    mock.patch.object(replay, "_skipped_calls", lambda *_: []).start()


def forget_clients():
    """A restart forgets which client was asked, so it cannot ask that one again."""
    _at_recovery(
        """UPDATE steps SET note = json_set(note, '$.keeper', NULL)
        WHERE status = 'started' AND note ->> 'keeper' IS NOT NULL"""
    )


def cut_attachments():
    """The newest attachment loses its end."""
    _at_recovery(
        "UPDATE attachments SET data = substr(data, 1, 9) WHERE id = (SELECT max(id) FROM attachments)"
    )


def cut_documents():
    """The newest document loses its last chunk."""
    _at_recovery("DELETE FROM entries WHERE id = (SELECT max(id) FROM chunks)")


def repeat_signals():
    """A signal that has not been received is stored again."""
    _at_recovery(
        """INSERT INTO inbox (run_id, name, value)
        SELECT DISTINCT run_id, name, value FROM inbox WHERE name = 'signal:go'"""
    )


def cut_sleeps():
    """A restart ends every sleep."""
    _at_recovery(
        """UPDATE runs SET wake_at = 0 WHERE wake_at IS NOT NULL AND name = 'layaway';
        UPDATE steps SET due_at = 0 WHERE status = 'started' AND key GLOB 'sleep:*'"""
    )


def ignore_versions():
    """A call goes to any version of its tool."""
    choose = Peers.choose
    Peers.choose = lambda peers, handler, preferred, _fit=None: choose(peers, handler, preferred)


def lose_reminders():
    """Reminders that are not yet due are dropped."""
    _at_recovery("DELETE FROM rules WHERE name GLOB 'job_*' AND next_at IS NOT NULL")


def _shift_followers(by):
    start = Follower.__init__

    def start_elsewhere(follower, store, run, program, after, **options):
        start(follower, store, run, program, after and after + by, **options)

    Follower.__init__ = start_elsewhere


def rewind_feeds():
    """A follower resumes one position early."""
    _shift_followers(-1)


def skip_in_feeds():
    """A follower resumes one position late."""
    _shift_followers(1)


def bypass_points():
    """Commits no longer pass the named points, as if the store had been rewritten."""
    Store._commit = _COMMIT


BREAKAGES = {
    breakage.__name__.replace("_", "-"): breakage
    for breakage in (
        lose_runs,
        lose_events,
        repeat_calls,
        forget_calls,
        forget_clients,
        cut_attachments,
        cut_documents,
        repeat_signals,
        cut_sleeps,
        ignore_versions,
        lose_reminders,
        rewind_feeds,
        skip_in_feeds,
        bypass_points,
    )
}
