"""The ways to start an agent's run. They differ only in what the caller then waits for."""

import contextlib
from collections.abc import Sequence
from typing import Unpack

from msgspec import structs

from kernova_client._text import split_text
from kernova_client._wire import exception_of
from kernova_client.errors import Conflict, InvalidParams, NotFound
from kernova_client.protocol import agent_runs, intents, threads
from kernova_client.protocol.agent_events import AgentEvent, TextEvent
from kernova_client.protocol.base import Done, Failure, fields_of, new_id
from kernova_client.protocol.intents import Ask, AskResult
from kernova_client.protocol.messages import Message
from kernova_client.protocol.requests import Request
from kernova_client.protocol.runs import GetRun, Started, Usage
from kernovad.agents import transcript
from kernovad.agents.custom import start_completion
from kernovad.agents.middleware.inheritance import first_run_needing_middleware
from kernovad.agents.requests import EntryFlags, ask_result, start_ask
from kernovad.api.caller import Caller, serves
from kernovad.api.feeds import FeedApi
from kernovad.budgets import RateLimits
from kernovad.engine import Engine, Run, RunOptions, runs, start
from kernovad.handlers import Handler, Peers
from kernovad.kinds.ask import ASK, COMPLETION, QUESTION, Answer, AskInput, MiddlewareRef, Question
from kernovad.kinds.workflow import WORKFLOW
from kernovad.store import Store, Tx, load
from kernovad.threads import log
from kernovad.workflows.views import workflow_result


