"""The objects that every feature uses, and the lists in which each registers what it adds to a daemon."""

import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kernova_client.errors import DatabaseCorrupt
from kernova_client.protocol.daemon import Problem
from kernovad.agents.middleware.side_calls import SideCalls
from kernovad.approvals.approvers import Approvers
from kernovad.config import Settings
from kernovad.engine import Engine
from kernovad.events import EventFeed
from kernovad.feed.feeds import RunFeeds
from kernovad.handlers import Invoker, Peers
from kernovad.models import Models
from kernovad.readers.pool import Readers
from kernovad.server.dispatch import Gate
from kernovad.store import Store
from kernovad.timezones import Timezones


@dataclass(frozen=True)
class Core:
    """Only the wiring sees this. It passes each object what that object uses, and never the whole."""

    data_dir: Path
    settings: Settings
    environ: Mapping[str, str]
    store: Store
    engine: Engine
    events: EventFeed
    run_feeds: RunFeeds
    peers: Peers
    invoker: Invoker
    models: Models
    side_calls: SideCalls
    timezones: Timezones
    readers: Readers
    approvers: Approvers


@dataclass
class Features:
    """What the wiring has built, for the daemon to start, serve, report on and stop."""

    apis: list[object] = field(default_factory=list)
    """Objects whose methods are marked with `serves`."""
    gates: list[Gate] = field(default_factory=list)
    """Awaited before each call. One may hold it, or raise."""
    probes: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    """Raise if what the engine needs is out of reach. A reload that keeps `[engine]` does without them."""
    openers: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    """Awaited in order, before any run resumes or any client is let in."""
    services: list[Callable[[], Coroutine[Any, Any, None]]] = field(default_factory=list)
    """Run until the daemon starts to drain. If one raises, the daemon stops."""
    closers: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    """Awaited in reverse, after the last run has stopped."""
    components: dict[str, Callable[[], object]] = field(default_factory=dict)
    """Each one's part of `daemon.status`."""
    problem_sources: list[Callable[[], Iterable[Problem]]] = field(default_factory=list)
    """Each says what is wrong at this moment, so a problem needs nobody to clear it."""
    dormant: list[Callable[[], str | None]] = field(default_factory=list)
    """Work that stops with the daemon, of which its last client is warned."""

    def problems(self) -> list[Problem]:
        """The one list behind `status`, `doctor`, the metrics and the dashboard."""
        problems: list[Problem] = []
        for source in self.problem_sources:
            # The store itself reports damage.
            with contextlib.suppress(DatabaseCorrupt):
                problems += source()
        return problems
