from kernovad.api.apps import AppApi
from kernovad.api.events import EventApi
from kernovad.api.handlers import HandlerApi
from kernovad.api.runs import RunApi
from kernovad.daemon.core import Core
from kernovad.engine import runs


def wire(core: Core) -> None:
    def unfinished() -> str | None:
        count = sum(runs.unfinished_counts(core.store.reader).values())
        return f"{count} unfinished run{'s' * (count > 1)}" if count else None

    core.dormant.append(unfinished)
    core.apis += [
        RunApi(core.store, core.engine),
        EventApi(core.store, core.feed),
        HandlerApi(core.peers, core.invoker),
        AppApi(core.store, core.peers),
    ]
