"""Forking an agent's run: a new run that starts with copies of another's records, and so replays up to that point."""

import re
from collections.abc import Mapping

from msgspec import structs

from kernova_client.errors import Conflict, NotFound
from kernova_client.protocol.agents import Agent
from kernova_client.protocol.runs import ForkRun
from kernovad import attachments
from kernovad.agents.catalog import ancestor_asks
from kernovad.agents.loop_state import RunSnapshot
from kernovad.agents.prompt import layouts
from kernovad.agents.requests import start_input
from kernovad.definitions import pin, pinned
from kernovad.engine import Run, RunOptions, runs, steps
from kernovad.engine.steps import Record
from kernovad.kinds.ask import ASK, AskInput, Fork
from kernovad.store import Reader, Tx, dump, load
from kernovad.threads import turns
from kernovad.tools.programs import ToolResult

_Position = tuple[int, int, int]
"""A pass of the agent loop, a phase within it, and which of that pass's tool calls."""

_PHASES = ("hear", "model", "tool", "check", "reflect")
_LOOP_KEY = re.compile(rf"(?:middleware:)?({'|'.join(_PHASES)}):(\d+)(?::(\d+))?")


def start_fork(tx: Tx, original: Run, params: ForkRun, model: str | None, options: RunOptions) -> str:
    """`model` is the one that `params` asks for, in full. The fork is on no thread, and so adds to none."""
    ask, records = _forkable(tx, original), steps.of_run(tx, original.id)
    at = _position_to_fork_at(original, records, params.at)
    snapshot = load(records[turns.PREPARE_KEY].result or "", RunSnapshot)
    kept = _records_before(records, at)

    agent = pinned(tx, ask.definition, Agent)
    if params.instructions is not None:
        agent = structs.replace(agent, instructions=params.instructions)
    thread_id = ask.fork.thread_id if ask.fork else ask.thread_id
    heard = [number for number in range(at[0] + 1) if f"hear:{number}" in kept]
    input = structs.replace(
        ask,
        definition=pin(tx, agent),
        model=params.model or ask.model,
        dry_run=ask.dry_run or params.dry_run,
        thread_id=None,
        stream=False,
        sent=False,
        submitted=True,
        trace=True,
        in_fork=True,
        fork=Fork(original.id, params.at, thread_id, heard),
    )
    # It acts for the same person on the same input, so it is trusted no further than the original was.
    exposed, from_model = runs.provenance(tx, original.id)
    options = structs.replace(
        options,
        name=original.name,
        app=original.app,
        owner=original.owner,
        guest=original.guest,
        shared_only=bool(original.shared_only),
        exposed=exposed,
        from_model=from_model,
    )
    run_id = start_input(tx, input, options)

    prepared = structs.replace(snapshot, model=model or snapshot.model)
    steps.save(tx, run_id, structs.replace(records[turns.PREPARE_KEY], result=dump(prepared)))
    for record in kept.values():
        steps.save(tx, run_id, structs.replace(record, note=None))
    messages = turns.messages_of(turns.rounds(kept))
    attachments.keep(tx, original.owner, attachments.in_messages(messages), run_id=run_id)
    # With that of the call at `at`, from which the fork's first call takes its view of the thread.
    for number, key, layout in layouts.steps_of(tx, original.id):
        if number <= at[0]:
            layouts.save(tx, run_id, number, key, layout)
    return run_id


def _forkable(db: Reader, run: Run) -> AskInput:
    if run.kind != ASK.kind:
        raise Conflict(f"Run {run.id} is a {run.kind}, and only an agent's run can be forked.")
    (ask, agent), *above = ancestor_asks(db, run)
    if agent.custom:
        raise Conflict(
            f"The agent `{agent.name}` is written as code, so it has no model calls of its own to fork at."
        )
    if above:
        raise Conflict(
            f"Run {run.id} works for another agent, under its policy. Fork that one: {run.root_id}."
        )
    if ask.middleware:
        raise Conflict(
            f"Run {run.id} brought its own middleware, which a fork would lack. Put the middleware on the agent."
        )
    return ask


def _position(key: str) -> _Position | None:
    found = _LOOP_KEY.match(key)
    if found is None:
        return None
    return int(found[2]), _PHASES.index(found[1]), int(found[3] or 0) if found[1] == "tool" else 0


def _position_to_fork_at(run: Run, records: Mapping[str, Record], key: str) -> _Position:
    prepared = records.get(turns.PREPARE_KEY)
    if prepared is None or prepared.result is None:
        raise Conflict(f"Run {run.id} has not reached its first model call. Retry it, or ask again.")
    position = _position("model:0" if key == turns.PREPARE_KEY else key)
    if position is None or not (key in records or position == _position("model:0")):
        known = ", ".join(each for each in records if each.startswith(_PHASES)) or "model:0"
        raise NotFound(f"Run {run.id} has no step `{key}` to fork at. Its steps: {known}.")
    return position


def _records_before(records: Mapping[str, Record], at: _Position) -> dict[str, Record]:
    """A call that has no result yet, such as one that waits for approval, is left for the fork to make."""
    results: list[list[ToolResult | None]] = [round.results for round in turns.rounds(records)]

    def is_kept(key: str, record: Record) -> bool:
        if (position := _position(key)) is None:
            # The decision on a call, which is replayed with it.
            return key.startswith("approval:") and record.status != "started"
        number, phase, call = position
        return position < at and (_PHASES[phase] != "tool" or results[number][call] is not None)

    return {key: record for key, record in records.items() if is_kept(key, record)}
