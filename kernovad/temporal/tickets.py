"""Tracks the open tickets, and signals a workflow when it must fetch its agenda.

None of this is stored. After a restart the programs issue new tickets, and the old ones are void.
"""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from kernova_client.protocol.base import new_id
from kernovad.temporal.workflow import MAX_OPEN, MODEL_CALL, Agenda, RunRef, TicketRef

_KEY_CHARS = 100


@dataclass(eq=False)
class _Ticket:
    ref: TicketRef
    taker: asyncio.Future[object]
    closed: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(eq=False)
class _WorkflowState:
    """The open tickets and unstarted children of one workflow."""

    run: RunRef
    tickets: list[_Ticket] = field(default_factory=list)
    children: dict[RunRef, None] = field(default_factory=dict)
    parent: "_WorkflowState | None" = None
    execution: str | None = None
    """The workflow execution that last asked for its agenda."""
    will_fetch: bool = False
    """Whether the workflow will fetch its agenda again without another signal."""
    last_contact: float = field(default_factory=time.monotonic)


class Tickets:
    def __init__(self, signal: Callable[[RunRef], None]) -> None:
        self.in_order: set[str] = set()
        """The names of the steps that must start in the order in which their tickets were issued."""
        self._signal = signal
        self._tickets: dict[str, _Ticket] = {}
        self._workflows: dict[RunRef, _WorkflowState] = {}

    def __bool__(self) -> bool:
        """Whether anything waits on Temporal."""
        return bool(self._workflows)

    def model_calls_are_stuck(self) -> bool:
        """Whether model calls are waiting for a Temporal worker while none is running."""
        taken = [each.taker.done() for each in self._tickets.values() if each.ref.name == MODEL_CALL]
        return bool(taken) and not any(taken)

    @contextlib.contextmanager
    def issue(self, run: RunRef, name: str, key: str) -> Iterator[asyncio.Future[object]]:
        """Open a ticket. The future resolves to whoever redeems it, whose activity lasts as long as this block."""
        ticket = _Ticket(TicketRef(new_id("ticket"), name, key[:_KEY_CHARS]), asyncio.Future())
        state = self._state_of(run)
        self._tickets[ticket.ref.id] = ticket
        state.tickets.append(ticket)
        self.wake_workflow(run)
        try:
            yield ticket.taker
        finally:
            del self._tickets[ticket.ref.id]
            state.tickets.remove(ticket)
            ticket.closed.set()
            # The end of a step's activity wakes its workflow, unless that has since been replaced.
            taker = ticket.taker.result() if ticket.taker.done() and not ticket.taker.cancelled() else None
            if name != MODEL_CALL and taker is not None and taker == state.execution:
                state.will_fetch, state.last_contact = True, time.monotonic()
            elif name != MODEL_CALL:
                self.wake_workflow(run)

    async def take(self, ticket_id: str, taker: object) -> None:
        """Redeem a ticket, and wait until its work has ended. Only the first caller starts that work."""
        if ticket := self._tickets.get(ticket_id):
            if not ticket.taker.done():
                if ticket.ref.name in self.in_order:
                    self._start_earlier(ticket)
                ticket.taker.set_result(taker)
            await ticket.closed.wait()

    def wake_workflow(self, run: RunRef) -> None:
        """Signal a run's workflow to fetch its agenda, and start the workflow if there is none."""
        state = self._state_of(run)
        if not state.will_fetch:
            state.will_fetch, state.last_contact = True, time.monotonic()
            self._signal(run)

    def start_as_child(self, child: RunRef, parent: RunRef) -> None:
        """Have the parent's workflow start this run's workflow as its child."""
        parent_state = self._state_of(parent)
        if len(parent_state.children) >= MAX_OPEN:
            self.wake_workflow(child)
            return
        child_state = self._state_of(child)
        child_state.parent, child_state.will_fetch = parent_state, True
        parent_state.children[child] = None
        self.wake_workflow(parent)

    def ended(self, run: RunRef) -> None:
        # If a ticket is still open, it is about to close, and that wakes the workflow.
        if not self._state_of(run).tickets:
            self.wake_workflow(run)

    def agenda(self, run: RunRef, execution: str, ending: str | None) -> Agenda:
        state = self._state_of(run)
        state.execution, state.will_fetch, state.last_contact = execution, False, time.monotonic()
        if parent := state.parent:
            state.parent = None
            del parent.children[run]
            self._forget_if_idle(parent)
        self._forget_if_idle(state)
        # Model calls go first, since the steps that fill the workflow's activity limit may be waiting for them.
        untaken = [ticket.ref for ticket in state.tickets if not ticket.taker.done()]
        untaken.sort(key=lambda ticket: ticket.name != MODEL_CALL)
        # A workflow must not end before its tickets close, since a closing ticket expects it to fetch again.
        return Agenda(None if state.tickets else ending, untaken[:MAX_OPEN], list(state.children))

    def silent(self, seconds: float) -> list[tuple[RunRef, bool]]:
        """The workflows with open work that have long been silent, and whether each was due to fetch its agenda."""
        now, found = time.monotonic(), []
        for state in self._workflows.values():
            if now - state.last_contact >= seconds:
                state.last_contact = now
                found.append((state.run, state.will_fetch))
        return found

    def _start_earlier(self, later: _Ticket) -> None:
        """Start the earlier tickets of the same step first.

        Temporal keeps no order among workflows. Delaying the later step instead would let one stalled workflow block
        all.
        """
        for ticket in itertools.takewhile(lambda each: each is not later, self._tickets.values()):
            if ticket.ref.name == later.ref.name and not ticket.taker.done():
                ticket.taker.set_result(None)

    def _state_of(self, run: RunRef) -> _WorkflowState:
        if run not in self._workflows:
            self._workflows[run] = _WorkflowState(run)
        return self._workflows[run]

    def _forget_if_idle(self, state: _WorkflowState) -> None:
        if not (state.tickets or state.children or state.will_fetch):
            del self._workflows[state.run]
