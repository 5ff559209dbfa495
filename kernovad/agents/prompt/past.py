"""Rebuilding the request of a past model call from the records, for `run.prompt`."""

import re
from collections.abc import Mapping

import msgspec
from msgspec import structs

from kernova_client.errors import NotFound
from kernova_client.protocol.agent_runs import Move
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import OfferedTool, ProviderRequest
from kernova_client.protocol.runs import Prompt
from kernova_client.protocol.tools import Tool
from kernovad.agents import transcript
from kernovad.agents.loop_state import RunSnapshot
from kernovad.agents.prompt import layouts
from kernovad.agents.prompt.builder import arranged, with_system
from kernovad.agents.prompt.layouts import Layout
from kernovad.agents.prompt.rendering import joined, render
from kernovad.definitions import pinned
from kernovad.engine import Run, steps
from kernovad.engine.steps import Record
from kernovad.kinds import REMOVED
from kernovad.kinds.ask import AskInput
from kernovad.memory import Memory
from kernovad.models import ModelReply
from kernovad.store import Reader, load
from kernovad.threads import entries, threads, turns
from kernovad.threads.entries import Entry

_INNER_CALL = re.compile(r"(.+):pass(\d+)")


def past_prompt(db: Reader, memory: Memory, run: Run, step: str | None) -> Prompt:
    """The request of this step, or of the run's last model call. Under middleware, a step stands for its last call."""
    calls = layouts.steps_of(db, run.id)
    wanted = [each for each in calls if step is None or f"{each[1]}:".startswith(f"{step}:")]
    if not wanted or step == "model":
        known = (
            f"Its model calls: {', '.join(key for _, key, _ in calls)}."
            if calls
            else "It has none on record."
        )
        raise NotFound(f"Run {run.id} has no model call{f' `{step}`' if step else ''}. {known}")
    number, key, layout = wanted[-1]

    records = steps.of_run(db, run.id)
    if amended := _amended_request(records, key):
        messages, tools = amended.messages, amended.tools
    else:
        messages = with_system(
            pinned(db, layout.system, str), _messages(db, memory, run, records, number, layout)
        )
        tools = [
            OfferedTool(t.name, t.description, t.parameters) for t in pinned(db, layout.tools, list[Tool])
        ]
    reply = load(records[key].result, ModelReply) if key in records else None
    return Prompt(
        step=key,
        model=reply.model if reply else layout.model,
        messages=joined(messages) if layout.is_joined else messages,
        tools=tools,
        break_reason=layout.break_reason,
    )


def _messages(
    db: Reader, memory: Memory, run: Run, records: Mapping[str, Record], number: int, layout: Layout
) -> list[Message]:
    snapshot = load(records[turns.PREPARE_KEY].result or "", RunSnapshot)
    own = transcript.recorded(load(run.input, AskInput), snapshot, records, number, layout.retry_prompts)
    summary, history = None, list[Entry]()
    if snapshot.thread and layout.through:
        if stored := [each for each in entries.of_run(db, run.id) if each.id <= layout.through]:
            own = entries.continuation(stored, own)
        if threads.last_message(db, snapshot.thread):
            history = entries.between(db, snapshot.thread, layout.after, layout.through)
            if layout.summary_through:
                summary = threads.summary(db, snapshot.thread, layout.summary_through) or REMOVED
        else:
            history = [Entry(Message("user", REMOVED))]

    rendered = render(db, memory, run.owner, layout.model, summary, history, own)
    # Where history has been erased, the run's own messages are no longer at the positions that the layout gives.
    if shift := len(rendered.messages) - layout.length:
        cuts = {at + shift: most for at, most in layout.cuts.items() if at + shift >= rendered.own_start}
        layout = structs.replace(layout, cuts=cuts, reasoning_from=max(layout.reasoning_from + shift, 0))
    return arranged(rendered.messages, layout)


def _amended_request(records: Mapping[str, Record], key: str) -> ProviderRequest | None:
    """The request as the innermost middleware that changed it left it."""
    while inner := _INNER_CALL.fullmatch(key):
        key = inner[1]
        consulted = f"middleware:{key}:{inner[2]}"
        record = records.get(consulted) or records.get(f"{consulted}:failed")
        move = load(record.result, Move) if record else None
        if move and move.request is not None:
            return msgspec.convert(move.request, ProviderRequest)
    return None
