"""The open tickets, and knowing when a workflow must be signalled to come and look at them.

None of this is stored. After a restart the programs issue new tickets, and the old ones are worth nothing.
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
    """What is open between the home daemon and one workflow."""

    run: RunRef
    tickets: list[_Ticket] = field(default_factory=list)
    children: dict[RunRef, None] = field(default_factory=dict)
    parent: "_WorkflowState | None" = None
    execution: str | None = None
    """The workflow execution that last asked for its agenda."""
    is_coming: bool = False
    """It will ask again without a further signal."""
    heard_at: float = field(default_factory=time.monotonic)


class Tickets:
    def __init__(self, signal: Callable[[RunRef], None]) -> None:
        self.in_order: set[str] = set()
        """The steps that no later ticket may overtake."""
        self._signal = signal
        self._tickets: dict[str, _Ticket] = {}
        self._dealings: dict[RunRef, _WorkflowState] = {}

    def __bool__(self) -> bool:
        """Whether anything waits on Temporal."""
        return bool(self._dealings)

    def model_calls_are_stuck(self) -> bool:
        """Some wait to be taken, and none is being made."""
        taken = [each.taker.done() for each in self._tickets.values() if each.ref.name == MODEL_CALL]
        return bool(taken) and not any(taken)

    @contextlib.contextmanager
    def issue(self, run: RunRef, name: str, key: str) -> Iterator[asyncio.Future[object]]:
        """Open a ticket. The future gives whoever takes it, whose activity lasts as long as this block."""
        ticket = _Ticket(TicketRef(new_id("ticket"), name, key[:_KEY_CHARS]), asyncio.Future())
        dealings = self._with(run)
        self._tickets[ticket.ref.id] = ticket
        dealings.tickets.append(ticket)
        self.summon(run)
        try:
            yield ticket.taker
        finally:
            del self._tickets[ticket.ref.id]
            dealings.tickets.remove(ticket)
            ticket.closed.set()
            # The end of a step's activity wakes its workflow, unless that has since been replaced.
            taker = ticket.taker.result() if ticket.taker.done() and not ticket.taker.cancelled() else None
            if name != MODEL_CALL and taker is not None and taker == dealings.execution:
                dealings.is_coming, dealings.heard_at = True, time.monotonic()
            elif name != MODEL_CALL:
                self.summon(run)

    async def take(self, ticket_id: str, taker: object) -> None:
        """Hand a ticket back, and wait until its work is over. Only the first to do so starts that work."""
        if ticket := self._tickets.get(ticket_id):
            if not ticket.taker.done():
                if ticket.ref.name in self.in_order:
                    self._let_ahead(ticket)
                ticket.taker.set_result(taker)
            await ticket.closed.wait()

    def summon(self, run: RunRef) -> None:
        """Have a run's workflow ask for its agenda, and start it if there is none."""
        dealings = self._with(run)
        if not dealings.is_coming:
            dealings.is_coming, dealings.heard_at = True, time.monotonic()
            self._signal(run)

    def summon_child(self, child: RunRef, parent: RunRef) -> None:
        """Have a run's workflow started by its parent's."""
        of_parent = self._with(parent)
        if len(of_parent.children) >= MAX_OPEN:
            self.summon(child)
            return
        of_child = self._with(child)
        of_child.parent, of_child.is_coming = of_parent, True
        of_parent.children[child] = None
        self.summon(parent)

    def ended(self, run: RunRef) -> None:
        # A ticket that is still open is about to close, and that brings the workflow.
        if not self._with(run).tickets:
            self.summon(run)

    def agenda(self, run: RunRef, execution: str, ending: str | None) -> Agenda:
        dealings = self._with(run)
        dealings.execution, dealings.is_coming, dealings.heard_at = execution, False, time.monotonic()
        if parent := dealings.parent:
            dealings.parent = None
            del parent.children[run]
            self._forget_if_idle(parent)
        self._forget_if_idle(dealings)
        # Model calls go first, since the steps that fill the workflow's room may be waiting for them.
        untaken = [ticket.ref for ticket in dealings.tickets if not ticket.taker.done()]
        untaken.sort(key=lambda ticket: ticket.name != MODEL_CALL)
        # A workflow must outlast its tickets, or one that closed late would count on it to come.
        return Agenda(None if dealings.tickets else ending, untaken[:MAX_OPEN], list(dealings.children))

    def silent(self, seconds: float) -> list[tuple[RunRef, bool]]:
        """The workflows with something open that have long been quiet, and whether each was expected."""
        now, found = time.monotonic(), []
        for dealings in self._dealings.values():
            if now - dealings.heard_at >= seconds:
                dealings.heard_at = now
                found.append((dealings.run, dealings.is_coming))
        return found

    def _let_ahead(self, later: _Ticket) -> None:
        """Temporal keeps no order among workflows. Holding the later step back would let one stall them all."""
        for ticket in itertools.takewhile(lambda each: each is not later, self._tickets.values()):
            if ticket.ref.name == later.ref.name and not ticket.taker.done():
                ticket.taker.set_result(None)

    def _with(self, run: RunRef) -> _WorkflowState:
        if run not in self._dealings:
            self._dealings[run] = _WorkflowState(run)
        return self._dealings[run]

    def _forget_if_idle(self, dealings: _WorkflowState) -> None:
        if not (dealings.tickets or dealings.children or dealings.is_coming):
            del self._dealings[dealings.run]
