"""Approvals: stored questions to a person, on which a run waits. The answer reaches it as a signal."""

from kernovad.approvals.programs import Decision, await_decision
from kernovad.approvals.table import REQUESTED, Question, Requester, bind, decide, problems, request, resolve

__all__ = [
    "REQUESTED",
    "Decision",
    "Question",
    "Requester",
    "await_decision",
    "bind",
    "decide",
    "problems",
    "request",
    "resolve",
]
