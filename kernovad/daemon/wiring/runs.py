from kernovad.api.apps import AppApi
from kernovad.api.events import EventApi
from kernovad.api.handlers import HandlerApi
from kernovad.api.runs import RunApi
from kernovad.automation import Registry
from kernovad.daemon.core import Core
from kernovad.engine import runs


def wire(core: Core) -> None:
    def unfinished() -> str | None:
        count = runs.users_unfinished(core.store.reader)
        return f"{count} unfinished run{'s' * (count > 1)}" if count else None

    # Added first of all, so that any feature can enter its targets, schedules and watcher actions.
    core.parts.add(Registry())
    core.dormant.append(unfinished)
    core.apis += [
        RunApi(core.store, core.engine),
        EventApi(core.store, core.feed),
        HandlerApi(core.peers, core.invoker),
        AppApi(core.store, core.peers),
    ]
