"""User code runs in clients. This package knows who offers what, and invokes it without repeating effects."""

from kernovad.handlers.invoker import Invocation, Invoker, late_outcome, may_retry, open_attempt, unserved
from kernovad.handlers.peers import Handler, Outcome, Peer, Peers

__all__ = [
    "Handler",
    "Invocation",
    "Invoker",
    "Outcome",
    "Peer",
    "Peers",
    "late_outcome",
    "may_retry",
    "open_attempt",
    "unserved",
]
