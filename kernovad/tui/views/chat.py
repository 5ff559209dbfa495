"""Chat with an agent, on a thread."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from kernova_client._terminal import plain
from kernova_client.errors import KernovaError, NotFound
from kernova_client.protocol.agent_events import AgentEvent, TextEvent
from kernova_client.protocol.agents import Agent
from kernova_client.protocol.base import DEFAULT, Page, new_id
from kernova_client.protocol.events import Event
from kernova_client.protocol.runs import Run
from kernova_client.protocol.threads import Send, ThreadContext, ThreadInfo
from kernovad.threads.turns import PREPARE_KEY
from kernovad.tui import parts, text
from kernovad.tui.dialogs import Choose, Editor
from kernovad.tui.parts import Part
from kernovad.tui.session import Session
from kernovad.tui.text import MUTED
from kernovad.tui.transcript import Transcript
from kernovad.tui.view import Open, View

_MESSAGES_SHOWN = 40
_TURNS_KEPT = 40
_WELCOME = [
    Text("Ask an agent something.", "bold"),
    Text(),
    Text("^g chooses the agent, and ^t continues an earlier thread.", MUTED),
    Text("A message sent during a turn steers it. /help lists the commands.", MUTED),
    Text("Esc leaves the text box, so that the digits change the view.", MUTED),
]


@dataclass
class Draft:
    thinking: str = ""
    answer: str = ""


@dataclass
class Exchange:
    """One ask. It is drawn from its run's recorded steps. The feed fills in the step that is still running."""

    ask: Send
    run: Run | None = None
    stale: bool = True
    drafts: dict[str, Draft] = field(default_factory=dict)
    """By the key of their step."""
    has_ended: bool = False
    reply: str | None = None
    """Set if the message was a slash command."""
    refusal: str | None = None

    @property
    def is_open(self) -> bool:
        return not self.has_ended and self.refusal is None

    def take(self, event: AgentEvent) -> None:
        if not isinstance(event, TextEvent):
            self.stale = True
        elif event.run_id == self.ask.run_id:
            draft = self._draft(event.step)
            draft.answer = draft.answer[: event.offset] + event.text

    def think(self, event: Event) -> None:
        draft = self._draft(event.data["step"])
        if event.type == "agent.thinking.start":
            draft.thinking = ""
        elif event.data.get("kind") == "reasoning":
            draft.thinking += event.data["text"]

    def _draft(self, step: str) -> Draft:
        self.stale |= step not in self.drafts
        return self.drafts.setdefault(step, Draft())

    def parts(self, *, unfold: bool) -> Iterator[Part]:
        yield parts.user_message(self.ask.content)
        if self.reply is not None:
            yield from parts.written("", self.reply.replace("\n/", "  \n/"), unfold=unfold)
            return
        if self._answered and not any(
            step.key == PREPARE_KEY for step in (self.run.steps if self.run else ())
        ):
            yield Part("note", Text("steered the turn above", MUTED))
            return
        steps = self.run.steps if self.run else []
        recorded = list(parts.of_run(self.run, unfold=unfold)) if self.run else []
        yield from recorded
        done = {step.key for step in steps if step.status == "completed"}
        for key, draft in self.drafts.items():
            if key not in done and not self._answered:
                yield from parts.written(draft.thinking, draft.answer, unfold=unfold)
        if self.run and self._answered:
            answer = list(parts.written("", self.run.output["answer"], unfold=unfold))
            yield from answer if recorded[-1:] != answer else ()
        yield self._last_line()

    @property
    def _answered(self) -> bool:
        return bool(self.has_ended and self.run and self.run.status == "completed")

    def _last_line(self) -> Part:
        run = self.run
        error = run.error if run and self.has_ended and run.status == "failed" else None
        if self.refusal or error:
            return Part("error", Text(plain(f"✗ {self.refusal or (error and error.message)}"), "red"))
        if run and self.has_ended:
            took = text.took(run.created_at, run.ended_at) if self._answered else "stopped"
            line = text.joined(run.name, took, text.spent(run.usage))
        else:
            state = "working…" if run is None or run.status == "running" else f"{run.status}…"
            line = text.joined(run.name, state, text.age(run.created_at)) if run else Text(state)
        line.stylize_before(MUTED)
        return Part("note", line)


