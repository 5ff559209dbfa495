"""The interpreter, which runs a list of workflow steps."""

import itertools
from collections import Counter
from typing import Any

from kernova_client._wire import exception_of, failure_of
from kernova_client.errors import (
    ChainLimit,
    KernovaError,
    OutcomeUnknown,
    ReplayMismatch,
    RunCancelled,
    ToolDenied,
)
from kernova_client.protocol.base import Failure
from kernova_client.protocol.workflows import ApprovalDenied, BadReference
from kernovad.engine import Context, StepFailed
from kernovad.kinds.workflow import WorkflowInput
from kernovad.workflows import references
from kernovad.workflows.functions import CALL_FUNCTION
from kernovad.workflows.marks import MARK, Mark
from kernovad.workflows.parser import parse
from kernovad.workflows.visit import Node, NodeFailed, Scope, Visit

_MAX_VISITS = 1000
_MAX_RETRY_MS = 3_600_000

# Retrying these would overrule a person, repeat a possible side effect, or fail in the same way.
_NEVER_RETRIED = {
    error.code
    for error in (ApprovalDenied, ToolDenied, RunCancelled, OutcomeUnknown, BadReference, ChainLimit)
}


async def run_workflow(ctx: Context, started: WorkflowInput) -> Any:
    if started.code:
        return await ctx.step("function", CALL_FUNCTION, started)
    scope = Scope(started.input, started.input, started.event, started.events_after)
    await interpret(ctx, parse(started.steps), scope)
    return scope.previous if started.output is None else references.fill(started.output, scope.values)


async def interpret(ctx: Context, nodes: list[Node], scope: Scope) -> None:
    try:
        await _Interpreter(ctx).run_block(nodes, scope)
    except NodeFailed as stopped:
        raise exception_of(stopped.failure) from None


class _Interpreter:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        # Branches share this, but no node is in two of them, so a count never depends on their timing.
        self._visits: Counter[str] = Counter()

    async def run_block(self, nodes: list[Node], scope: Scope) -> None:
        by_id = {node.id: node for node in nodes}
        node = next(iter(nodes), None)
        while node:
            node = by_id.get(await self._run_node(node, scope) or node.next or "")

    async def _run_node(self, node: Node, scope: Scope) -> str | None:
        """Run a node, with its retries, and return the id that it jumps to, if any."""
        previous = scope.previous
        for retries in itertools.count():
            visit = await self._start_visit(node, scope)
            try:
                output = await _perform(visit)
                break
            except NodeFailed as stopped:
                failure, undo = stopped.failure, [*stopped.undo, f"{visit.key}:failed"]

            scope.previous = previous
            scope.steps[node.id] = _result("failed", None, failure)
            retrying = (
                node.on_failure == "retry"
                and retries < node.max_retries
                and failure.code not in _NEVER_RETRIED
            )
            stops = not retrying and node.on_failure != "continue"
            await self._mark(Mark(node.id, "failed", visit.key, error=failure, undo=undo if stops else []))
            if stops:
                raise NodeFailed(_with_step_id(node, failure), undo)
            if not retrying:
                return None
            await self._ctx.sleep(f"{visit.key}:rest", min(node.retry_delay_ms * 2**retries, _MAX_RETRY_MS))

        await self._mark(Mark(node.id, "completed", visit.key, output))
        scope.steps[node.id] = _result("completed", output, None)
        if node.kind.sets_previous:
            scope.previous = output
        return visit.jump

    async def _start_visit(self, node: Node, scope: Scope) -> Visit:
        if self._visits[node.id] == _MAX_VISITS:
            error = ChainLimit(f"It has been started {_MAX_VISITS} times. Look for a loop that never ends.")
            raise NodeFailed(_with_step_id(node, failure_of(error)), [])
        self._visits[node.id] += 1
        key = f"{node.id}:{self._visits[node.id]}"
        await self._mark(Mark(node.id, "started", key))
        return Visit(self._ctx, node, key, scope, self.run_block)

    async def _mark(self, mark: Mark) -> None:
        await self._ctx.step(f"{mark.visit}:{mark.status}", MARK, mark)


async def _perform(visit: Visit) -> Any:
    try:
        return await visit.node.kind.perform(visit, visit.node.config)
    except StepFailed as failed:
        raise NodeFailed(failed.failure, [failed.key]) from None
    except ReplayMismatch:
        raise
    except KernovaError as error:
        raise NodeFailed(failure_of(error), []) from None


def _result(status: str, output: Any, failure: Failure | None) -> dict[str, Any]:
    error = failure and {"code": failure.code, "message": failure.message}
    return {"status": status, "output": output, "error": error}


def _with_step_id(node: Node, failure: Failure) -> Failure:
    """Add the step's id to a failure, unless it already names an inner step."""
    if "step" in failure.data:
        return failure
    return Failure(failure.code, f"Step `{node.id}`: {failure.message}", failure.data | {"step": node.id})
