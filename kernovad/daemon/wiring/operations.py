import asyncio
import importlib
from typing import TYPE_CHECKING

from kernovad.api.backups import BackupApi
from kernovad.api.checks import CheckApi
from kernovad.api.config import ConfigApi
from kernovad.api.transfer import TransferApi
from kernovad.automation import Registry
from kernovad.backups import aftermath, holds
from kernovad.config import CONFIG_NAME
from kernovad.daemon.checks import Checks
from kernovad.daemon.core import Core
from kernovad.gateway import Gateway, Route
from kernovad.telemetry import tracing

if TYPE_CHECKING:
    from aiohttp import web

    from kernovad.telemetry.metrics import Metrics


def wire(core: Core) -> None:
    store, engine = core.store, core.engine
    engine.endings.on_end.append(holds.run_ended)
    core.openers.insert(0, lambda: aftermath.settle(store, core.parts[Registry], core.data_dir))
    core.problems.append(lambda: holds.problem(store.reader))
    core.apis += [
        BackupApi(store, engine, core.data_dir),
        TransferApi(store),
        ConfigApi(core.data_dir / CONFIG_NAME, core.settings, core.environ),
        CheckApi(Checks(store, engine, core.models, core.settings, core.environ).run),
    ]
    _wire_spans(core)
    _wire_metrics(core)


def _wire_spans(core: Core) -> None:
    url = tracing.collector_url(core.settings.telemetry, core.environ)
    if url is None:
        core.openers.append(lambda: tracing.forget_cursor(core.store))
        return
    sender = tracing.Tracing(core.store, core.feed, url, core.settings.telemetry)
    core.openers.append(sender.open)
    core.closers.append(sender.close)
    core.problems.append(sender.problem)


def _wire_metrics(core: Core) -> None:
    started_after = core.feed.head
    made: Metrics | None = None

    async def scrape(_request: "web.Request") -> "web.Response":
        nonlocal made
        await asyncio.to_thread(importlib.import_module, "kernovad.telemetry.metrics")
        from aiohttp import web

        from kernovad.telemetry.metrics import CONTENT_TYPE, Metrics

        metrics = made = made or Metrics(started_after)
        healthy, clients = not any(problem() for problem in core.problems), len(core.peers.connected)
        page = await core.store.read(lambda db: metrics.scrape(db, healthy=healthy, clients=clients))
        return web.Response(body=page, headers={"Content-Type": CONTENT_TYPE})

    core.parts[Gateway].routes["/metrics"] = Route(scrape, ("GET",), ("admin",))
