"""`create_task`: the tool with which an agent queues a task or a later goal."""

from typing import Annotated, Any, Literal

from msgspec import Meta, structs

from kernova_client.errors import NotFound, ToolInputValidationError
from kernova_client.protocol.base import priority_number
from kernova_client.protocol.intents import Ask
from kernovad.agents.catalog import ancestor_asks
from kernovad.agents.requests import start_ask
from kernovad.definitions import Catalog
from kernovad.engine import Run, RunOptions, start
from kernovad.engine.lifecycle import BACKGROUND
from kernovad.kinds.task import TASK, TaskInput
from kernovad.store import Tx
from kernovad.tools.built_ins import Arguments, BuiltIn
from kernovad.tools.source import Call, Commit


class CreateTask(Arguments):
    """Queue work to run later. Give a `goal` for yourself, or a task `handler` with its `payload`."""

    goal: str = ""
    handler: str = ""
    payload: dict[str, Any] = {}
    priority: Literal["low", "medium", "high"] = "medium"
    delay_ms: Annotated[int, Meta(ge=0, le=10**13)] = 0


async def _run(call: Call, task: CreateTask) -> Commit:
    if bool(task.goal.strip()) == bool(task.handler):
        raise ToolInputValidationError("Give either `goal` or `handler`. The tool did not run.")
    return Commit(lambda tx: {"taskId": _start(tx, call.run, task)})


def _start(tx: Tx, run: Run, task: CreateTask) -> str:
    # As a child, it has the run's owner and policy. As a follower, it counts against the limits of the chain.
    options = RunOptions(
        name=task.handler,
        app=run.app,
        instance=run.instance,
        parent=run,
        follows=run,
        background=True,
        lane=None if task.handler else BACKGROUND,
        priority=priority_number(task.priority),
        delay_ms=task.delay_ms,
    )
    if task.handler:
        if not Catalog(TASK.kind, object).named(tx, task.handler):
            raise NotFound(
                f"There is no task handler `{task.handler}`, so nothing was queued. Give a `goal` instead."
            )
        return start(tx, TASK, TaskInput(task.handler, task.payload), options)
    # The same agent takes it up, since another might have tools that this one was not given.
    ask = Ask(goal=task.goal, type="action")
    if nearest := next(ancestor_asks(tx, run), None):
        asked, agent = nearest
        ask = structs.replace(ask, agent=agent.name, app=agent.app, model=asked.model)
        options = structs.replace(options, app=agent.app)
    return start_ask(tx, ask, options)


CREATE_TASK = BuiltIn("create_task", CreateTask, _run, opt_in=True)
