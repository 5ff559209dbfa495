"""Run branches concurrently, each to its end. The output maps each one's last step id to its output."""

import dataclasses
from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.base import Input
from kernovad.workflows.visit import Node, NodeFailed, Scope, StepType, Visit

Branch = dict[str, Any] | Annotated[list[Any], Meta(min_length=1)]


class Config(Input):
    branches: Annotated[list[Branch], Meta(min_length=1)]


async def perform(visit: Visit, _config: Config) -> dict[str, Any]:
    async def run(block: list[Node], scope: Scope) -> list[NodeFailed]:
        try:
            await visit.run_block(block, scope)
        except NodeFailed as stopped:
            return [stopped]
        return []

    outer, before = visit.scope, dict(visit.scope.steps)
    branches = [(block, dataclasses.replace(outer, steps=dict(before))) for block in visit.node.blocks]
    outcomes = await visit.ctx.gather([run(block, scope) for block, scope in branches])
    for _, scope in branches:
        outer.steps |= {id: result for id, result in scope.steps.items() if result is not before.get(id)}
        outer.events_taken |= scope.events_taken

    if stops := [stopped for outcome in outcomes for stopped in outcome]:
        raise NodeFailed(stops[0].failure, [key for stopped in stops for key in stopped.undo])
    return {block[-1].id: scope.previous for block, scope in branches}


TYPE = StepType(
    Config,
    perform,
    blocks=lambda config: [each if isinstance(each, list) else [each] for each in config.branches],
)
