"""The bodies of the agent loop's steps, and what happens to a thread when a run on it ends."""

from collections.abc import Callable

from msgspec import structs

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.messages import Message
from kernovad.agents import transcript
from kernovad.agents.middleware.steps import amended
from kernovad.agents.programs import agent_loop
from kernovad.agents.prompt import Prompts
from kernovad.agents.request import model_request
from kernovad.agents.review.schemas import instruction
from kernovad.agents.review.steps import standard_for
from kernovad.agents.sending import queue_sent
from kernovad.agents.speaking import Speaker
from kernovad.agents.teams import member_tools
from kernovad.agents.tracing import trace
from kernovad.agents.turn import BRIEF, QUEUE, THINK, Briefing, Turn
from kernovad.config import Settings
from kernovad.definitions import pin, pinned
from kernovad.engine import Effect, Engine, Run, StepCall, signal, steps
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK, COMPLETION, Answer, AskInput
from kernovad.memory import threads, turns
from kernovad.memory.window import Windows
from kernovad.models import ModelReply, ModelRequest, Models
from kernovad.models.chat_format import reasoning_in
from kernovad.store import Reader, Store, Tx, load
from kernovad.tools import Toolbox


class AgentSteps:
    def __init__(
        self,
        store: Store,
        models: Models,
        toolbox: Toolbox,
        speaker: Speaker,
        prompts: Prompts,
        windows: Windows,
        settings: Settings,
    ):
        self.situations: list[Callable[[Reader, Run, str | None], str]] = []
        """Each gives what a model should know at this moment, for a run and its thread."""
        self._db = store.reader
        self._models = models
        self._toolbox = toolbox
        self._speaker = speaker
        self._prompts = prompts
        self._windows = windows
        self._settings = settings

    def bind(self, engine: Engine) -> None:
        engine.bind_program(ASK, agent_loop)
        engine.bind_program(COMPLETION, agent_loop)
        engine.bind(QUEUE, _queue)
        engine.bind(BRIEF, self._brief)
        engine.bind(THINK, self._think)
        engine.endings.on_end.append(self._leave_thread)
        engine.endings.on_retry.append(_queue_again)

    async def _brief(self, call: StepCall, ask: AskInput) -> Effect[Briefing]:
        agent = pinned(self._db, ask.definition, Agent)
        model = "" if agent.custom else self._models.choose(ask.model, agent.model, app=call.run.app)
        thread = threads.find(self._db, call.run.owner, ask.thread_id) if ask.thread_id else None
        is_ask = call.run.kind == ASK.kind
        memories = await self._prompts.recall(call.run.owner, ask.goal, thread) if is_ask else []
        await self._toolbox.ready(agent.tools)

        def brief(tx: Tx) -> Briefing:
            tools = self._toolbox.offer(tx, call.run, agent.tools)
            if agent.team:
                members = self._toolbox.offer(tx, call.run, member_tools(tx, agent))
                tools += [member for member in members if member not in tools]
            trace(tx, call.run, ask, "config", {"model": model, "tools": [tool.name for tool in tools]})
            opening = {"messages": len(ask.messages) or 1, "goal": preview(ask.goal)}
            trace(tx, call.run, ask, "transcript_init", opening)
            briefing = Briefing(
                model=model,
                toolset=pin(tx, tools),
                max_model_calls=self._settings.limits.model_calls,
                memories=memories,
                reflection=standard_for(agent.reflection, self._settings.reflection),
                custom=agent.custom,
            )
            if ask.thread_id and self._settings.thread_history:
                briefing.thread = threads.ensure(tx, call.run.owner, ask.thread_id)
                briefing.history_through = threads.last_message(tx, briefing.thread)
                if model:
                    threads.set_model(tx, briefing.thread, model)
            return briefing

        return brief

    def request_for(self, call: StepCall, turn: Turn) -> ModelRequest:
        ask, briefing = turn.ask, turn.briefing
        agent = pinned(self._db, ask.definition, Agent)
        if ask.output is not None:
            agent = structs.replace(
                agent, instructions=f"{agent.instructions}\n\n{instruction(ask.output)}".strip()
            )
        tools = self._toolbox.offered(self._db, call.run, briefing.toolset, ask.thread_id)
        request = model_request(ask, agent, briefing.model, transcript.of_turn(call, turn), tools)
        situation = [each(self._db, call.run, ask.thread_id) for each in self.situations]
        request = self._prompts.complete(request, agent, briefing, "\n\n".join(filter(None, situation)))

        # A model that is held to a schema can call no tool, so it is held only once it has done with them.
        has_answered = bool(turn.exchanges and turn.exchanges[-1].objection)
        if ask.output and ask.output.get("type") == "object" and (has_answered or not tools):
            messages = transcript.without_tools(request.messages)
            return structs.replace(request, messages=messages, tools=[], response_schema=ask.output)
        return request

    async def _think(self, call: StepCall, turn: Turn) -> Effect[ModelReply]:
        ask, request = turn.ask, self.request_for(call, turn)
        if turn.request is not None:
            request = amended(request, turn.request)
            request = structs.replace(request, model=self._models.choose(request.model, app=call.run.app))
        self._prompts.require_fit(request)
        # Text that has been streamed cannot be taken back, so an answer that may be sent back is not streamed.
        is_final = ask.output is None and turn.briefing.reflection is None
        charge = await self._speaker.complete(call, request, stream=ask.stream and is_final)
        return charge if ask.traced_after is None else lambda tx: _trace_reply(tx, call.run, ask, charge(tx))

    def _leave_thread(self, tx: Tx, run: Run) -> None:
        ask = _ask_on_thread(run)
        if ask is None:
            return
        thread = threads.find(tx, run.owner, ask.thread_id or "")
        records = steps.of_run(tx, run.id)
        block = transcript.recorded(records)
        # One that was never briefed has the answer of another run, which has put it in the thread.
        answer = load(run.output, Answer) if "brief" in records else None
        if answer and not (block and block[-1].role == "assistant" and block[-1].content == answer.answer):
            block.append(Message("assistant", answer.answer))
        # An ask that no model took up leaves no trace, or one overlong goal would spoil the thread for good.
        # A process's result is of bounded length, and nobody would send it again.
        is_kept = block or (ask.is_waking and "brief" in records)
        if thread is not None and is_kept and self._settings.thread_history:
            threads.append(tx, thread, [*transcript.opening(ask), *block], run.id)
            self._windows.slide(tx, thread, run.app)
        turns.leave(tx, run.id)


def _trace_reply(tx: Tx, run: Run, ask: AskInput, reply: ModelReply) -> ModelReply:
    message = reply.message
    if thought := reasoning_in(message.extra):
        trace(tx, run, ask, "thought", {"text": thought})
    calls = [call.name for call in message.tool_calls]
    data = {"model": reply.model, "text": preview(message.content), "toolCalls": calls, "usage": reply.usage}
    trace(tx, run, ask, "llm_call", data)
    return reply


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
    if ask and ask.sent and "brief" not in records:
        queue_sent(tx, run.id)
    elif ask and "queue" in records and "brief" not in records:
        thread = threads.ensure(tx, run.owner, ask.thread_id or "")
        if turns.join(tx, thread, run):
            signal(tx, run.id, turns.KEY, True)


def _ask_on_thread(run: Run) -> AskInput | None:
    ask = load(run.input, AskInput) if run.kind == ASK.kind else None
    return ask if ask and ask.thread_id else None
