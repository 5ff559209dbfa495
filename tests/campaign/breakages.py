"""Ways to break recovery on purpose, which show that a campaign can fail. Each patches the daemon."""

from kernovad.engine import runs
from kernovad.handlers import Invoker, replay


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

    def recover(invoker, call, invocation, _asked):
        return invoker._ask_afresh(call, invocation, again=True)

    Invoker._recover = recover


def forget_calls():
    """A replay is not checked against the calls that earlier code made."""
    replay._passed_over = lambda *_: []


def forget_clients():
    """A restart forgets which client was asked, so it cannot ask that one again."""
    _at_recovery(
        """UPDATE steps SET note = json_set(note, '$.keeper', NULL)
        WHERE status = 'started' AND note ->> 'keeper' IS NOT NULL"""
    )


BREAKAGES = {
    breakage.__name__.replace("_", "-"): breakage
    for breakage in (lose_runs, lose_events, repeat_calls, forget_calls, forget_clients)
}
