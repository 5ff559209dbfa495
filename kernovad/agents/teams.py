"""Teams. Each member is a tool to its lead, and a call to it is a child run.

So calls in one reply run in parallel, policy and approvals apply, and cancellation and cost follow the tree.
"""

from collections.abc import Sequence
from typing import Any

from kernova_client._wire import exception_of, failure_of
from kernova_client.errors import ChainLimit, NotFound
from kernova_client.protocol.agents import Agent
from kernova_client.protocol.base import Failure
from kernova_client.protocol.intents import Ask
from kernova_client.protocol.tools import Tool
from kernovad.agents.catalog import AGENTS, ancestor_asks
from kernovad.agents.requests import start_ask
from kernovad.engine import RunOptions, StepFailed, emit_event, steps
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK, Answer
from kernovad.store import Reader, Tx, dump, load
from kernovad.tools.source import Call, Scope

_PREFIX = "delegate_to_"
_PARAMETERS = {
    "type": "object",
    "properties": {
        "task": {
            "type": "string",
            "minLength": 1,
            "description": "What to do, with all that is needed to do it. The member sees nothing else.",
        }
    },
    "required": ["task"],
}


def member_tools(db: Reader, lead: Agent) -> Sequence[str]:
    for name in lead.team:
        if AGENTS.get(db, lead.app, name) is None:
            raise NotFound(
                f"The team of `{lead.name}` names `{name}`, and its app has no such agent. Define it."
            )
    return [_PREFIX + name for name in lead.team]


class Members:
    name = "team"

    def __init__(self, db: Reader) -> None:
        self._db = db

    def tools(self, db: Reader, scope: Scope) -> list[Tool]:
        """None is on offer unless it is named."""
        return []

    def find(self, db: Reader, scope: Scope, name: str) -> Tool | None:
        found = AGENTS.get(db, scope.app, name.removeprefix(_PREFIX)) if name.startswith(_PREFIX) else None
        if found is None:
            return None
        member = found.value
        summary = member.description or ", ".join(member.capabilities) or preview(member.instructions)
        return Tool(
            name=name,
            description=f"Hand a task to the agent `{member.name}`, and get its answer. {summary}".strip(),
            parameters=_PARAMETERS,
            source=self.name,
            app=scope.app,
            idempotent=True,
            opt_in=True,
        )

    async def call(self, call: Call, arguments: dict[str, Any]) -> Any:
        step, key = call.step, f"member:{call.step.key}"
        if steps.get(self._db, call.run.id, key) is None:
            step.on_begin(lambda tx: _start(tx, call, key, arguments["task"]))
            try:
                await step.begin({}, idempotent=True)
            except ChainLimit as error:
                raise StepFailed(step.key, _chain_limit_failure(call, error)) from None

        # The engine ends this record, and wakes the run, when the child ends.
        while (record := steps.get(self._db, call.run.id, key)) and record.status == "started":
            await step.until(f"the agent `{call.tool.name.removeprefix(_PREFIX)}`")
        assert record
        if failure := load(record.error, Failure):
            # A model that was told of the limit would only try again, at every level of the delegation cycle.
            if failure.code == ChainLimit.code:
                raise StepFailed(step.key, failure)
            raise exception_of(failure)
        answer = load(record.result or "", Answer)
        return answer.answer if answer.output is None else answer.output


def _start(tx: Tx, call: Call, key: str, task: str) -> None:
    run = call.run
    member = AGENTS.require(tx, run.app, call.tool.name.removeprefix(_PREFIX), only_there=True).value
    lead = next((ask for ask, _ in ancestor_asks(tx, run)), None)
    ask = Ask(
        goal=task,
        agent=member.name,
        app=member.app,
        model=lead.model if lead and member.model is None else None,
        metadata=call.use.metadata,
    )
    options = RunOptions(
        app=run.app, instance=run.instance, priority=run.priority, parent=run, parent_key=key, follows=run
    )
    child = start_ask(tx, ask, options, middleware=lead.middleware if lead else None)
    steps.save(tx, run.id, steps.Record(key, f"child {ASK.kind}", "started", 1, tx.now, note=dump(child)))
    data = {"agent": run.name, "member": member.name, "task": preview(task), "childRunId": child}
    emit_event(tx, run, "agent.delegated", data)


def _chain_limit_failure(call: Call, error: ChainLimit) -> Failure:
    member = call.tool.name.removeprefix(_PREFIX)
    return failure_of(ChainLimit(f"`{call.run.name}` cannot delegate to `{member}`. {error.message}"))
