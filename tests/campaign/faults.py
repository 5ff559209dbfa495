"""Named fault points, at which a process sends itself SIGKILL. They are patched in: the product has none."""

import functools
import os
import signal

from kernova_client._wire import LineProtocol
from kernovad.store import Store
from tests.campaign.jobs import KINDS
from tests.campaign.ledger import now
from tests.campaign.shop import EFFECTS

# Each moment, with a kind of job that leads to it. None is for those that come often, or come by the clock.
_COMMITTED_EVENTS = {
    "intent.created": None,
    "intent.completed": None,
    "tool.called": None,
    "tool.completed": None,
    "approval.requested": "approved",
    "approval.decided": "approved",
    "task.added": "bill",
    "task.completed": "bill",
    "schedule.fired": None,
    "trigger.fired": "event",
    "channel.message.orders": "webhook",
    "channel.send.created": "webhook",
    "channel.send.completed": "webhook",
    "workflow.step.started": "workflow",
    "workflow.step.completed": "workflow",
    "workflow.completed": "workflow",
    "memory.stored": "memory",
    "run.signalled": "durable",
    "run.progress": "followed",
}
_COMMITTED_ROWS = {
    "an attachment": ("attached", "SELECT max(id) FROM attachments"),
    "an attachment's text": ("scanned", "SELECT max(attachment) FROM attachment_texts"),
    "a document's chunks": ("document", "SELECT max(id) FROM chunks"),
    "a feed's text": ("followed", "SELECT count(*) FROM feed_texts WHERE chars IS NULL"),
    "a reminder": ("reminder", "SELECT seq FROM sqlite_sequence WHERE name = 'rules'"),
    "a reminder's run": (
        "reminder",
        "SELECT count(*) FROM firings JOIN rules ON rules.id = rule WHERE firings.open AND name GLOB 'job_*'",
    ),
    "a signal's receipt": ("durable", "SELECT -count(*) FROM inbox WHERE name = 'signal:go'"),
}
"""With a query whose value such a commit raises."""
_DAEMON_LINES = {"handler.invoke": None, "handler.ack": None, "run.event": "followed", "event": None}
_CLIENT_LINES = {
    "intent.ask": "ask",
    "task.enqueue": "bill",
    "tool.invoke": "bill",
    "handler.step": "coded",
    "handler.poll": "durable",
    "run.signal": "durable",
    "rag.ingest": "document",
}


def _around(verb, moments):
    return {f"{side} {verb} {name}": kind for name, kind in moments.items() for side in ("before", "after")}


def _kind_with(action):
    return next((name for name, kind in KINDS.items() if action in kind.effects), None)


RECOVERY_POINTS = _around("the first", {"commit": None})
DAEMON_POINTS = (
    _around("committing", _COMMITTED_EVENTS)
    | _around("committing", {name: kind for name, (kind, _) in _COMMITTED_ROWS.items()})
    | _around("sending", _DAEMON_LINES | {"a reply": None})
)
CLIENT_POINTS = _around("the effect", {action: _kind_with(action) for action in EFFECTS}) | _around(
    "sending", _CLIENT_LINES | {"a reply": None}
)
WORKER_POINTS = {
    "before reporting Text": "followed",
    "before reporting Completed": None,
}
"""Those of a Temporal worker, in the middle of a job."""
POINTS = {"daemon": DAEMON_POINTS, "client": CLIENT_POINTS, "worker": WORKER_POINTS}


class Fuse:
    """Shared between the campaign, which arms it with the name of a point, and processes, of which one dies there."""

    def __init__(self, context):
        self._armed = context.RawArray("c", 64)
        self._charge = context.Semaphore(0)
        self._blown = context.RawArray("q", 2)

    def arm(self, point):
        self._blown[:] = [0, 0]
        self._armed.value = point.encode()
        self._charge.release()

    def disarm(self):
        """Say whether that was in time. If not, a process has died or is about to."""
        self._armed.value = b""
        return self._charge.acquire(block=False)

    @property
    def point(self):
        return self._armed.value.decode()

    @property
    def blown_at(self):
        return self._blown[0] or None

    @property
    def blown_in(self):
        return self._blown[1] or None

    def reach(self, side, moments, first=lambda: None):
        is_here = (point := self.point) and any(point == f"{side} {moment}" for moment in moments)
        if is_here and self._charge.acquire(block=False):
            first()
            self._blown[:] = [now(), os.getpid()]
            os.kill(os.getpid(), signal.SIGKILL)


def install_in_daemon(fuse):
    commit, is_first = Store._commit, True
    reader_of = functools.cache(Store._new_reader)

    def commit_between_points(store):
        nonlocal is_first
        moments, is_first = ["the first commit"] * is_first, False
        # A reader sees only what has been committed, so the difference is this commit's.
        name = fuse.point.partition(" committing ")[2]
        if name in _COMMITTED_ROWS:
            sql = _COMMITTED_ROWS[name][1]
            if (store._writer.execute(sql).get or 0) > (reader_of(store).value(sql) or 0):
                moments.append(f"committing {name}")
        elif name:
            head = reader_of(store).value("SELECT coalesce(max(seq), 0) FROM events")
            types = store._writer.execute("SELECT type FROM events WHERE seq > ?", (head,))
            moments += [f"committing {type}" for (type,) in types]
        fuse.reach("before", moments)
        commit(store)
        fuse.reach("after", moments)

    Store._commit = commit_between_points
    _install_on_socket(fuse, _DAEMON_LINES)


def install_in_client(fuse):
    _install_on_socket(fuse, _CLIENT_LINES)


def _install_on_socket(fuse, methods):
    send = LineProtocol.send
    marks = {name: f'"method":"{name}"'.encode() for name in methods} | {"a reply": b'"result":'}

    def send_between_points(protocol, line):
        moments = (
            [f"sending {name}" for name, mark in marks.items() if mark in line[:64]] if fuse.point else []
        )
        fuse.reach("before", moments)
        send(protocol, line)
        fuse.reach("after", moments, first=protocol.flush)

    LineProtocol.send = send_between_points
