"""Building the request for a model call, as an extension of the one before it."""

import functools
import zlib
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import ContextTooLong
from kernova_client.protocol.runs import BreakReason
from kernova_client.protocol.tools import Tool
from kernovad import attachments
from kernovad.agents import transcript
from kernovad.agents.loop_state import LoopState
from kernovad.agents.model_request import model_request
from kernovad.agents.prompt import clipping, layouts
from kernovad.agents.prompt.layouts import Layout
from kernovad.agents.prompt.rendering import Rendered, has_reasoning, render, without_reasoning
from kernovad.definitions import content_hash, pin, pinned
from kernovad.engine import StepCall, emit_event
from kernovad.memory import Memory, tokens
from kernovad.memory.constitution import ConstitutionFile
from kernovad.models import ModelRequest, Models
from kernovad.store import Reader, Tx, dump
from kernovad.threads import entries, threads
from kernovad.threads.entries import Entry
from kernovad.threads.window import Windows
from kernovad.tools import Toolbox
from kernovad.tools.discovery import ToolDiscovery

Section = Callable[[Sequence[str]], str]
"""Gives a part of the system message, for the names of an agent's tools."""

# Tokens are only estimated, so this much of the context is used.
_SAFE_SHARE = 0.9
_REPLY_TOKENS = 4096
# The estimate may be this much too high, so only a request that is still further over is refused unsent.
_OVERESTIMATE = 1.5

_system_hash = functools.lru_cache(maxsize=64)(content_hash)
_system_tokens = functools.lru_cache(maxsize=64)(tokens.count)


class Prompt(Struct, frozen=True):
    request: ModelRequest
    layout: Layout
    unpinned: list[object]
    """The contents that the layout names, and that this run has not stored yet."""

    @property
    def tokens(self) -> int:
        return clipping.size(self.request.messages) + tokens.count(dump(self.request.tools))

    def record(self, tx: Tx, call: StepCall, number: int) -> None:
        for content in self.unpinned:
            pin(tx, content)
        layouts.save(tx, call.run.id, number, call.key, self.layout)
        if reason := self.layout.break_reason:
            emit_event(tx, call.run, "agent.prompt_break", {"step": call.key, "reason": reason})


class _Window(Struct, frozen=True):
    """What a call shows of its thread and of its own run, and the layout that it continues."""

    previous: Layout | None
    is_same_run: bool
    own: list[Entry]
    history: Sequence[Entry] = ()
    summary: str | None = None
    summary_through: int = 0
    after: int = 0
    through: int = 0


