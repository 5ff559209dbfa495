"""Steering. A message that is sent to a thread is an ask that nobody waits for.

It queues for the thread's lock like any other, so it cannot be lost. But a sent ask that has the lock takes up
those behind it before each model call, and they then end as it does.
"""

from msgspec import structs

from kernova_client.protocol.base import Failure
from kernovad import attachments
from kernovad.engine import Effect, Run, Step, StepCall, runs, signal, steps
from kernovad.engine.finalizer import Finalizer
from kernovad.kinds.ask import ASK, Answer, AskInput
from kernovad.store import Tx, load
from kernovad.threads import lock, log, turns
from kernovad.threads.turns import SteeringMessage

TAKE_STEERING = Step("thread.hear", AskInput, list[SteeringMessage])
PUBLISH = Step("thread.tell", AskInput, bool)
"""Logs tool results at once, since the thread's log is all that the sender of a message reads."""

_MAX_AT_ONCE = 100


async def take_steering(call: StepCall, ask: AskInput) -> Effect[list[SteeringMessage]]:
    def take(tx: Tx) -> list[SteeringMessage]:
        taken = []
        for run_id in lock.queued_behind(tx, call.run.id, _MAX_AT_ONCE):
            other = runs.require(tx, run_id)
            sent = load(other.input, AskInput)
            if _options_of(other, sent) != _options_of(call.run, ask) or other.exposed > call.run.exposed:
                break
            lock.release(tx, run_id)
            attachments.keep(tx, other.owner, sent.attachments, run_id=call.run.id)
            taken.append(SteeringMessage(run_id, sent.goal, sent.attachments))
        return taken

    return take


async def publish(call: StepCall, ask: AskInput) -> Effect[bool]:
    def write(tx: Tx) -> bool:
        log.catch_up(tx, call.run, ask, turns.rounds(steps.of_run(tx, call.run.id)))
        return True

    return write


def end_steered_runs(finalizer: Finalizer, tx: Tx, run: Run) -> None:
    """The runs whose messages this one took up get its answer, or its error."""
    if run.kind != ASK.kind or not load(run.input, AskInput).sent:
        return
    answer, failure = load(run.output, Answer), load(run.error, Failure)
    for message in (each for round in turns.rounds(steps.of_run(tx, run.id)) for each in round.steering):
        steered = runs.get(tx, message.run_id)
        # One that has been retried since has a turn of its own.
        if steered is None or lock.is_queued(tx, steered.id) or steps.get(tx, steered.id, lock.SIGNAL):
            continue
        if failure is None:
            signal(tx, steered.id, lock.SIGNAL, answer)
        elif run.status == "cancelled":
            finalizer.cancel(tx, steered)
        else:
            finalizer.fail(tx, steered, failure)


def _options_of(run: Run, ask: AskInput) -> object:
    """One run answers for another only if it has the same agent, options and rights."""
    metadata = {name: value for name, value in ask.metadata.items() if name != "messageId"}
    options = structs.replace(ask, goal="", attachments=[], type="query", trace=False, metadata=metadata)
    return run.app, run.parent_id, run.guest, options
