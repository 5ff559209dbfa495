"""The interpreter: it takes a run through a list of steps."""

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
from kernovad.workflows.marks import MARK, Mark
from kernovad.workflows.parser import parse
from kernovad.workflows.visit import Node, Scope, Stopped, Visit

_MAX_VISITS = 1000
_MAX_RETRY_MS = 3_600_000

# Another attempt would overrule a person, repeat what may have taken effect, or fail in just the same way.
_NEVER_RETRIED = {
    error.code
    for error in (ApprovalDenied, ToolDenied, RunCancelled, OutcomeUnknown, BadReference, ChainLimit)
}


async def run_workflow(ctx: Context, started: WorkflowInput) -> Any:
    scope = Scope(started.input, started.input, started.event, started.events_after)
    await interpret(ctx, parse(started.steps), scope)
    return scope.previous if started.output is None else references.fill(started.output, scope.values)


async def interpret(ctx: Context, nodes: list[Node], scope: Scope) -> None:
    try:
        await _Interpreter(ctx).run_block(nodes, scope)
    except Stopped as stopped:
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
            node = by_id.get(await self._see_through(node, scope) or node.next or "")

    async def _see_through(self, node: Node, scope: Scope) -> str | None:
        """Take a node to its end, and return the id that it jumps to, if any."""
        previous = scope.previous
        for retries in itertools.count():
            visit = await self._arrive(node, scope)
            try:
                output = await _perform(visit)
                break
            except Stopped as stopped:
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
                raise Stopped(_blamed(node, failure), undo)
            if not retrying:
                return None
            await self._ctx.sleep(f"{visit.key}:rest", min(node.retry_delay_ms * 2**retries, _MAX_RETRY_MS))

        await self._mark(Mark(node.id, "completed", visit.key, output))
        scope.steps[node.id] = _result("completed", output, None)
        if node.kind.hands_on:
            scope.previous = output
        return visit.jump

    async def _arrive(self, node: Node, scope: Scope) -> Visit:
        if self._visits[node.id] == _MAX_VISITS:
            error = ChainLimit(f"It has been started {_MAX_VISITS} times. Look for a loop that never ends.")
            raise Stopped(_blamed(node, failure_of(error)), [])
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
        raise Stopped(failed.failure, [failed.key]) from None
    except ReplayMismatch:
        raise
    except KernovaError as error:
        raise Stopped(failure_of(error), []) from None


def _result(status: str, output: Any, failure: Failure | None) -> dict[str, Any]:
    error = failure and {"code": failure.code, "message": failure.message}
    return {"status": status, "output": output, "error": error}


def _blamed(node: Node, failure: Failure) -> Failure:
    """The innermost step is the one that is named."""
    if "step" in failure.data:
        return failure
    return Failure(failure.code, f"Step `{node.id}`: {failure.message}", failure.data | {"step": node.id})
