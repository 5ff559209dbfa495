"""Starting an agent's run, for a caller or for any package above this one."""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

from msgspec import structs

from kernova_client.protocol.base import Failure
from kernova_client.protocol.intents import Ask, AskResult, Intent
from kernova_client.protocol.messages import Message
from kernova_client.protocol.runs import Usage
from kernovad import attachments, clock
from kernovad.agents.catalog import ancestor_asks
from kernovad.agents.review.schemas import require_schema
from kernovad.agents.router import route
from kernovad.definitions import pin
from kernovad.engine import Run, RunOptions, start
from kernovad.kinds.ask import ASK, Answer, AskInput, MiddlewareRef, stored_options
from kernovad.store import Tx, load
from kernovad.threads import lock, log, turns


class EntryFlags(TypedDict, total=False):
    """How the request came in. `AskInput` explains each."""

    stream: bool
    submitted: bool
    sent: bool
    asks_at_limits: bool


def start_ask(
    tx: Tx,
    ask: Ask,
    options: RunOptions,
    *,
    messages: Sequence[Message] = (),
    middleware: MiddlewareRef | None = None,
    **flags: Unpack[EntryFlags],
) -> str:
    """Choose the agent for a request, and start its run. The run belongs to the agent's app, whose tools it gets."""
    require_schema(ask.output)
    parent = options.parent
    owner = parent.owner if parent else options.owner
    above = next((each for each, _ in ancestor_asks(tx, parent)), None) if parent else None
    agent = route(
        tx,
        goal=ask.goal,
        name=ask.agent,
        app=options.app,
        only_there=ask.app is not None,
        owner=owner,
        thread_id=ask.thread_id,
    )

    resolved: dict[str, Any] = {
        "agent": agent.name,
        "max_tokens": ask.max_tokens or ask.max_output_tokens,
        "output": agent.output if ask.output is None else ask.output,
        "dry_run": ask.dry_run or bool(above and above.dry_run),
        "trace": ask.trace or bool(above and above.trace),
    }
    input = AskInput(
        goal=ask.goal,
        attachments=attachments.store(tx, owner, ask.attachments),
        messages=[
            structs.replace(each, attachments=attachments.store(tx, owner, each.attachments))
            for each in messages
        ],
        definition=pin(tx, agent),
        middleware=middleware,
        in_fork=bool(above and above.in_fork),
        **stored_options(ask) | resolved,
        **flags,
    )
    return start_input(tx, input, structs.replace(options, name=agent.name, app=agent.app, owner=owner))


def start_input(tx: Tx, ask: AskInput, options: RunOptions) -> str:
    """Start the run of a request whose agent has been chosen, and whose attachments are stored."""
    run_id = start(tx, ASK, ask, structs.replace(options, timeout_ms=ask.timeout_ms))
    attachments.keep(
        tx, options.owner, ask.attachments + attachments.in_messages(ask.messages), run_id=run_id
    )
    # Any other joins the queue when it runs: it may wait long for a slot, or be nested in the lock's holder.
    if ask.sent or (ask.thread_id and not (options.parent or options.background)):
        lock.acquire_at_start(tx, options.owner, options.app, run_id, ask)
    if ask.sent and not ask.is_waking:
        log.append_messages(tx, options.owner, ask.thread_id or "", run_id, turns.opening(ask))
    return run_id


def ask_result(run: Run) -> AskResult:
    """What the caller of an ended run is told."""
    ask, error = load(run.input, AskInput), load(run.error, Failure)
    answer = Answer(error.message) if error else load(run.output or "", Answer)
    return AskResult(
        success=run.status == "completed",
        answer=answer.answer,
        intent=Intent(
            id=run.id,
            goal=ask.goal,
            type=ask.type,
            priority=run.priority,
            owner=run.owner,
            agent=ask.agent,
            thread_id=ask.thread_id,
            metadata=ask.metadata,
            status=run.status,
            created_at=clock.moment(run.created_at),
            evidence=answer.evidence,
        ),
        duration_ms=(run.ended_at or run.created_at) - run.created_at,
        run_id=run.id,
        usage=load(run.usage, Usage) or Usage(),
        output=None if error else answer.output_for(ask),
        finish_reason=None if error else answer.finish_reason,
        error=error,
    )
