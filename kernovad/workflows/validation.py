"""Checks a workflow when it is defined, so that a mistake does not show only a day into a run."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec

from kernova_client.errors import InvalidParams
from kernovad.workflows import references
from kernovad.workflows.parser import invalid_step, parse, walk
from kernovad.workflows.visit import END, Node


def check(steps: Sequence[Any], output: Any) -> None:
    if not steps:
        raise InvalidParams("A workflow needs at least one step.", field="steps")
    top = parse(steps)
    nodes = list(walk(top))
    ids: set[str] = set()
    for node in nodes:
        if node.id in ids:
            raise invalid_step(node.id, "two steps have this id. Rename one.")
        ids.add(node.id)

    for block in (top, *(block for node in nodes for block in node.blocks)):
        _check_links(block, ids)
        _check_for_cycle(block)
    # Inner steps come first, because the config of a step holds theirs.
    for node in sorted(nodes, key=lambda node: len(list(walk([node])))):
        if fault := _reference_fault(msgspec.to_builtins(node.config), ids):
            raise invalid_step(node.id, fault)
    if fault := _reference_fault(output, ids):
        raise InvalidParams(f"The `output`: {fault}", field="output")


def _check_links(block: list[Node], ids: Collection[str]) -> None:
    siblings = {END, None, *(node.id for node in block)}
    for node in block:
        for target in (node.next, *node.kind.jumps(node.config)):
            if target not in siblings:
                where = "is in another list of steps" if target in ids else "is not a step"
                raise invalid_step(
                    node.id, f"it leads to `{target}`, which {where}. Name one beside it, or `{END}`."
                )


def _check_for_cycle(block: list[Node]) -> None:
    plain = {node.id: node.next for node in block if not node.kind.jumps(node.config)}
    while plain:
        chain, id = [], next(iter(plain), None)
        while id in plain:
            chain.append(id)
            id = plain.pop(id)
        if id in chain:
            cycle = " → ".join([*chain[chain.index(id) :], id])
            raise invalid_step(chain[-1], f"its `next` closes a circle that no condition leaves: {cycle}.")


def _reference_fault(template: Any, ids: Collection[str]) -> str | None:
    for path in references.paths(template):
        match path.split("."):
            case ["input" | "previous" | "event", *_] | ["steps"]:
                pass
            case ["steps", id, *_] if id not in ids:
                return f"it refers to `{path}`, and there is no step `{id}`."
            case ["steps", _] | ["steps", _, "output" | "status" | "error", *_]:
                pass
            case ["steps", *_]:
                return f"it refers to `{path}`, but a step has only `output`, `status` and `error`."
            case _:
                return (
                    f"`{{{{{path}}}}}` is not a reference, which starts with input, previous, steps or event. "
                    "To keep the braces as text, put a backslash before them."
                )
    return None