class PromptBuilder:
    def __init__(
        self,
        db: Reader,
        models: Models,
        memory: Memory,
        windows: Windows,
        toolbox: Toolbox,
        discovery: ToolDiscovery,
        constitution: ConstitutionFile,
        sections: Sequence[Section],
    ) -> None:
        self._db = db
        self._models = models
        self._memory = memory
        self._windows = windows
        self._toolbox = toolbox
        self._discovery = discovery
        self._constitution = constitution
        self._sections = sections

    def build(self, call: StepCall, state: LoopState, context_size: int | None = None) -> Prompt:
        """The run's next request, within `context_size` or else the model's own."""
        ask, snapshot, owner = state.ask, state.snapshot, call.run.owner
        agent = pinned(self._db, ask.definition, Agent)
        window = self._window(call, state)
        previous = window.previous

        available = self._toolbox.offered(self._db, call.run, snapshot.toolset, ask.thread_id)
        system = self._system(agent, available)
        tools = self._discovery.shown(available, (each.message for each in (*window.history, *window.own)))
        # A model that is held to a schema can call no tool, so it is held only once it has done with them.
        has_answered = bool(state.exchanges and state.exchanges[-1].retry_prompt)
        is_held_to_schema = bool(
            ask.output and ask.output.get("type") == "object" and (has_answered or not tools)
        )
        tools = [] if is_held_to_schema else tools
        is_toolset = tools is pinned(self._db, snapshot.toolset, list[Tool])

        request = model_request(ask, agent, snapshot.model, tools)
        request.response_schema = ask.output if is_held_to_schema else None
        layout = Layout(
            model=snapshot.model,
            system=_system_hash(system),
            tools=snapshot.toolset if is_toolset else content_hash(tools),
            summary_through=window.summary_through,
            after=window.after,
            through=window.through,
            retry_prompts={
                n: each.retry_prompt for n, each in enumerate(state.exchanges) if each.retry_prompt
            },
            is_held_to_schema=is_held_to_schema,
            is_joined=self._models.is_server(snapshot.model, call.run.app),
        )

        def render_after(after: int) -> Rendered:
            layout.after = max(layout.after, after)
            history = [each for each in window.history if each.id > after]
            return render(self._db, self._memory, owner, layout.model, window.summary, history, window.own)

        rendered = render_after(0)
        if previous and not _changed_setup(previous, layout):
            layout.cuts, layout.reasoning_from = previous.cuts, previous.reasoning_from
        messages = arranged(rendered.messages, layout)
        is_extension = previous is not None and _extends(messages, previous)
        if layout.cuts and not is_extension:
            layout.cuts = {}
            messages = arranged(rendered.messages, layout)

        room = self._token_budget(request, system, context_size or self._models.context_size(snapshot.model))
        encoded = msgspec.json.encode(messages)
        was_clipped = not _fits(messages, encoded, room, request)
        if was_clipped:
            room -= tokens.count(dump([request.tools, request.response_schema]))
            rendered, layout.cuts = clipping.fit(rendered, layout.cuts, room, render_after)
            messages = arranged(rendered.messages, layout)

        if previous:
            layout.break_reason = _changed_setup(previous, layout)
            if not layout.break_reason and not is_extension:
                layout.break_reason = "history"
            elif not layout.break_reason and was_clipped and not _extends(messages, previous):
                layout.break_reason = "clipping"
        # Reasoning is bound to the prefix that it was written after. With no earlier layout, that is unknown.
        if layout.break_reason or (previous is None and any(map(has_reasoning, messages))):
            layout.reasoning_from = len(messages)
            messages = arranged(rendered.messages, layout)
        if layout.reasoning_from == len(messages) or was_clipped:
            encoded = msgspec.json.encode(messages)
        layout.length, layout.checksum = len(messages), zlib.crc32(encoded)

        request.messages = with_system(system, messages)
        is_stored = previous is not None and window.is_same_run and not layout.break_reason
        return Prompt(request, layout, [] if is_stored else [system] if is_toolset else [system, tools])

    def require_fit(self, request: ModelRequest) -> None:
        """Servers of one's own, whose size the user gives, may drop what does not fit without a word."""
        limit = self._models.declared_context_size(request.model)
        if limit is None or (size := clipping.size(request.messages)) <= limit * _OVERESTIMATE:
            return
        system = clipping.size(message for message in request.messages if message.role == "system")
        raise ContextTooLong(
            f"The request is too long for {request.model}, whose context is given as {limit:,} tokens. The "
            f"instructions, with the constitution, have about {system:,}, and the goal, with what followed it, "
            f"{size - system:,}. Shorten them, ingest long text as a document, or choose a larger `model`."
        )

    def _system(self, agent: Agent, tools: list[Tool]) -> str:
        names = [tool.name for tool in tools]
        sections = [section(names) for section in self._sections]
        parts = [
            self._constitution.text(),
            agent.instructions,
            *sections,
            self._discovery.prompt_section(tools),
        ]
        return "\n\n".join(filter(None, parts))

    def _token_budget(self, request: ModelRequest, system: str, context_size: int) -> int:
        """The tokens that are left for the tools and the messages."""
        reply = min(request.max_tokens or min(_REPLY_TOKENS, context_size // 4), context_size // 2)
        return int(context_size * _SAFE_SHARE) - reply - _system_tokens(system)

    def _window(self, call: StepCall, state: LoopState) -> _Window:
        db, run, thread, through = self._db, call.run, state.snapshot.thread, state.snapshot.history_through
        own = transcript.so_far(call, state)
        previous = layouts.latest_of_run(db, run.id) if state.exchanges or state.ask.fork else None
        if thread is None:
            return _Window(previous, True, own)
        if state.exchanges and (stored := entries.of_run(db, run.id)):
            # Other turns went ahead while this one waited. It goes on from the end of the thread.
            own, through = entries.continuation(stored, own), threads.last_message(db, thread)
        if not through:
            return _Window(previous, True, own)

        # Within a turn the window stays as it is, even if a new summary is written meanwhile.
        is_same_run = previous is not None and previous.through == through
        if previous and is_same_run:
            summary_through, after = previous.summary_through, previous.after
            summary = threads.summary(db, thread, summary_through)
        else:
            previous, row = layouts.latest_of_thread(db, thread, through), threads.state(db, thread)
            summary, summary_through = row.summary, row.summary_through
            after = self._windows.start(db, thread, row, previous.after if previous else 0, through)
        history = entries.between(db, thread, after, through)
        return _Window(previous, is_same_run, own, history, summary, summary_through, after, through)


def arranged(messages: list[Message], layout: Layout) -> list[Message]:
    """Rendered messages, with what a layout does to them."""
    if layout.cuts:
        messages = clipping.apply(messages, layout.cuts)
    if layout.is_held_to_schema:
        messages = transcript.without_tools(messages)
    return [*map(without_reasoning, messages[: layout.reasoning_from]), *messages[layout.reasoning_from :]]


def with_system(system: str, messages: list[Message]) -> list[Message]:
    return [Message("system", system), *messages] if system else messages


def _fits(messages: list[Message], encoded: bytes, room: int, request: ModelRequest) -> bool:
    others = msgspec.json.encode([request.tools, request.response_schema])
    # A token is at least a byte, so most requests need no counting.
    if len(encoded) + len(others) <= room and not attachments.in_messages(messages):
        return True
    return clipping.size(messages) + tokens.count(others.decode()) <= room


def _changed_setup(previous: Layout, layout: Layout) -> BreakReason | None:
    if previous.model != layout.model:
        return "model"
    if previous.tools != layout.tools or previous.is_held_to_schema != layout.is_held_to_schema:
        return "tools"
    if previous.system != layout.system:
        return "instructions"
    if previous.summary_through != layout.summary_through:
        return "summary"
    return "clipping" if previous.after != layout.after else None


def _extends(messages: list[Message], previous: Layout) -> bool:
    """Whether these begin with the previous request, and hold no new reasoning but that of the reply to it."""
    is_prefix = zlib.crc32(msgspec.json.encode(messages[: previous.length])) == previous.checksum
    return is_prefix and not any(map(has_reasoning, messages[previous.length + 1 :]))
