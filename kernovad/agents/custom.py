"""Agents whose code runs in a client, and the runs that such code starts: completions and questions."""

import msgspec
from msgspec import structs

from kernova_client.errors import HandlerFailed
from kernova_client.protocol.agent_runs import ApprovalDecision, Complete
from kernova_client.protocol.agents import Agent, Reflection
from kernova_client.protocol.intents import AgentFailed, AgentReply, Assignment, InvalidOutput
from kernovad import approvals, attachments
from kernovad.agents.catalog import AGENTS, ancestor_asks
from kernovad.agents.loop_state import EXECUTE, LoopState
from kernovad.agents.model_request import generation_options
from kernovad.agents.review.programs import Checked
from kernovad.agents.review.schemas import check_text, check_value, require_schema
from kernovad.agents.review.validators import validated
from kernovad.definitions import pin, pinned
from kernovad.engine import Context, Effect, Engine, RunOptions, Step, StepCall, start
from kernovad.feed.events import trace
from kernovad.handlers import Fit, Handler, Invocation, Invoker
from kernovad.kinds.ask import ASK, COMPLETION, QUESTION, Answer, AskInput, Question
from kernovad.store import Reader, Tx
from kernovad.threads import turns
from kernovad.threads.history import History, request_approval

_REQUEST_APPROVAL = Step("agent.interrupt", Question, str)


class CustomSteps:
    def __init__(self, db: Reader, invoker: Invoker, history: History, approval_timeout_ms: int) -> None:
        self._db = db
        self._invoker = invoker
        self._history = history
        self._approval_timeout_ms = approval_timeout_ms

    def bind(self, engine: Engine) -> None:
        engine.bind(EXECUTE, self._execute)
        engine.bind(_REQUEST_APPROVAL, self._request_approval)
        engine.bind_program(QUESTION, _await_decision)

    async def _execute(self, call: StepCall, state: LoopState) -> Effect[Answer]:
        ask, snapshot = state.ask, state.snapshot
        messages = own = turns.opening(ask)
        if snapshot.thread is not None:
            earlier = self._history.context(self._db, snapshot.thread, snapshot.history_through)
            messages = earlier.messages + own
        agent = pinned(self._db, ask.definition, Agent)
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
                attachments=attachments.with_data(self._db, call.run.owner, attachments.in_messages(own)),
                instructions=ask.instructions,
            ),
            idempotent=True,
            is_replayed=True,
            fit=lambda own: Fit.MADE_FOR if own == agent else Fit.ACCEPTS,
            thread_id=ask.thread_id,
            metadata=ask.metadata,
        )
        answer = _answer(ask, await self._invoker.invoke(call, invocation))
        if ask.output is not None:
            _require_valid(ask, await validated(self._invoker.peers, call.run, ask, Checked(answer.output)))

        def record(tx: Tx) -> Answer:
            if answer.output is not None:
                trace(tx, call.run, ask, "structured_output", {"output": answer.output})
            return answer

        return record

    async def _request_approval(self, call: StepCall, question: Question) -> Effect[str]:
        def put(tx: Tx) -> str:
            asked = approvals.Question(
                step_key=call.key,
                tool=call.run.name,
                arguments=question.data,
                reason=question.reason,
                message=question.message,
                timeout_ms=self._approval_timeout_ms,
            )
            return request_approval(tx, call.run, asked)

        return put


def start_completion(tx: Tx, params: Complete, options: RunOptions) -> str:
    """The agent loop with no tools, and the model and its settings of the nearest agent above."""
    require_schema(params.output)
    parent = options.parent
    above, agent = next(ancestor_asks(tx, parent), (None, None)) if parent else (None, None)
    agent = agent or Agent(name="", app=options.app)
    # An agent's instructions are for its own code, and not for that of a tool which it calls.
    is_own_code = agent.custom and parent is not None and parent.kind == ASK.kind
    own_instructions = [agent.instructions, above.instructions if above else None] if is_own_code else []
    persona = Agent(
        name=agent.name,
        app=agent.app,
        instructions="\n\n".join(filter(None, own_instructions)) if params.system is None else params.system,
        tools=[],
        model=agent.model,
        reflection=Reflection(enabled=False),
    )
    input = AskInput(
        goal=params.prompt,
        agent=agent.name,
        definition=pin(tx, persona),
        model=params.model or (above.model if above else None),
        output=params.output,
        trace=bool(above and above.trace),
        **generation_options(params, above, agent),
    )
    app = options.app if params.model else agent.app
    return start(tx, COMPLETION, input, structs.replace(options, name=agent.name, app=app))


async def _await_decision(ctx: Context, question: Question) -> ApprovalDecision:
    decision = await approvals.await_decision(ctx, await ctx.step("put", _REQUEST_APPROVAL, question))
    data = question.data if decision.arguments is None else decision.arguments
    return ApprovalDecision(status=decision.status, data=data, reason=decision.reason)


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
    _require_valid(ask, checked)
    return Answer(reply.summary, checked.output, reply.evidence)


def _require_valid(ask: AskInput, checked: Checked) -> None:
    if checked.errors:
        message = f"What the agent `{ask.agent}` returned does not fit the schema: {checked.causes}."
        raise InvalidOutput(message, schema=ask.output, errors=checked.errors)
