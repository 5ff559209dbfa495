"""Side calls: the model calls that Kernova makes for an agent outside its loop, such as a grade or a summary.

They hold the agent's conversation, so its middleware must see them. Where there is any, the call is made by a child
completion, which inherits the middleware as `ctx.complete` does.
"""

from msgspec import structs

from kernova_client._wire import exception_of
from kernova_client.errors import ModelError
from kernova_client.protocol.agent_runs import Purpose
from kernova_client.protocol.agents import Agent, Reflection
from kernova_client.protocol.base import Failure, new_id
from kernova_client.protocol.messages import Message
from kernova_client.protocol.runs import Usage
from kernovad import attachments
from kernovad.agents.catalog import ancestor_asks
from kernovad.agents.middleware.inheritance import agent_middleware, middleware_above
from kernovad.definitions import pin
from kernovad.engine import Effect, Run, RunOptions, StepCall, runs, start
from kernovad.kinds import preview
from kernovad.kinds.ask import COMPLETION, Answer, AskInput
from kernovad.models import ModelReply, ModelRequest, Models
from kernovad.store import Reader, Tx, load

# A request's middleware goes with its process, and a thread has one summary under way at a time.
_SUMMARY_TIMEOUT_MS = 600_000


class SideCalls:
    def __init__(self, db: Reader, models: Models) -> None:
        self._db = db
        self._models = models

    async def complete(
        self, purpose: Purpose, call: StepCall, request: ModelRequest, agent: Agent | None = None
    ) -> Effect[ModelReply]:
        """As `Models.complete`. Give `agent` if the call is for one whose own run has not started."""
        if not ((agent and agent.middleware) or middleware_above(self._db, call.run)):
            return await self._models.complete(call, request)

        if not isinstance(child_id := call.begun(object), str):
            run_id = child_id = new_id("run")
            call.on_begin(lambda tx: _start_child(tx, call.run, run_id, purpose, request, agent))
            await call.begin(run_id)
        while (child := runs.require(self._db, child_id)).ended_at is None:
            await call.until(f"run `{child_id}`")

        if failure := load(child.error, Failure):
            raise exception_of(failure)
        answer = load(child.output or "", Answer)
        # Words meant for a user, such as "Try again later", must not be kept as a thread's summary.
        if not child.usage:
            raise ModelError(f"Middleware answered in place of the model: {preview(answer.answer)}")
        reply = ModelReply(
            message=Message("assistant", answer.answer),
            finish_reason=answer.finish_reason,
            model=request.model,
            usage=Usage(),
        )
        return lambda _tx: reply


def _start_child(
    tx: Tx, parent: Run, run_id: str, purpose: Purpose, request: ModelRequest, agent: Agent | None
) -> None:
    above, nearest = next(ancestor_asks(tx, parent), (None, None))
    served = agent or nearest
    assert served
    persona = Agent(
        name=served.name,
        app=served.app,
        instructions="\n\n".join(each.content for each in request.messages if each.role == "system"),
        tools=[],
        reflection=Reflection(enabled=False),
    )
    messages = [
        structs.replace(each, attachments=attachments.store(tx, parent.owner, each.attachments))
        for each in request.messages
        if each.role != "system"
    ]
    input = AskInput(
        goal="",
        messages=messages,
        agent=served.name,
        definition=pin(tx, persona),
        middleware=agent_middleware(agent) if agent else None,
        purpose=purpose,
        metadata=above.metadata if above else {},
        model=request.model,
        temperature=request.temperature,
        output=request.response_schema,
    )
    options = RunOptions(
        run_id=run_id,
        name=purpose,
        app=parent.app,
        instance=parent.instance,
        parent=parent,
        timeout_ms=_SUMMARY_TIMEOUT_MS if purpose == "summary" else None,
    )
    start(tx, COMPLETION, input, options)
    attachments.keep(tx, parent.owner, attachments.in_messages(messages), run_id=run_id)
