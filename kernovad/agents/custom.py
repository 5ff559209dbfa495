"""Agents whose code runs in a client, and the runs that such code starts: completions and questions."""

import msgspec
from msgspec import structs

from kernova_client.errors import HandlerFailed
from kernova_client.protocol.agent_runs import Complete, Ruling
from kernova_client.protocol.agents import Agent, Reflection
from kernova_client.protocol.intents import AgentFailed, AgentReply, Assignment, InvalidOutput
from kernovad import approvals
from kernovad.agents import transcript
from kernovad.agents.catalog import AGENTS, asks_above
from kernovad.agents.review.schemas import check_text, check_value, require_schema
from kernovad.agents.tracing import trace
from kernovad.agents.turn import EXECUTE, Turn
from kernovad.definitions import pin
from kernovad.engine import Context, Effect, Engine, RunOptions, Step, StepCall, start
from kernovad.handlers import Handler, Invocation, Invoker
from kernovad.kinds.ask import ASK, COMPLETION, QUESTION, Answer, AskInput, Question
from kernovad.memory import turns
from kernovad.memory.window import Windows
from kernovad.store import Reader, Tx

_PUT = Step("agent.interrupt", Question, str)


class CustomSteps:
    def __init__(self, db: Reader, invoker: Invoker, windows: Windows, approval_timeout_ms: int) -> None:
        self._db = db
        self._invoker = invoker
        self._windows = windows
        self._approval_timeout_ms = approval_timeout_ms

    def bind(self, engine: Engine) -> None:
        engine.bind(EXECUTE, self._execute)
        engine.bind(_PUT, self._put)
        engine.bind_program(QUESTION, _await_ruling)

    async def _execute(self, call: StepCall, turn: Turn) -> Effect[Answer]:
        ask, briefing = turn.ask, turn.briefing
        messages = transcript.opening(ask)
        if briefing.thread is not None:
            messages = (
                self._windows.context(self._db, briefing.thread, briefing.history_through).messages + messages
            )
        invocation = Invocation(
            handler=Handler(call.run.app, AGENTS.kind, ask.agent),
            input=Assignment(
                id=call.run.id,
                goal=ask.goal,
                type=ask.type,
                priority=call.run.priority,
                owner=call.run.owner,
                agent=ask.agent,
                thread_id=ask.thread_id,
                metadata=ask.metadata,
                messages=messages,
            ),
            idempotent=True,
            thread_id=ask.thread_id,
            metadata=ask.metadata,
        )
        answer = _answer(ask, await self._invoker.invoke(call, invocation))

        def record(tx: Tx) -> Answer:
            if answer.output is not None:
                trace(tx, call.run, ask, "structured_output", {"output": answer.output})
            return answer

        return record

    async def _put(self, call: StepCall, question: Question) -> Effect[str]:
        def put(tx: Tx) -> str:
            turns.stand_aside(tx, call.run)
            asked = approvals.Question(
                step_key=call.key,
                tool=call.run.name,
                arguments=question.data,
                reason="requires_approval",
                message=question.message,
                timeout_ms=self._approval_timeout_ms,
            )
            return approvals.request(tx, call.run, asked)

        return put


def start_completion(tx: Tx, params: Complete, options: RunOptions) -> str:
    """The agent loop with no tools, and the model and its settings of the nearest agent above."""
    require_schema(params.output)
    parent = options.parent
    above, agent = next(asks_above(tx, parent), (None, None)) if parent else (None, None)
    agent = agent or Agent(name="", app=options.app)
    # An agent's instructions are for its own code, and not for that of a tool which it calls.
    is_own_code = agent.custom and parent is not None and parent.kind == ASK.kind
    voice = Agent(
        name=agent.name,
        app=agent.app,
        instructions=agent.instructions * is_own_code if params.system is None else params.system,
        tools=[],
        model=agent.model,
        temperature=agent.temperature,
        max_tokens=agent.max_tokens,
        reflection=Reflection(enabled=False),
    )
    inherited = above or AskInput(goal="", agent="", definition="")
    input = AskInput(
        goal=params.prompt,
        agent=agent.name,
        definition=pin(tx, voice),
        model=params.model or inherited.model,
        temperature=inherited.temperature if params.temperature is None else params.temperature,
        max_tokens=params.max_tokens or inherited.max_tokens,
        thinking_level=inherited.thinking_level,
        output=params.output,
        traced_after=inherited.traced_after,
    )
    app = options.app if params.model else agent.app
    return start(tx, COMPLETION, input, structs.replace(options, name=agent.name, app=app))


async def _await_ruling(ctx: Context, question: Question) -> Ruling:
    decision = await approvals.await_decision(ctx, await ctx.step("put", _PUT, question))
    data = question.data if decision.arguments is None else decision.arguments
    return Ruling(status=decision.status, data=data, reason=decision.reason)


def _answer(ask: AskInput, returned: object) -> Answer:
    try:
        reply = msgspec.convert(returned, AgentReply)
    except msgspec.ValidationError as error:
        raise HandlerFailed(f"The agent `{ask.agent}` gave a result of the wrong shape: {error}.") from None
    if not reply.success:
        raise AgentFailed(reply.summary or f"The agent `{ask.agent}` reported a failure.", output=reply.data)
    if ask.output is None:
        return Answer(reply.summary, reply.data, reply.evidence)
    checked = (
        check_text(reply.summary, ask.output) if reply.data is None else check_value(reply.data, ask.output)
    )
    if checked.errors:
        message = f"What the agent `{ask.agent}` returned does not fit the schema: {checked.causes}."
        raise InvalidOutput(message, schema=ask.output, errors=checked.errors)
    return Answer(reply.summary, checked.output, reply.evidence)
