from msgspec import structs

from kernova_client._wire import exception_of
from kernova_client.errors import InvalidParams
from kernova_client.protocol import agent_runs as rpc
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.base import Failure, new_id
from kernova_client.protocol.intents import Ask, AskResult
from kernova_client.protocol.runs import Usage
from kernovad.agents import tracing, transcript
from kernovad.agents.asking import ask_result, start_ask
from kernovad.agents.custom import start_completion
from kernovad.api.caller import Caller, serves
from kernovad.budgets import RateLimits
from kernovad.engine import Engine, Run, RunOptions, runs, start
from kernovad.events import Feed
from kernovad.handlers import Handler, Peers
from kernovad.kinds.ask import COMPLETION, QUESTION, Answer, AskInput, MiddlewareRef, Question
from kernovad.store import Store, Tx, load


class AgentRunApi:
    def __init__(self, store: Store, engine: Engine, feed: Feed, peers: Peers, rates: RateLimits) -> None:
        self._db = store.reader
        self._engine = engine
        self._feed = feed
        self._peers = peers
        self._rates = rates
        self._middleware: dict[str, Handler] = {}
        store.listen(runs.ENDED, self._retire_middleware)

    @serves(rpc.RUN)
    async def run(self, caller: Caller, params: rpc.RunAgent) -> rpc.RunOutcome:
        if params.middleware:
            caller.peer.identity.require_handler(rpc.MIDDLEWARE, params.run_id or "")
        run_id = await caller.start(rpc.RUN.name, lambda tx, options: self._start(tx, params, options))
        if params.middleware and runs.require(self._db, run_id).ended_at is None:
            handler = self._middleware[run_id] = Handler(caller.app, rpc.MIDDLEWARE, run_id)
            self._peers.offer(caller.peer, handler)

        async def send(event: AgentEvent) -> None:
            await caller.peer.writable.wait()
            caller.peer.notify(rpc.EVENT, rpc.RunEvent(run_id, event))

        run, pending = await tracing.follow(self._db, self._feed, run_id, send)
        _raise_failure(run)
        usage = load(run.usage, Usage) or Usage()
        outcome = rpc.RunOutcome(
            status="interrupted", run_id=run_id, agent=run.name, usage=usage, approvals=pending
        )
        if (answer := load(run.output, Answer)) is None:
            return outcome
        is_plain = answer.output is None and load(run.input, AskInput).output is None
        output = answer.answer if is_plain else answer.output
        return structs.replace(outcome, status="complete", answer=answer.answer, output=output)

    @serves(rpc.COMPLETE)
    async def complete(self, caller: Caller, params: rpc.Complete) -> AskResult:
        def begin(tx: Tx, options: RunOptions) -> str:
            run_id = start_completion(tx, params, options)
            self._rates.admit(tx, options)
            return run_id

        return ask_result(await self._engine.wait(await caller.start(COMPLETION.kind, begin)))

    @serves(rpc.INTERRUPT)
    async def interrupt(self, caller: Caller, params: rpc.PutQuestion) -> rpc.Ruling:
        def begin(tx: Tx, options: RunOptions) -> str:
            named = structs.replace(options, name=caller.parent.name if caller.parent else QUESTION.kind)
            return start(tx, QUESTION, Question(params.message, params.data), named)

        run = await self._engine.wait(await caller.start(QUESTION.kind, begin))
        _raise_failure(run)
        return load(run.output or "", rpc.Ruling)

    def _start(self, tx: Tx, params: rpc.RunAgent, options: RunOptions) -> str:
        said = [message.content for message in params.messages if message.role == "user"]
        if not said or not said[-1].strip():
            raise InvalidParams(
                "`messages` needs a user's message, and the last must hold text.", field="messages"
            )
        ask = Ask(
            goal=said[-1],
            agent=params.agent,
            app=params.app,
            thread_id=params.thread_id,
            model=params.model,
            temperature=params.temperature,
            thinking_level=params.thinking_level,
            max_tokens=params.max_output_tokens,
            output=params.output,
            metadata=params.metadata,
            timeout_ms=params.timeout_ms,
            dry_run=params.dry_run,
        )
        run_id = options.run_id or new_id("run")
        started = start_ask(
            tx,
            ask,
            structs.replace(options, run_id=run_id),
            messages=transcript.given(params.messages),
            middleware=MiddlewareRef(options.app, run_id) if params.middleware else None,
        )
        self._rates.admit(tx, options)
        return started

    def _retire_middleware(self, run: Run) -> None:
        if handler := self._middleware.pop(run.id, None):
            self._peers.retire(handler)


def _raise_failure(run: Run) -> None:
    if failure := load(run.error, Failure):
        raise exception_of(structs.replace(failure, data=failure.data | {"runId": run.id}))
