"""Wait for an event. Its data is the step's output."""

from typing import Any, Literal

from kernova_client._wire import failure_of
from kernova_client.errors import TimedOut
from kernova_client.protocol.base import Input, Timeout
from kernova_client.protocol.events import Event
from kernovad.engine import Effect, Step, StepCall
from kernovad.workflows import listeners
from kernovad.workflows.listeners import EventFilter
from kernovad.workflows.visit import Fixed, NodeFailed, Services, StepType, Visit


class Config(Input):
    event: Fixed
    filter: dict[str, Any] = {}
    since: Literal["run", "step"] = "run"
    """By default from the run's start, since a reply may come before the step that asked for it has ended."""
    timeout_ms: Timeout | None = None


LISTEN = Step("workflow.listen", EventFilter, int)
GIVE_UP: Step[int, None] = Step("workflow.give_up", int, type(None))


async def perform(visit: Visit, config: Config) -> Any:
    ctx, scope, key = visit.ctx, visit.scope, f"{visit.key}:listen"
    after = scope.events_after if config.since == "run" else None
    wanted = EventFilter(config.event, visit.fill(config.filter), after, scope.events_taken)
    listener = await ctx.step(key, LISTEN, wanted)
    event = await ctx.wait(listeners.wait_key(listener), Event, config.timeout_ms)
    if event is None:
        await ctx.step(f"{listeners.wait_key(listener)}:give up", GIVE_UP, listener)
        error = TimedOut(f"No `{config.event}` event came within {config.timeout_ms} ms.")
        raise NodeFailed(failure_of(error), [key])
    scope.events_taken |= {event.seq}
    return event.data


async def _give_up(_call: StepCall, listener: int) -> Effect[None]:
    return lambda tx: listeners.remove(tx, listener)


def bind(services: Services) -> None:
    services.engine.bind(LISTEN, lambda call, wanted: services.listeners.listen(call.run, wanted))
    services.engine.bind(GIVE_UP, _give_up)


TYPE = StepType(Config, perform, bind)
