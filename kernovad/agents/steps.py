"""The bodies of the agent loop's steps."""

from collections.abc import Callable, Sequence

from msgspec import structs

from kernova_client.protocol.agent_runs import agent_middleware_name
from kernova_client.protocol.agents import Agent
from kernovad.agents import transcript
from kernovad.agents.catalog import ancestor_asks
from kernovad.agents.loop_state import CALL_MODEL, PREPARE, LoopState, RunSnapshot
from kernovad.agents.middleware.steps import amended
from kernovad.agents.model_request import model_request
from kernovad.agents.model_streamer import ModelStreamer
from kernovad.agents.programs import agent_loop
from kernovad.agents.prompt import Prompts
from kernovad.agents.review.schemas import instruction
from kernovad.agents.review.steps import reflection_config
from kernovad.agents.teams import member_tools
from kernovad.config import Settings
from kernovad.definitions import pin, pinned
from kernovad.engine import Effect, Engine, Run, StepCall
from kernovad.feed.events import trace
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK, COMPLETION, Answer, AskInput, MiddlewareRef
from kernovad.models import ModelReply, ModelRequest, Models
from kernovad.store import Reader, Tx
from kernovad.threads import lock, log, steering, threads, turns
from kernovad.threads.history import History
from kernovad.tools import Toolbox

ContextProvider = Callable[[Reader, Run, str | None], str]
"""Gives what a model should know at this moment, for a run and its thread."""


class AgentSteps:
    def __init__(
        self,
        db: Reader,
        models: Models,
        toolbox: Toolbox,
        streamer: ModelStreamer,
        prompts: Prompts,
        history: History,
        context_providers: Sequence[ContextProvider],
        settings: Settings,
    ):
        self._db = db
        self._models = models
        self._toolbox = toolbox
        self._streamer = streamer
        self._prompts = prompts
        self._history = history
        self._context_providers = context_providers
        self._settings = settings

    def bind(self, engine: Engine) -> None:
        self._finalizer = engine.finalizer
        engine.bind_program(ASK, agent_loop)
        engine.bind_program(COMPLETION, agent_loop)
        engine.bind(lock.ACQUIRE, lock.acquire)
        engine.bind(steering.TAKE_STEERING, steering.take_steering)
        engine.bind(steering.PUBLISH, steering.publish)
        engine.bind(PREPARE, self._prepare)
        engine.bind(CALL_MODEL, self._call_model)

    async def _prepare(self, call: StepCall, ask: AskInput) -> Effect[RunSnapshot]:
        run, agent = call.run, pinned(self._db, ask.definition, Agent)
        model = "" if agent.custom else self._models.choose(ask.model, agent.model, app=run.app)
        thread = threads.find(self._db, run.owner, ask.thread_id) if ask.thread_id else None
        is_ask = run.kind == ASK.kind
        memories = await self._prompts.recall(run.memory_owner, ask.goal, thread) if is_ask else []
        await self._toolbox.ready(agent.tools)

        def prepare(tx: Tx) -> RunSnapshot:
            tools = self._toolbox.offer(tx, run, agent.tools)
            if agent.team:
                members = self._toolbox.offer(tx, run, member_tools(tx, agent))
                tools += [member for member in members if member not in tools]
            trace(tx, run, ask, "config", {"model": model, "tools": [tool.name for tool in tools]})
            trace(
                tx,
                run,
                ask,
                "transcript_init",
                {"messages": len(ask.messages) or 1, "goal": preview(ask.goal)},
            )

            snapshot = RunSnapshot(
                model=model,
                toolset=pin(tx, tools),
                max_model_calls=self._settings.limits.model_calls,
                memories=memories,
                reflection=reflection_config(agent.reflection, self._settings.reflection),
                middleware=_agent_middleware(tx, run, agent) if is_ask else [],
                custom=agent.custom,
            )
            if ask.thread_id and self._history.is_kept:
                snapshot.thread = threads.ensure(tx, run.owner, ask.thread_id)
                snapshot.history_through = threads.last_message(tx, snapshot.thread)
                snapshot.unfinished_turns = self._history.started_turns(tx, run.owner, ask.thread_id)
                if model:
                    threads.set_model(tx, snapshot.thread, model)
                if not ask.sent:
                    log.append_messages(tx, run.owner, ask.thread_id, run.id, turns.opening(ask))
            return snapshot

        return prepare

    def request_for(self, call: StepCall, state: LoopState) -> ModelRequest:
        """The next model request, with any changes that middleware has made."""
        request = self._own_request(call, state)
        return request if state.request is None else amended(request, state.request)

    def _own_request(self, call: StepCall, state: LoopState) -> ModelRequest:
        ask, snapshot = state.ask, state.snapshot
        agent = pinned(self._db, ask.definition, Agent)
        if ask.instructions or ask.output is not None:
            parts = [
                agent.instructions,
                ask.instructions,
                None if ask.output is None else instruction(ask.output),
            ]
            agent = structs.replace(agent, instructions="\n\n".join(filter(None, parts)))

        tools = self._toolbox.offered(self._db, call.run, snapshot.toolset, ask.thread_id)
        request = model_request(ask, agent, snapshot.model, transcript.so_far(call, state), tools)
        live_context = [provide(self._db, call.run, ask.thread_id) for provide in self._context_providers]
        request = self._prompts.complete(
            request, call.run.owner, snapshot, "\n\n".join(filter(None, live_context))
        )

        # A model that is held to a schema can call no tool, so it is held only once it has done with them.
        has_answered = bool(state.exchanges and state.exchanges[-1].retry_prompt)
        if ask.output and ask.output.get("type") == "object" and (has_answered or not tools):
            messages = transcript.without_tools(request.messages)
            return structs.replace(request, messages=messages, tools=[], response_schema=ask.output)
        return request

    async def _call_model(self, call: StepCall, state: LoopState) -> Effect[ModelReply]:
        request = self.request_for(call, state)
        if state.request is not None:
            request = structs.replace(request, model=self._models.choose(request.model, app=call.run.app))
        self._prompts.require_fit(request)
        record_reply = await self._streamer.complete(call, state, request)

        def record(tx: Tx) -> ModelReply:
            reply = record_reply(tx)
            # With nothing left for the loop to do, the run ends in the same commit, and saves an fsync.
            if state.is_final and not reply.message.tool_calls:
                call.on_record(
                    lambda tx: self._finalizer.complete(tx, call.run, Answer(reply.message.content))
                )
            return reply

        return record


def _agent_middleware(db: Reader, run: Run, agent: Agent) -> list[MiddlewareRef]:
    """An agent's middleware also wraps the agents that work for it."""
    agents = [each for _, each in ancestor_asks(db, run)] if run.parent_id else [agent]
    with_middleware = dict.fromkeys((each.app, each.name) for each in reversed(agents) if each.middleware)
    return [MiddlewareRef(app, agent_middleware_name(name)) for app, name in with_middleware]