class Chat(View):
    TITLE = "Chat"
    ABOUT = "Talk to an agent"
    BINDINGS = [
        Binding("ctrl+g", "agent", "agent", tooltip="Choose the agent"),
        Binding("ctrl+t", "thread", "thread", tooltip="Continue another thread"),
        Binding("ctrl+n", "new_thread", "new", tooltip="Start a new thread"),
        Binding("ctrl+s", "stop", "stop", tooltip="Stop the answer, and cancel its run"),
        Binding("ctrl+r", "review", "review", tooltip="Review the call that waits for approval"),
        Binding("ctrl+o", "steps", "steps", show=False, tooltip="Show the steps of the last answer"),
        Binding(
            "ctrl+l", "unfold", "thinking", show=False, tooltip="Show all of the thinking, or only its end"
        ),
        Binding("i,enter", "write", "write"),
        Binding("escape", "browse", "leave"),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._transcript = Transcript(_WELCOME)
        self._editor = Editor(placeholder="Ask something. Enter sends, and ^j starts a new line.")
        self._agent: Agent | None = None
        self._thread, self._owner = _new_thread(), DEFAULT
        self._history: ThreadContext | None = None
        self._exchanges: list[Exchange] = []
        self._unfold = False
        self._enabled_actions: list[bool] = []

    def compose(self) -> ComposeResult:
        yield self._transcript
        yield self._editor

    def on_mount(self) -> None:
        self._label()

    def enter(self, item: str | None) -> None:
        self.action_write()
        self.mark_stale()

    def mark_stale(self) -> None:
        for exchange in self._exchanges:
            exchange.stale |= exchange.is_open
        self.refresher.request()

    def event_received(self, event: Event) -> None:
        if any(event.run_id == exchange.ask.run_id for exchange in self._exchanges):
            self.mark_stale()

    def tick(self) -> None:
        if _has_unfinished_turn(self._history) or any(exchange.is_open for exchange in self._exchanges):
            self.mark_stale()

    async def load(self) -> None:
        self._draw()
        for exchange in [each for each in self._exchanges if each.stale and self.session.online]:
            exchange.stale = False
            # The daemon may not have stored the run yet, or may have refused it.
            with contextlib.suppress(NotFound):
                run = await self.kernel.runs.get(str(exchange.ask.run_id))
                exchange.run = run if exchange.is_open else exchange.run
                self._draw()

        if _has_unfinished_turn(self._history) and self.session.online:
            await self._reload_history()

    async def _reload_history(self) -> None:
        """Keep up with a turn that another client started. The history includes the exchanges made here."""
        before = self._history
        context = await self.kernel.threads.get_context(self._thread, owner=self._owner)
        is_busy = _has_unfinished_turn(context) or any(each.is_open for each in self._exchanges)
        if self._history is before and not (self._exchanges and is_busy):
            self._history, self._exchanges = context, []
            self._draw()

    def on_editor_submitted(self) -> None:
        goal = self._editor.text.strip()
        if not goal:
            return
        if not self.session.online:
            self.show_toast("There is no connection to the daemon, so the message was not sent.", failed=True)
            return
        self._editor.clear()
        if goal.lower() == "/new":
            self.action_stop()
            self.action_new_thread()
            return
        run_id = new_id("run")
        ask = Send(content=goal, thread_id=self._thread, owner=self._owner, run_id=run_id, key=run_id)
        if self._agent:
            ask.agent, ask.app = self._agent.name, self._agent.app
        exchange = Exchange(ask)
        self._exchanges = [*self._exchanges[-_TURNS_KEPT:], exchange]
        self._transcript.to_end()
        self.run_worker(self._run_exchange(exchange))
        self.refresher.request()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {
            "stop": any(exchange.is_open for exchange in self._exchanges),
            "review": self._approval is not None,
            "steps": bool(self._exchanges),
            "write": not self._editor.has_focus,
            "browse": self._editor.has_focus,
        }.get(action, True)

    def action_write(self) -> None:
        self._editor.focus()

    def action_browse(self) -> None:
        self._transcript.focus()

    def action_page(self, by: int) -> None:
        self._transcript.scroll_relative(y=by * self._transcript.visible_size.height, animate=False)

    def action_unfold(self) -> None:
        self._unfold = not self._unfold
        self.refresher.request()

    def action_stop(self) -> None:
        open_runs = [str(each.ask.run_id) for each in reversed(self._exchanges) if each.is_open]

        async def stop() -> None:
            for run_id in open_runs:
                with contextlib.suppress(NotFound):
                    await self.kernel.runs.cancel(run_id)

        self.act(stop)

    def action_review(self) -> None:
        self.post_message(Open("approvals", str(self._approval)))

    def action_steps(self) -> None:
        self.post_message(Open("steps", str(self._exchanges[-1].ask.run_id)))

    def action_agent(self) -> None:
        def offer(page: Page[Agent]) -> None:
            choices: list[tuple[Text, tuple[Agent | None]]] = [
                (_choice("automatic", "the thread's agent, or else the best match"), (None,)),
                *((_choice(each.name, each.description, each.app), (each,)) for each in page.items),
            ]
            self.open_dialog(Choose("Agent", choices), chosen)

        def chosen(choice: tuple[Agent | None]) -> None:
            (self._agent,) = choice
            self._label()

        self.act(lambda: self.kernel.agents.list(limit=1000), offer)

    def action_thread(self) -> None:
        def offer(page: Page[ThreadInfo]) -> str | None:
            if not page.items:
                return "There are no threads yet."
            threads = sorted(page.items, key=lambda thread: thread.updated_at, reverse=True)
            self.open_dialog(
                Choose("Thread", [(_thread_choice(thread), thread) for thread in threads]), chosen
            )
            return None

        def chosen(thread: ThreadInfo) -> None:
            self.act(
                lambda: self.kernel.threads.get_context(thread.thread_id, owner=thread.owner),
                lambda context: self._switch(thread.thread_id, thread.owner, context),
            )

        self.act(lambda: self.kernel.threads.list(limit=1000), offer)

    def action_new_thread(self) -> None:
        self._switch(_new_thread(), DEFAULT, None)

    @property
    def _approval(self) -> str | None:
        waits = (parts.waiting_approval(each.run) for each in self._exchanges if each.run)
        return next(filter(None, waits), None)

    def _switch(self, thread: str, owner: str, context: ThreadContext | None) -> None:
        self._thread, self._owner, self._exchanges = thread, owner, []
        self._history = context
        self._transcript.to_end()
        self._label()
        self.refresher.request()

    def _label(self) -> None:
        agent = text.cell(self._agent.name if self._agent else "any agent", "blue")
        owner = None if self._owner == DEFAULT else text.cell(f"as {self._owner}", "yellow")
        self._transcript.border_title = text.joined("Chat", agent, f"thread {self._thread}", owner)

    async def _run_exchange(self, exchange: Exchange) -> None:
        def take(event: AgentEvent) -> None:
            exchange.take(event)
            self.refresher.request()

        def think(event: Event) -> None:
            exchange.think(event)
            self.refresher.request()

        ask = exchange.ask
        try:
            if ask.content.startswith("/"):
                command = self.kernel.channels.command(
                    thread_id=ask.thread_id, text=ask.content, owner=ask.owner
                )
                exchange.reply = (await command).text
            if exchange.reply is None:
                await self.session.send(ask, take, think)
                # Fetch the steps before showing the result, or the answer would be drawn without them and then redrawn.
                exchange.run = await self.kernel.runs.get(str(ask.run_id))
            exchange.has_ended = True
        except KernovaError as error:
            exchange.refusal = error.message
            if not self._editor.text:
                self._editor.insert(ask.content)
        self.refresher.request()

    def _draw(self) -> None:
        shown = list(self._earlier(self._history)) if self._history else []
        for exchange in self._exchanges:
            shown += exchange.parts(unfold=self._unfold)
        self._transcript.show(shown)
        enabled = [self.check_action(action, ()) for action in ("stop", "review")]
        if enabled != self._enabled_actions:
            self._enabled_actions = enabled
            self.refresh_bindings()

    def _earlier(self, context: ThreadContext) -> Iterator[Part]:
        if context.summary:
            yield from parts.written(f"Summary of earlier messages: {context.summary}", "", unfold=True)
        if (hidden := len(context.messages) - _MESSAGES_SHOWN) > 0:
            yield Part("note", Text(f"{text.counted(hidden, 'earlier message')} not shown", MUTED))
        yield from parts.of_history(context.messages[-_MESSAGES_SHOWN:], unfold=self._unfold)


def _has_unfinished_turn(context: ThreadContext | None) -> bool:
    return context is not None and any(message.status for message in context.messages)


def _new_thread() -> str:
    return f"chat-{datetime.now().astimezone():%m%d-%H%M}-{new_id('')[-4:]}"


def _choice(name: str, *about: str | None) -> Text:
    label, details = text.cell(name, "bold"), text.joined(*about)
    label.pad_right(max(20 - label.cell_len, 0) + 2)
    details.stylize(MUTED)
    return Text.assemble(label, details)


def _thread_choice(thread: ThreadInfo) -> Text:
    owner = None if thread.owner == DEFAULT else f"owner {thread.owner}"
    size, age = text.counted(thread.messages, "message"), f"{text.age(thread.updated_at)} ago"
    return _choice(thread.thread_id, thread.agent, owner, size, age)
