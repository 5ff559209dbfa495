"""Whether anyone could answer an approval. If nobody could, a call that a default guard holds is refused at once."""

import contextlib
from collections.abc import Callable, Iterator

from kernova_client.protocol.events import Subscribe
from kernovad import clock
from kernovad.engine import Run, StepCall, runs
from kernovad.handlers import Peer
from kernovad.kinds.ask import ASK, AskInput
from kernovad.store import Reader, load

_RECHECK_MS = 500


class Approvers:
    def __init__(self, db: Reader, reconnect_ms: int) -> None:
        self.channels: list[Callable[[Run], bool]] = []
        """Each says whether a run's approvals are sent to a person."""
        self._db = db
        self._started_at = clock.now()
        self._reconnected_by = self._started_at + reconnect_ms
        self._subscriptions: list[Subscribe] = []

    @contextlib.contextmanager
    def subscribed(self, peer: Peer, params: Subscribe) -> Iterator[None]:
        """Count a subscriber as an approver if its pattern names approvals, as `on_approval` and the dashboard do."""
        with contextlib.ExitStack() as stack:
            if peer.identity.role == "admin" and params.pattern in ("approval.*", "approval.requested"):
                self._subscriptions.append(params)
                stack.callback(self._subscriptions.remove, params)
            yield

    async def exist_for(self, call: StepCall) -> bool:
        # After a restart, a run resumes sooner than the client that would answer it reconnects.
        is_resumed = call.run.instance is not None and call.run.created_at < self._started_at
        while not (exist := self._exist(call.run)) and is_resumed and clock.now() < self._reconnected_by:
            await call.until("an approver to reconnect", clock.now() + _RECHECK_MS)
        return exist

    def _exist(self, run: Run) -> bool:
        if any(
            each.owner in (None, run.owner) and each.app in (None, run.app) for each in self._subscriptions
        ):
            return True
        root = runs.require(self._db, run.root_id)
        # `agent.run`, the only call that gives `messages`, returns each approval to its caller.
        is_interruptible = (
            root.kind == ASK.kind and root.user_app is None and load(root.input, AskInput).messages
        )
        return bool(is_interruptible) or any(is_sent(run) for is_sent in self.channels)
