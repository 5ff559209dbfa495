"""Named fault points, at which a process sends itself SIGKILL. They are patched in: the product has none."""

import os
import signal

from kernova_client._wire import LineProtocol
from kernovad.store import Store
from tests.campaign.ledger import now
from tests.campaign.shop import EFFECTS

_COMMITTED_EVENTS = (
    "intent.created",
    "intent.completed",
    "tool.called",
    "tool.completed",
    "approval.requested",
    "approval.decided",
    "task.added",
    "task.completed",
    "schedule.fired",
    "trigger.fired",
    "channel.message.orders",
    "channel.send.created",
    "channel.send.completed",
    "workflow.step.started",
    "workflow.step.completed",
    "workflow.completed",
    "memory.stored",
)
_DAEMON_LINES = {
    name: f'"method":"{name}"' for name in ("handler.invoke", "handler.ack", "run.token", "event")
}
_CLIENT_LINES = {
    name: f'"method":"{name}"' for name in ("intent.ask", "task.enqueue", "tool.invoke", "handler.step")
}
_REPLY = {"a reply": '"result":'}


def _around(moments):
    return [f"{side} {moment}" for moment in moments for side in ("before", "after")]


RECOVERY_POINTS = _around(["the first commit"])
DAEMON_POINTS = _around(
    [f"committing {type}" for type in _COMMITTED_EVENTS]
    + [f"sending {name}" for name in _DAEMON_LINES | _REPLY]
)
CLIENT_POINTS = _around(
    [f"the effect {action}" for action in EFFECTS] + [f"sending {name}" for name in _CLIENT_LINES | _REPLY]
)


class Fuse:
    """Shared between a process and the campaign, which arms it with the name of a point."""

    def __init__(self, context):
        self._armed = context.RawArray("c", 64)
        self._blown_at = context.RawValue("q")

    def arm(self, point):
        self._armed.value = point.encode()

    @property
    def is_armed(self):
        return bool(self._armed.value)

    @property
    def blown_at(self):
        return self._blown_at.value or None

    def reach(self, side, moments, first=lambda: None):
        if self.is_armed and any(self._armed.value.decode() == f"{side} {moment}" for moment in moments):
            first()
            self._blown_at.value = now()
            os.kill(os.getpid(), signal.SIGKILL)


def install_in_daemon(fuse):
    commit, is_first = Store._commit, True

    def commit_between_points(store):
        nonlocal is_first
        moments, is_first = ["the first commit"] * is_first, False
        if fuse.is_armed:
            # A reader sees only what has been committed, so the difference is this commit's.
            head = store._read(lambda db: db.value("SELECT coalesce(max(seq), 0) FROM events"))
            types = store._writer.execute("SELECT type FROM events WHERE seq > ?", (head,))
            moments += [f"committing {type}" for (type,) in types]
        fuse.reach("before", moments)
        commit(store)
        fuse.reach("after", moments)

    Store._commit = commit_between_points
    _install_on_socket(fuse, _DAEMON_LINES | _REPLY)


def install_in_client(fuse):
    _install_on_socket(fuse, _CLIENT_LINES | _REPLY)


def _install_on_socket(fuse, lines):
    send = LineProtocol.send

    def send_between_points(protocol, line):
        moments = [f"sending {name}" for name, text in lines.items() if text.encode() in line[:64]]
        fuse.reach("before", moments)
        send(protocol, line)
        fuse.reach("after", moments, first=protocol.flush)

    LineProtocol.send = send_between_points
