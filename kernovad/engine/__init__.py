"""The engine: it executes runs, records their steps, and resumes them from those records.

Programs import `context` alone. `start`, `signal` and `post` only write rows, and the engine acts on
them after the commit.
"""

from kernovad.engine.context import Context, Effect, Retry, Step, StepCall, StepFailed, Wait, backoff_ms
from kernovad.engine.engine import Engine
from kernovad.engine.lifecycle import RunOptions, charge, emit_event, expect, post, signal, start
from kernovad.engine.runs import Run

__all__ = [
    "Context",
    "Effect",
    "Engine",
    "Retry",
    "Run",
    "RunOptions",
    "Step",
    "StepCall",
    "StepFailed",
    "Wait",
    "backoff_ms",
    "charge",
    "emit_event",
    "expect",
    "post",
    "signal",
    "start",
]
