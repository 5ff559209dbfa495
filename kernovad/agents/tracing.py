"""Following a run and the runs beneath it, for `agent.run`. Its typed events are a view of the event log."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.approvals import Approval
from kernovad import clock
from kernovad.approvals import table as approvals
from kernovad.engine import Run, announce, runs
from kernovad.events import Feed, log
from kernovad.kinds.ask import ASK, AskInput
from kernovad.store import Reader, Row, Tx, load

_TRACE = "agent.trace."
_STRIDE = 2048

_TYPED: dict[str, dict[str, str]] = {
    "intent.created": {"type": "lifecycle", "status": "started"},
    "intent.retried": {"type": "lifecycle", "status": "retried"},
    "intent.completed": {"type": "lifecycle", "status": "completed"},
    "intent.failed": {"type": "error"},
    "intent.cancelled": {"type": "kill"},
    "approval.requested": {"type": "interrupt"},
    "approval.decided": {"type": "lifecycle", "status": "resumed"},
    "tool.called": {"type": "tool_call"},
    "tool.completed": {"type": "tool_result"},
    "tool.failed": {"type": "tool_result"},
    "agent.delegated": {"type": "delegation"},
    "agent.reflected": {"type": "reflection"},
    "notification": {"type": "notification"},
}

# A run with those that work for it. What an agent leaves for later is a hop further, and has no parent key.
_TREE = """WITH RECURSIVE tree (id, depth, agent) AS (
    SELECT id, depth, name FROM runs WHERE id = :run
    UNION ALL SELECT runs.id, runs.depth, iif(kind = :ask, name, tree.agent)
    FROM runs JOIN tree ON parent_id = tree.id WHERE parent_key IS NOT NULL OR runs.depth = tree.depth)"""


def trace(tx: Tx, run: Run, ask: AskInput, type: str, data: dict[str, Any]) -> None:
    """Log a detail, if the run is one that `agent.run` follows."""
    if ask.traced_after is not None:
        announce(tx, run, _TRACE + type, data)


async def follow(
    db: Reader, feed: Feed, run_id: str, send: Callable[[AgentEvent], Awaitable[None]]
) -> tuple[Run, list[Approval]]:
    """Send a run's events from its start, until it has ended or approvals are pending beneath it."""
    after = load(runs.require(db, run_id).input, AskInput).traced_after or 0
    tree, has_news = {"run": run_id, "ask": ASK.kind}, True
    while True:
        # The state is read before the events, so that those which led to it are never left unsent.
        run, pending = runs.require(db, run_id), _pending(db, tree) if has_news else []
        head = log.head(db)
        has_news = False
        while after < head:
            through = min(head, after + _STRIDE)
            for row in _events(db, tree | {"after": after, "through": through}):
                has_news = True
                if event := _typed(row):
                    await send(event)
            after = through
            await asyncio.sleep(0)
        if run.ended_at is not None or pending:
            return run, [] if run.ended_at is not None else pending
        if not has_news:
            await feed.beyond(after)


def _pending(db: Reader, tree: dict[str, str]) -> list[Approval]:
    sql = f"""{_TREE} SELECT approvals.id FROM tree CROSS JOIN approvals ON run_id = tree.id
        WHERE +status = 'pending' ORDER BY seq"""
    return [approvals.get(db, id) for (id,) in db.all(sql, tree)]


def _events(db: Reader, bindings: dict[str, Any]) -> list[Row]:
    return db.all(
        f"""{_TREE} SELECT seq, type, time, data, run_id, agent FROM events CROSS JOIN tree ON run_id = tree.id
        WHERE seq > :after AND seq <= :through ORDER BY seq""",
        bindings,
    )


def _typed(row: Row) -> AgentEvent | None:
    seq, type, time, text, run_id, agent = row
    fields = {"type": type.removeprefix(_TRACE)} if type.startswith(_TRACE) else _TYPED.get(type)
    if fields is None:
        return None
    data = load(text, dict[str, Any])
    if type == "approval.decided" and data["status"] == "cancelled":
        return None
    about = {"seq": seq, "agent": agent, "runId": run_id, "timestamp": clock.moment(time), "approval": data}
    event: AgentEvent = msgspec.convert(data | fields | about, AgentEvent)
    return event