class RequestApi:
    def __init__(self, store: Store, engine: Engine, peers: Peers, feeds: FeedApi, rates: RateLimits) -> None:
        self._db = store.reader
        self._engine = engine
        self._peers = peers
        self._feeds = feeds
        self._rates = rates
        store.listen(runs.ENDED, self._retire_middleware)

    @serves(intents.ASK)
    async def ask(self, caller: Caller, params: Ask) -> AskResult:
        return ask_result(await self._engine.wait(await self._start(caller, ASK.kind, params)))

    @serves(intents.SUBMIT)
    async def submit(self, caller: Caller, params: Ask) -> Started:
        # Code in a handler, such as a kernel, only waits for what it submits.
        is_outermost = caller.parent is None
        ask = structs.replace(params, trace=params.trace or is_outermost)
        return Started(await self._start(caller, ASK.kind, ask, submitted=is_outermost))

    @serves(intents.STREAM)
    async def stream(self, caller: Caller, params: intents.Stream) -> AskResult:
        def send_token(event: AgentEvent) -> None:
            for piece in split_text(event):
                if isinstance(piece, TextEvent):
                    caller.peer.notify(
                        intents.TOKEN, intents.Token(piece.run_id, piece.text, piece.step, piece.offset)
                    )

        starting = self._start(caller, ASK.kind, params, stream=True)
        follower = await self._feeds.follow_for(
            caller, params, starting, send=None if params.follow_id else send_token
        )
        return ask_result(follower.run)

    @serves(threads.SEND)
    async def send(self, caller: Caller, params: threads.Send) -> threads.Accepted:
        run_id = await self._start(caller, threads.SEND.name, _traced_ask(params, params.content), sent=True)
        return threads.Accepted(run_id, log.first_of(self._db, run_id))

    @serves(agent_runs.RUN)
    async def run(self, caller: Caller, params: agent_runs.RunAgent) -> agent_runs.RunOutcome:
        messages = transcript.given(params.messages)
        last = next((message for message in reversed(messages) if message.role == "user"), None)
        if last:
            last.attachments = last.attachments + params.attachments
        if last is None or not (last.content.strip() or last.attachments):
            raise InvalidParams(
                "`messages` needs a user's message, and the last must hold text.", field="messages"
            )

        ask = structs.replace(_traced_ask(params, last.content), attachments=[])
        starting = self._start(caller, agent_runs.RUN.name, ask, messages)
        follower = await self._feeds.follow_for(
            caller, params, starting, wants_text=False, until_approval=True
        )

        run = follower.run
        _raise_failure(run)
        usage = load(run.usage, Usage) or Usage()
        outcome = agent_runs.RunOutcome(
            status="interrupted", run_id=run.id, agent=run.name, usage=usage, approvals=follower.pending
        )
        if (answer := load(run.output, Answer)) is None:
            return outcome
        output = answer.output_for(load(run.input, AskInput))
        return structs.replace(
            outcome,
            status="complete",
            answer=answer.answer,
            output=output,
            finish_reason=answer.finish_reason,
        )

    @serves(intents.RESULT)
    async def result(self, caller: Caller, params: GetRun) -> AskResult:
        run = runs.require(self._db, params.run_id, caller.scope)
        if run.kind == WORKFLOW.kind:
            return workflow_result(await self._engine.wait(run.id))
        if run.kind != ASK.kind:
            raise Conflict(
                f"`{run.id}` is a {run.kind}, and only an agent or a workflow has an answer. Use run.wait."
            )
        return ask_result(await self._engine.wait(run.id))

    @serves(agent_runs.COMPLETE)
    async def complete(self, caller: Caller, params: agent_runs.Complete) -> AskResult:
        def begin(tx: Tx, options: RunOptions) -> str:
            run_id = start_completion(tx, params, options)
            self._rates.admit(tx, options)
            return run_id

        return ask_result(
            await self._engine.wait(await caller.start(COMPLETION.kind, begin, is_effect=False))
        )

    @serves(agent_runs.INTERRUPT)
    async def interrupt(self, caller: Caller, params: agent_runs.PutQuestion) -> agent_runs.ApprovalDecision:
        def begin(tx: Tx, options: RunOptions) -> str:
            named = structs.replace(options, name=caller.parent.name if caller.parent else QUESTION.kind)
            return start(tx, QUESTION, Question(params.message, params.data), named)

        run = await self._engine.wait(await caller.start(QUESTION.kind, begin, is_effect=False))
        _raise_failure(run)
        return load(run.output or "", agent_runs.ApprovalDecision)

    @serves(agent_runs.HOLD_MIDDLEWARE)
    async def hold_middleware(self, caller: Caller, params: GetRun) -> Done:
        caller.peer.identity.require_handler(agent_runs.MIDDLEWARE, params.run_id)
        run, handler = (
            runs.require(self._db, params.run_id),
            Handler(caller.app, agent_runs.MIDDLEWARE, params.run_id),
        )
        while run_id := first_run_needing_middleware(self._db, run):
            self._peers.offer(caller.peer, handler)
            with contextlib.suppress(NotFound):
                await self._engine.wait(run_id)
        self._peers.retire(handler)
        return Done()

    async def _start(
        self,
        caller: Caller,
        key_scope: str,
        ask: Ask,
        messages: Sequence[Message] = (),
        **flags: Unpack[EntryFlags],
    ) -> str:
        """Calls with one `key_scope` join each other's runs when they repeat a key."""
        if ask.middleware:
            caller.peer.identity.require_handler(agent_runs.MIDDLEWARE, ask.run_id or "")

        def begin(tx: Tx, options: RunOptions) -> str:
            run_id = options.run_id or new_id("run")
            middleware = MiddlewareRef(options.app, run_id) if ask.middleware else None
            started = start_ask(
                tx,
                ask,
                structs.replace(options, run_id=run_id),
                messages=messages,
                middleware=middleware,
                **flags,
            )
            # Last, so that an ask which is refused for another reason is not counted.
            self._rates.admit(tx, options)
            return started

        run_id = await caller.start(key_scope, begin)
        if ask.middleware and runs.require(self._db, run_id).ended_at is None:
            self._peers.offer(caller.peer, Handler(caller.app, agent_runs.MIDDLEWARE, run_id))
        return run_id

    def _retire_middleware(self, run: Run) -> None:
        own = (
            load(run.input, AskInput).middleware
            if run.kind == ASK.kind and '"middleware"' in run.input
            else None
        )
        if own and own.name == run.id and not first_run_needing_middleware(self._db, run):
            self._peers.retire(Handler(own.app, agent_runs.MIDDLEWARE, own.name))


def _traced_ask(request: Request, goal: str) -> Ask:
    return structs.replace(Ask(goal=goal, **fields_of(request, Request)), trace=True)


def _raise_failure(run: Run) -> None:
    if failure := load(run.error, Failure):
        raise exception_of(structs.replace(failure, data=failure.data | {"runId": run.id}))
