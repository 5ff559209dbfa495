"""The bodies of the agent loop's steps, and what happens to a thread when a run on it ends."""

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.messages import Message
from kernovad.agents import transcript
from kernovad.agents.programs import BRIEF, QUEUE, THINK, Briefing, Turn, agent_loop
from kernovad.agents.prompt import Prompts
from kernovad.agents.request import model_request
from kernovad.config import Settings
from kernovad.definitions import pin, pinned
from kernovad.engine import Effect, Engine, Run, StepCall, signal, steps
from kernovad.events import LiveText
from kernovad.kinds.ask import ASK, AskInput
from kernovad.memory import threads, turns
from kernovad.memory.window import Windows
from kernovad.models import ModelReply, Models
from kernovad.store import Store, Tx, load
from kernovad.tools import Toolbox
from kernovad.tools.programs import ToolResult


class AgentSteps:
    def __init__(
        self,
        store: Store,
        models: Models,
        toolbox: Toolbox,
        live: LiveText,
        prompts: Prompts,
        windows: Windows,
        settings: Settings,
    ):
        self._db = store.reader
        self._models = models
        self._toolbox = toolbox
        self._live = live
        self._prompts = prompts
        self._windows = windows
        self._settings = settings

    def bind(self, engine: Engine) -> None:
        engine.bind_program(ASK, agent_loop)
        engine.bind(QUEUE, _queue)
        engine.bind(BRIEF, self._brief)
        engine.bind(THINK, self._think)
        engine.endings.on_end.append(self._leave_thread)
        engine.endings.on_retry.append(_queue_again)

    async def _brief(self, call: StepCall, ask: AskInput) -> Effect[Briefing]:
        agent = pinned(self._db, ask.definition, Agent)
        model = self._models.choose(ask.model, agent.model, app=call.run.app)
        thread = threads.find(self._db, call.run.owner, ask.thread_id) if ask.thread_id else None
        memories = await self._prompts.recall(call.run.owner, ask.goal, thread)
        await self._toolbox.ready(agent.tools)

        def brief(tx: Tx) -> Briefing:
            briefing = Briefing(
                model=model,
                toolset=pin(tx, self._toolbox.offer(tx, call.run, agent.tools)),
                max_model_calls=self._settings.limits.model_calls,
                memories=memories,
            )
            if ask.thread_id and self._settings.thread_history:
                briefing.thread = threads.ensure(tx, call.run.owner, ask.thread_id)
                briefing.history_through = threads.last_message(tx, briefing.thread)
                threads.set_model(tx, briefing.thread, model)
            return briefing

        return brief

    async def _think(self, call: StepCall, turn: Turn) -> Effect[ModelReply]:
        ask, briefing = turn.ask, turn.briefing
        agent = pinned(self._db, ask.definition, Agent)
        messages = [Message("user", ask.goal)]
        for exchange in turn.exchanges:
            results = (call.result(key, ToolResult) for key in exchange.results)
            messages += transcript.exchange(call.result(exchange.reply, ModelReply), results)
        tools = self._toolbox.offered(self._db, call.run, briefing.toolset)
        request = model_request(ask, agent, briefing.model, messages, tools)
        request = self._prompts.complete(request, agent, briefing)
        if not ask.stream:
            return await self._models.complete(call, request)
        with self._live.writing(call.run.id, call.key) as write:
            return await self._models.complete(call, request, write)

    def _leave_thread(self, tx: Tx, run: Run) -> None:
        ask = _ask_on_thread(run)
        if ask is None:
            return
        thread = threads.find(tx, run.owner, ask.thread_id or "")
        block = transcript.recorded(steps.of_run(tx, run.id))
        # An ask that no model took up leaves no trace, or one overlong goal would spoil the thread for good.
        if thread is not None and block and self._settings.thread_history:
            threads.append(tx, thread, [Message("user", ask.goal), *block], run.id)
            self._windows.slide(tx, thread, run.app)
        turns.leave(tx, run.id)


async def _queue(call: StepCall, ask: AskInput) -> Effect[bool]:
    def queue(tx: Tx) -> bool:
        thread = threads.ensure(tx, call.run.owner, ask.thread_id or "")
        threads.set_agent(tx, thread, call.run.app, ask.agent)
        return turns.join(tx, thread, call.run)

    return queue


def _queue_again(tx: Tx, run: Run) -> None:
    """A run that ended while it waited for its turn lost its place, so a retry must give it one."""
    ask = _ask_on_thread(run)
    records = steps.of_run(tx, run.id) if ask else {}
    if ask and "queue" in records and "brief" not in records:
        thread = threads.ensure(tx, run.owner, ask.thread_id or "")
        if turns.join(tx, thread, run):
            signal(tx, run.id, turns.KEY, True)


def _ask_on_thread(run: Run) -> AskInput | None:
    ask = load(run.input, AskInput) if run.kind == ASK.kind else None
    return ask if ask and ask.thread_id else None
