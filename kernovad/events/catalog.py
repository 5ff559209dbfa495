"""The daemon's own event types. The reference page is made from this, and the tests hold the log to it."""

import functools
from fnmatch import fnmatchcase
from typing import NamedTuple


class Kind(NamedTuple):
    prefix: str
    endings: str
    """What follows the prefix, separated by `|`. `*` stands for any name."""
    meaning: str

    def patterns(self) -> list[str]:
        return [".".join(filter(None, (self.prefix, ending))) for ending in self.endings.split("|")]


_ENDS = "completed|failed|cancelled|retried"
_LIFE = f"created|{_ENDS}"

RUNS = [
    Kind("intent", _LIFE, "An agent's run: `goal`, `agent` and `threadId`, then `answer`."),
    Kind("intent.plan", _LIFE, "A plan."),
    Kind("task", f"added|{_ENDS}", "A task."),
    Kind("schedule", f"started|{_ENDS}", "A schedule's handler."),
    Kind("workflow", f"started|{_ENDS}", "A workflow."),
    Kind("channel.handling", _LIFE, "The handling of a message."),
    Kind("channel.send", _LIFE, "An outgoing message."),
    Kind("memory.*", _LIFE, "Memory maintenance, and the reading of watched files."),
    Kind("thread.summary", _LIFE, "The summarising of a thread's older turns."),
    Kind("journal.reflection", _LIFE, "A reflection on the journal."),
    Kind(
        "process", f"started|{_ENDS}", "A process: `tool` and `threadId`, then `output`. A kill cancels it."
    ),
    Kind("run", _LIFE, "Any other kind of run."),
]

DEFINITIONS = [
    Kind(kind, "created|updated|removed", "")
    for kind in (
        "agent",
        "tool",
        "provider",
        "task",
        "schedule",
        "trigger",
        "watcher",
        "workflow",
        "channel",
        "message",
    )
]

OTHERS = [
    Kind("tool", "called|completed|failed", "`tool` and `callId`, with `arguments`, `output` or `error`."),
    Kind("agent", "delegated", "A lead gave a `task` to a `member`, whose run is `childRunId`."),
    Kind("agent", "prompt_break", "A model request did not begin with the one before: `step`, `reason`."),
    Kind("agent", "reflected", "An answer was graded: `score`, `feedback`."),
    Kind(
        "agent.trace",
        "config|transcript_init|thought|llm_call|structured_output",
        "A detail, logged only for a run that has `trace` on.",
    ),
    Kind("approval", "requested|decided", "The approval, as `approval.list` gives it."),
    Kind("grant", "created|revoked", "A standing grant's `id`."),
    Kind("run", "signalled", "Durable code was sent a signal."),
    Kind("run", "late_result", "A handler's result came after its outcome was taken as unknown."),
    Kind("run", "progress", "A handler reported its progress: `text`, `callId`."),
    Kind("run", "released", "A run that a restore had held was let go."),
    Kind("process", "suspended|resumed", "Someone asked for that."),
    Kind("process", "restored", "A client took a process up from its last snapshot."),
    Kind("process", "updated", "A snapshot changed a process's `description`."),
    Kind("task", "retrying", "An attempt failed: `attempt`, `afterMs`, `error`."),
    Kind("workflow.step", "*", "A workflow's step started or ended: `step`, with `output` or `error`."),
    Kind("intent.plan.step", "*", "The same, for a plan."),
    *(
        Kind(
            rule,
            "fired|skipped|quiet|undelivered",
            f"A {rule} started a run, gave a `reason` not to, had nothing to say, or could not deliver.",
        )
        for rule in ("schedule", "trigger", "watcher")
    ),
    Kind(
        "schedule",
        "paused|resumed|backoff|recovered",
        "It stopped or started firing, by request or for failures.",
    ),
    Kind("schedule", "[0-9]*", "A period, such as `schedule.5m`, has passed. Only while something listens."),
    Kind("file", "changed", "A watched file changed: `path`, `basename`, `event`."),
    Kind(
        "channel.message",
        "*",
        "A message on the channel of that name. The pattern `channel.message.received` matches all.",
    ),
    Kind(
        "channel",
        "deferred",
        "A message is stored, and its event waits for a transcript: `id`, `channel`, `sender`.",
    ),
    Kind("channel", "ignored", "A message was not heard: `channel`, `sender`, `reason`, `detail`."),
    Kind("channel", "paired|unpaired", "A `sender` was admitted to a `channel`, or no longer is."),
    Kind("memory", "stored|forgotten|imported", "An entry's `id`, or a `count`; never its content."),
    Kind("journal", "added|session.started|session.ended", "The journal changed."),
    Kind("budget", "exceeded", "A budget refused a model call."),
    Kind(
        "notification",
        "",
        "An agent used `notify`: `message`, `title`, `level`, and the `address` of its chat.",
    ),
    Kind("daemon", "heartbeat", "`pid`, `uptimeMs`, `clients`."),
    Kind("daemon", "restored", "This folder was restored from a backup or a replica: `takenAt`, `heldRuns`."),
    *(
        Kind(
            f"daemon.{hosted}",
            "loaded|failed|exited",
            f"A {hosted}'s `definitions`; its error's `file`, `line` and `message`; or its process's `status`.",
        )
        for hosted in ("project", "plugin")
    ),
]

_PATTERNS = [pattern for kind in (*RUNS, *DEFINITIONS, *OTHERS) for pattern in kind.patterns()]

# Whole families are reserved, so that the daemon can add types. These are too common a word to take.
_RESERVED = {pattern.partition(".")[0] for pattern in _PATTERNS} - {"grant", "message", "provider"}


@functools.lru_cache(maxsize=1024)
def is_listed(type: str) -> bool:
    return any(fnmatchcase(type, pattern) for pattern in _PATTERNS)


def is_reserved(type: str) -> bool:
    return type.partition(".")[0] in _RESERVED or is_listed(type)
