"""Tracks which handler call the current task is serving, to give the calls that it makes idempotency keys."""

import hashlib
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar

from kernova_client._runtime.activation import Activation
from kernova_client._runtime.connection import Connection
from kernova_client.protocol import durable, processes
from kernova_client.protocol.base import Parent
from kernova_client.protocol.handlers import Invoke

_REPLAYED_KINDS = ("agent", durable.WORKFLOW_KIND, processes.HOLD)


class CallScope:
    def __init__(self, connection: Connection, invoke: Invoke) -> None:
        self.connection = connection
        self.owner = invoke.owner
        self.parent = Parent(invoke.run_id, invoke.call_id)
        self.is_replayed = invoke.kind in _REPLAYED_KINDS
        self.activation: Activation | None = None
        """Set for durable code, which can sleep and receive signals."""
        self.position: Callable[[], bytes] = bytes
        """What else tells two calls of one name apart. For a process, it is its state."""
        self.restart_keys(invoke.scope or invoke.call_id)

    def restart_keys(self, seed: str) -> None:
        self._seed = seed
        self._occurrences: Counter[bytes] = Counter()

    def key_for(self, call: bytes) -> str:
        """An idempotency key. A handler that is replayed gets the same key for the same call."""
        digest = hashlib.sha256(self._seed.encode() + call).digest()
        self._occurrences[digest] += 1
        return f"{digest[:16].hex()}-{self._occurrences[digest]}"


CURRENT_SCOPE: ContextVar[CallScope | None] = ContextVar("kernova handler", default=None)
