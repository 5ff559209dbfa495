"""The agent loop, and the threads that it runs on."""

from functools import partial

from kernovad.agents import AgentSteps
from kernovad.agents.custom import CustomSteps
from kernovad.agents.fallback_model import MODEL_TOPIC, FallbackModel
from kernovad.agents.invoked_tools import InvokedTools
from kernovad.agents.middleware.inheritance import middleware_above
from kernovad.agents.middleware.steps import MiddlewareSteps
from kernovad.agents.model_calls import ModelCalls
from kernovad.agents.model_streamer import ModelStreamer
from kernovad.agents.prompt.builder import PromptBuilder
from kernovad.agents.prompt.context import TurnContexts
from kernovad.agents.review.steps import ReviewSteps
from kernovad.api.agents import AgentApi
from kernovad.api.feeds import FeedApi
from kernovad.api.owners import OwnerApi
from kernovad.api.requests import RequestApi
from kernovad.api.threads import ThreadApi
from kernovad.automation.history import is_fired
from kernovad.daemon.wiring.core import Core, Features
from kernovad.daemon.wiring.memory import MemoryStores
from kernovad.daemon.wiring.tools import AgentTools
from kernovad.definitions import CHANGED
from kernovad.threads.history import History
from kernovad.threads.window import Windows


def wire(core: Core, features: Features, stores: MemoryStores, tools: AgentTools) -> History:
    store, engine, models, settings = core.store, core.engine, core.models, core.settings
    db = store.reader

    windows = Windows(
        store, engine, models, settings.memory, partial(core.side_calls.complete, "summary"), middleware_above
    )
    history = History(windows, is_kept=settings.thread_history)
    prompts = PromptBuilder(
        db,
        models,
        stores.memory,
        windows,
        tools.toolbox,
        tools.discovery,
        stores.constitution,
        tools.prompt_sections,
    )
    contexts = TurnContexts(db, models, stores.memory, core.timezones, tools.context_providers)
    streamer = ModelStreamer(models, core.run_feeds)
    model_calls = ModelCalls(models, prompts, streamer)
    fallback = FallbackModel(db, settings, is_fired)
    features.problem_sources.append(fallback.problems)
    features.openers.append(lambda: engine.wake(MODEL_TOPIC))
    store.listen(CHANGED, lambda named: named.kind in ("agent", "provider") and engine.wake(MODEL_TOPIC))
    for steps in (
        windows,
        AgentSteps(db, models, tools.toolbox, contexts, windows, history, fallback, settings),
        model_calls,
        InvokedTools(tools.toolbox),
        ReviewSteps(db, models, partial(core.side_calls.complete, "grade")),
        MiddlewareSteps(core.invoker, streamer, model_calls.request_for, settings.limits.tool_timeout_ms),
        CustomSteps(db, core.invoker, history, settings.approvals.timeout_ms),
    ):
        steps.bind(engine)

    feeds = FeedApi(store, engine, core.run_feeds)
    features.apis += [
        feeds,
        RequestApi(store, engine, core.peers, feeds, models.rates),
        AgentApi(store, models, stores.memory),
        OwnerApi(store, core.timezones),
        ThreadApi(store, history, windows),
    ]
    return history
