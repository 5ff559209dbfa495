"""User code runs in clients. This package knows who offers what, and invokes it without repeating effects."""

from kernovad.handlers.invoker import (
    Invocation,
    Invoker,
    is_superseded,
    late_outcome,
    may_retry,
    open_attempt,
    unserved,
)
from kernovad.handlers.peers import Fit, Handler, Outcome, Peer, Peers
from kernovad.handlers.versions import Versions

__all__ = [
    "Fit",
    "Handler",
    "Invocation",
    "Invoker",
    "Outcome",
    "Peer",
    "Peers",
    "Versions",
    "is_superseded",
    "late_outcome",
    "may_retry",
    "open_attempt",
    "unserved",
]
