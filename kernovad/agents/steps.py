"""The step that prepares an agent's run, and the binding of the loop to the engine."""

from kernova_client.protocol.agents import Agent
from kernovad.agents.fallback_model import MODEL_TOPIC, FallbackModel
from kernovad.agents.loop_state import PREPARE, RunSnapshot
from kernovad.agents.middleware.inheritance import inherited_middleware
from kernovad.agents.programs import agent_loop
from kernovad.agents.prompt.context import TurnContexts
from kernovad.agents.review.steps import reflection_config
from kernovad.agents.teams import member_tools
from kernovad.config import Settings
from kernovad.definitions import pin, pinned
from kernovad.engine import Effect, Engine, StepCall
from kernovad.feed.events import trace
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK, COMPLETION, AskInput
from kernovad.models import Models
from kernovad.store import Reader, Tx
from kernovad.threads import lock, log, steering, threads, turns
from kernovad.threads.history import History
from kernovad.threads.window import Windows
from kernovad.tools import Toolbox, exposure


class AgentSteps:
    def __init__(
        self,
        db: Reader,
        models: Models,
        toolbox: Toolbox,
        contexts: TurnContexts,
        windows: Windows,
        history: History,
        fallback: FallbackModel,
        settings: Settings,
    ):
        self._fallback = fallback
        self._db = db
        self._models = models
        self._toolbox = toolbox
        self._contexts = contexts
        self._windows = windows
        self._history = history
        self._settings = settings

    def bind(self, engine: Engine) -> None:
        engine.bind_program(ASK, agent_loop)
        engine.bind_program(COMPLETION, agent_loop)
        engine.bind(lock.ACQUIRE, lock.acquire)
        engine.bind(steering.TAKE_STEERING, steering.take_steering)
        engine.bind(steering.PUBLISH, steering.publish)
        engine.bind(PREPARE, self._prepare)

    async def _prepare(self, call: StepCall, ask: AskInput) -> Effect[RunSnapshot]:
        run, agent = call.run, pinned(self._db, ask.definition, Agent)
        model = "" if agent.custom else await self._choose_model(call, ask, agent)
        thread, thread_state = threads.find_with_state(self._db, run.owner, ask.thread_id)
        is_ask = run.kind == ASK.kind
        await self._windows.wait_for_summary(thread_state)
        has_context = is_ask and not agent.custom
        context = await self._contexts.gather(run, ask.goal, ask.thread_id, model) if has_context else None
        await self._toolbox.ready(agent.tools)

        def prepare(tx: Tx) -> RunSnapshot:
            tools = self._toolbox.offer(tx, run, agent.tools)
            if agent.team:
                members = self._toolbox.offer(tx, run, member_tools(tx, agent))
                tools += [member for member in members if member not in tools]
            if self._fallback.serves(model, ask, agent):
                tools = self._fallback.permitted(tools)
            if ask.trace:
                trace(tx, run, ask, "config", {"model": model, "tools": [tool.name for tool in tools]})
                opening = {"messages": len(ask.messages) or 1, "goal": preview(ask.goal)}
                trace(tx, run, ask, "transcript_init", opening)

            snapshot = RunSnapshot(
                model=model,
                toolset=pin(tx, tools),
                max_model_calls=self._settings.limits.model_calls,
                context=context,
                reflection=reflection_config(agent.reflection, self._settings.reflection),
                middleware=inherited_middleware(tx, run, ask, agent),
                custom=agent.custom,
            )
            if ask.thread_id and self._history.is_kept:
                snapshot.thread = thread or threads.ensure(tx, run.owner, ask.thread_id)
                self._history.store_unfinished(tx, run, ask.thread_id, snapshot.thread)
                snapshot.history_through = threads.last_message(tx, snapshot.thread)
                if model:
                    threads.set_model(tx, snapshot.thread, model)
                if not ask.sent:
                    log.append_messages(tx, run.owner, ask.thread_id, run.id, turns.opening(ask))
            if thread_state.exposed or run.exposed:
                exposure.expose(tx, run)
            if context and context.memories:
                exposure.show_memories(tx, run, context.memories)
            return snapshot

        return prepare

    async def _choose_model(self, call: StepCall, ask: AskInput, agent: Agent) -> str:
        run = call.run
        while self._fallback.serves(
            model := self._models.choose(ask.model, agent.model, app=run.app), ask, agent
        ):
            await self._toolbox.ready(agent.tools)
            if not self._fallback.must_wait(run, self._toolbox.offer(self._db, run, agent.tools)):
                break
            await call.until(MODEL_TOPIC)
        return model
