"""Starting an agent's run, for a caller or for any package above this one."""

from msgspec import structs

from kernova_client.protocol.base import Failure
from kernova_client.protocol.intents import Ask, AskResult, Intent
from kernova_client.protocol.messages import Message
from kernova_client.protocol.runs import Usage
from kernovad import clock
from kernovad.agents.catalog import asks_above
from kernovad.agents.review.schemas import require_schema
from kernovad.agents.routing import route
from kernovad.definitions import pin
from kernovad.engine import Run, RunOptions, start
from kernovad.events import log
from kernovad.kinds.ask import ASK, Answer, AskInput, MiddlewareRef
from kernovad.store import Tx, load


def start_ask(
    tx: Tx,
    ask: Ask,
    options: RunOptions,
    *,
    stream: bool = False,
    messages: list[Message] | None = None,
    middleware: MiddlewareRef | None = None,
    sent: bool = False,
) -> str:
    """Route an ask and start it. The run belongs to its agent's app, whose tools it gets.

    A run that is given `messages` is one that `agent.run` follows, so it logs its details.
    """
    require_schema(ask.output)
    above = next((each for each, _ in asks_above(tx, options.parent)), None) if options.parent else None
    agent = route(
        tx,
        goal=ask.goal,
        name=ask.agent,
        app=options.app,
        only_there=ask.app is not None,
        owner=options.parent.owner if options.parent else options.owner,
        thread_id=ask.thread_id,
    )
    input = AskInput(
        goal=ask.goal,
        agent=agent.name,
        definition=pin(tx, agent),
        type=ask.type,
        thread_id=ask.thread_id,
        model=ask.model,
        temperature=ask.temperature,
        max_tokens=ask.max_tokens,
        metadata=ask.metadata,
        stream=stream,
        dry_run=ask.dry_run or bool(above and above.dry_run),
        thinking_level=ask.thinking_level,
        output=agent.output if ask.output is None else ask.output,
        messages=messages or [],
        traced_after=log.head(tx) if messages else above.traced_after if above else None,
        middleware=middleware,
        sent=sent,
    )
    return start(
        tx, ASK, input, structs.replace(options, name=agent.name, app=agent.app, timeout_ms=ask.timeout_ms)
    )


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
        output=answer.output,
        error=error,
    )
