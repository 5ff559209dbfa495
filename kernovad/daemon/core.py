"""The objects that every feature is wired to, and the lists in which each enters what it adds."""

from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from kernova_client.protocol.agents import ToolPolicy
from kernovad.config import Settings
from kernovad.config.settings import EngineSettings
from kernovad.engine import Engine
from kernovad.events import Feed, LiveText
from kernovad.handlers import Invoker, Peers
from kernovad.models import Models
from kernovad.store import Store
from kernovad.temporal import require_extra
from kernovad.tools import Toolbox

T = TypeVar("T")


class Parts:
    """What one feature has built for a later one, by type."""

    def __init__(self) -> None:
        self._parts: dict[type, Any] = {}

    def add(self, part: T) -> T:
        self._parts[type(part)] = part
        return part

    def __getitem__(self, kind: type[T]) -> T:
        return cast(T, self._parts[kind])


class Core:
    """Only the `wire` functions see this. They pass on what each object uses, and never the whole."""

    def __init__(self, data_dir: Path, settings: Settings, environ: Mapping[str, str], store: Store) -> None:
        self.data_dir = data_dir
        self.settings = settings
        self.environ = environ
        self.store = store
        self.feed = Feed(store)
        self.live = LiveText()
        self.engine = _engine(store, settings.engine, data_dir)
        self.peers = Peers()
        self.invoker = Invoker(store, self.engine, self.peers, settings.engine.client_grace_ms)
        self.models = Models(settings, environ, store, self.invoker, self.peers.tell_everyone)
        self.toolbox = Toolbox(ToolPolicy(allow=settings.tool_policy.allow, deny=settings.tool_policy.deny))

        self.prompt_sections: list[Callable[[Sequence[str]], str]] = []
        """Stable text for every agent's system prompt, given the names of the tools on offer."""
        self.parts = Parts()
        self.apis: list[object] = []
        """Objects whose methods are marked with `serves`."""
        self.probes: list[Callable[[], Awaitable[object]]] = []
        """Raise if what the engine needs is out of reach. A reload that keeps `[engine]` does without them."""
        self.openers: list[Callable[[], Awaitable[object]]] = []
        """Awaited in order, before any run resumes or any client is let in."""
        self.services: list[Callable[[], Coroutine[Any, Any, None]]] = []
        """Run until the daemon starts to drain. If one raises, the daemon stops."""
        self.closers: list[Callable[[], Awaitable[object]]] = [self.invoker.close, self.models.close]
        """Awaited in reverse, after the last run has stopped."""
        self.components: dict[str, Callable[[], object]] = {}
        """Each one's part of `daemon.status`."""
        self.problems: list[Callable[[], str | None]] = [lambda: store.problem]
        """Anything that these name makes the daemon unhealthy."""
        self.dormant: list[Callable[[], str | None]] = []
        """Work that stops with the daemon, of which its last client is warned."""


def _engine(store: Store, settings: EngineSettings, data_dir: Path) -> Engine:
    if settings.backend == "sqlite":
        return Engine(store, settings)
    require_extra()
    from kernovad.temporal.engine import TemporalEngine

    return TemporalEngine(store, settings, data_dir)
