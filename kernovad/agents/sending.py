"""Asynchronous input. A message that is sent to a thread is an ask that nobody waits for.

It queues for the thread's turn like any other, so it cannot be lost. But the sent ask that has the turn takes up
those behind it before each model call, and they then end as it does.
"""

from msgspec import structs

from kernova_client.protocol.base import Failure
from kernova_client.protocol.threads import CallResult, ThreadMessageType
from kernovad.agents import thread_log
from kernovad.agents.turn import HEAR, TELL, Exchange, Heard
from kernovad.engine import Effect, Engine, Run, StepCall, runs, signal, steps
from kernovad.kinds.ask import ASK, Answer, AskInput
from kernovad.memory import threads, turns
from kernovad.models import ModelReply
from kernovad.store import Tx, load
from kernovad.tools.programs import ToolResult

_MOST_AT_ONCE = 100


def queue_sent(tx: Tx, run_id: str) -> None:
    """Give a sent ask its place in the transaction that starts it, so that messages keep their order."""
    run = runs.require(tx, run_id)
    ask = load(run.input, AskInput)
    thread = threads.ensure(tx, run.owner, ask.thread_id or "")
    threads.set_agent(tx, thread, run.app, ask.agent)
    if turns.enter(tx, thread, run.id):
        signal(tx, run.id, turns.KEY, True)


class SendingSteps:
    def __init__(self, engine: Engine) -> None:
        self._endings = engine.endings

    def bind(self, engine: Engine) -> None:
        engine.bind(HEAR, _hear)
        engine.bind(TELL, _tell)
        engine.endings.on_end.append(self._ended)

    def _ended(self, tx: Tx, run: Run) -> None:
        if run.kind != ASK.kind or not load(run.input, AskInput).sent:
            return
        records = steps.of_run(tx, run.id)
        answer, failure = load(run.output, Answer), load(run.error, Failure)
        if failure:
            _log(tx, run, "error", error=failure)
        elif answer and "brief" in records:
            _log(tx, run, "reply", text=answer.answer, output=answer.output)

        hearings = [record.result for record in records.values() if record.name == HEAR.name]
        for heard in (each for hearing in hearings for each in load(hearing, list[Heard]) or ()):
            taken = runs.get(tx, heard.run_id)
            # One that has been retried since has a turn of its own.
            if taken is None or turns.is_queued(tx, taken.id) or steps.get(tx, taken.id, turns.KEY):
                continue
            if failure is None:
                signal(tx, taken.id, turns.KEY, answer)
            elif run.status == "cancelled":
                self._endings.cancel(tx, taken)
            else:
                self._endings.fail(tx, taken, failure)


async def _hear(call: StepCall, ask: AskInput) -> Effect[list[Heard]]:
    def hear(tx: Tx) -> list[Heard]:
        heard = []
        for run_id in turns.behind(tx, call.run.id, _MOST_AT_ONCE):
            other = runs.require(tx, run_id)
            wish = load(other.input, AskInput)
            if _terms(other, wish) != _terms(call.run, ask):
                break
            turns.leave(tx, run_id)
            heard.append(Heard(run_id, wish.goal))
        return heard

    return hear


def _terms(run: Run, ask: AskInput) -> object:
    """One run answers for another only if it has the same agent, options and rights."""
    return run.app, run.parent_id, structs.replace(ask, goal="", type="query")


async def _tell(call: StepCall, exchange: Exchange) -> Effect[bool]:
    """Log a reply's calls; or, once it has them, their results."""
    message = call.result(exchange.reply, ModelReply).message
    outcomes = [call.result(key, ToolResult) for key in exchange.results]
    results = [
        CallResult(call_id=each.id, name=each.name, output=outcome.output, error=outcome.error)
        for each, outcome in zip(message.tool_calls, outcomes, strict=False)
    ]

    def tell(tx: Tx) -> bool:
        if results:
            _log(tx, call.run, "tool_results", results=results)
            return True
        if message.content.strip():
            _log(tx, call.run, "reply", text=message.content)
        calls = [structs.replace(each, extra={}) for each in message.tool_calls]
        _log(tx, call.run, "tool_calls", calls=calls)
        return True

    return tell


def _log(tx: Tx, run: Run, type: ThreadMessageType, **fields: object) -> None:
    thread_log.append(tx, run.owner, load(run.input, AskInput).thread_id or "", run.id, type, **fields)
