"""One run as a tree: its steps, and under them the runs that it started."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rich.text import Text
from textual.binding import Binding

from kernova_client.protocol.base import Page
from kernova_client.protocol.runs import Prompt, Run, Started, Step, Usage
from kernovad.tui import dialogs, text
from kernovad.tui.listing import Listing
from kernovad.tui.pager import PAGE
from kernovad.tui.recorded import Reply, arguments_of, reply_of, result_of, thinking_of, tool_call_of
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line
from kernovad.tui.views import runs

# Each run that is unfolded costs two calls on every refresh. The others unfold when they are opened.
_MAX_UNFOLDED = 25


@dataclass
class Node:
    run: Run
    step: Step | None = None
    branch: str = ""
    """The lines that join it to its parent."""
    children: list["Node"] = field(default_factory=list)

    @property
    def usage(self) -> Usage | None:
        if self.step is None:
            return self.run.usage
        reply = reply_of(self.step)
        return reply.usage if reply else None

    @property
    def time(self) -> str:
        if self.step is None:
            return text.took(self.run.started_at, self.run.ended_at)
        return text.took(self.step.started_at, self.step.ended_at or self.run.ended_at)

    @property
    def status(self) -> str:
        step = self.step
        if step is None:
            return self.run.status
        if step.status == "started":
            return self.run.status if self.run.status in ("waiting", "cancelled", "failed") else "running"
        result = result_of(step)
        return "failed" if result and result.error else step.status

    @property
    def label(self) -> Text:
        name, summary = self._name_and_summary()
        attempts = f" (attempt {self.step.attempt})" if self.step and self.step.attempt > 1 else ""
        title = text.cell(name + attempts, "" if self.step else "bold blue")
        return Text.assemble(
            (self.branch, MUTED), text.mark(self.status), " ", title, " ", text.cell(summary, MUTED)
        )

    def _name_and_summary(self) -> tuple[str, object]:
        run, step = self.run, self.step
        if step is None:
            return f"{run.kind} {run.name}", runs.subject(run)
        if step.error:
            return step.name, step.error.message
        if reply := reply_of(step):
            calls = ", ".join(call.name for call in reply.message.tool_calls)
            return "model", f"calls {calls}" if calls else reply.message.content
        if call := tool_call_of(run, step):
            result = result_of(step)
            return f"tool {call.name}", "held for approval" if result and result.held else arguments_of(call)
        if step.key.startswith("approval:"):
            return "approval", step.result
        return step.name, None if step.name.endswith(step.key) else step.key


class Steps(Listing[Node]):
    TITLE = "Steps"
    ABOUT = "The steps of one run, and the runs that it started"
    EMPTY = ("There is no such run.",)
    ROW_ACTIONS = ("cancel", "retry", "prompt", "fork")
    BINDINGS = [
        *runs.RUN_KEYS,
        Binding("p", "prompt", "prompt", tooltip="Show what the model was sent"),
        Binding("f", "fork", "fork", tooltip="Run again from this step, with another model or instructions"),
    ]

    def __init__(self, session: Session) -> None:
        columns = [
            Column[Node]("Step", lambda node: node.label),
            Column[Node]("Time", lambda node: node.time, 7, right=True),
            Column[Node]("Tokens", lambda node: text.tokens(node.usage), 6, right=True),
            Column[Node]("Cost", lambda node: text.cost(node.usage), 8, right=True),
        ]
        super().__init__(session, columns)
        self._opened: list[str] = []
        self._prompt: tuple[Hashable, Prompt] | None = None
        """The last one that was asked for, by its row's key."""

    def enter(self, item: str | None) -> None:
        super().enter(item)
        if item:
            self._opened = [item]
            self.narrow("", None)

    def leave_mode(self) -> bool:
        if super().leave_mode():
            return True
        if len(self._opened) == 1:
            return False
        self._opened.pop()
        self.narrow("", None)
        return True

    def tick(self) -> None:
        if self.table.rows and self.table.rows[0].run.ended_at is None:
            self.mark_stale()

    def caption(self) -> str:
        return " > ".join(["Steps", *self._opened[-2:]])

    def summary(self) -> str:
        return "esc goes back"

    async def fetch(self, cursor: str | None) -> Page[Node]:
        root = Node(await self.kernel.runs.get(self._opened[-1]))
        queue, unfolded = [root], 0
        while queue and unfolded < _MAX_UNFOLDED:
            node, unfolded = queue.pop(0), unfolded + 1
            if node is not root:
                node.run = await self.kernel.runs.get(node.run.run_id)
            page = await self.kernel.runs.list(parent_id=node.run.run_id, limit=PAGE)
            children = [Node(child) for child in reversed(page.items)]
            steps = [Node(node.run, step) for step in node.run.steps]
            node.children = sorted(
                steps + children, key=lambda each: each.step.started_at if each.step else each.run.created_at
            )
            queue += children
        return Page(list(_flatten(root, "")))

    def key(self, row: Node) -> Hashable:
        return row.run.run_id, row.step.key if row.step else None

    def heading(self, row: Node) -> str:
        return f"{row.step.name} · {row.step.key}" if row.step else row.run.run_id

    def describe(self, row: Node) -> Iterable[Line]:
        step = row.step
        if self._prompt and self._prompt[0] == self.key(row) and self.has_class("zoomed"):
            return _describe_prompt(self._prompt[1])
        if step is None:
            return runs.describe_run(row.run)
        if reply := reply_of(step):
            return text.fields(_about_reply(reply))
        call, result = tool_call_of(row.run, step), result_of(step)
        error = step.error or (result and result.error)
        return text.fields(
            {
                "Error": error and error.message,
                "Arguments": call and arguments_of(call),
                "Result": result.output if result and not result.held else step.result,
                "Late result": step.late_result,
                "Started": text.local(step.started_at),
            }
        )

    def allows(self, action: str, row: Node) -> bool:
        if action == "prompt":
            return row.step is not None and row.step.name == "model.call"
        if action == "fork":
            return row.run.kind == "ask" and (
                row.step is None or row.step.key.startswith(("model:", "tool:"))
            )
        return runs.run_allows(action, row.run)

    def action_prompt(self) -> None:
        row = self.row

        def show(prompt: Prompt) -> None:
            self._prompt = self.key(row), prompt
            if not self.has_class("zoomed"):
                self.action_zoom()
            self.detail.show(self.describe(row))

        self.act(lambda: self.kernel.runs.prompt(row.run.run_id, row.step.key if row.step else None), show)

    def action_fork(self) -> None:
        run_id, at = self.row.run.run_id, self.row.step.key if self.row.step else "model:0"

        def open_fork(started: Started) -> str:
            self._opened.append(started.run_id)
            self.narrow("", None)
            return "Forked."

        def fork(model: str, instructions: str) -> None:
            changes: dict[str, Any] = {
                "model": model.strip() or None,
                "instructions": instructions.strip() or None,
            }
            self.act(lambda: self.kernel.runs.fork(run_id, at, **changes), open_fork)

        def ask_instructions(model: str) -> None:
            dialog = dialogs.Prompt("With which instructions?", "Leave this empty for the same")
            self.open_dialog(dialog, lambda instructions: fork(model, instructions))

        self.open_dialog(
            dialogs.Prompt(f"Fork at {at}, with which model?", "provider/model, or empty for the same"),
            ask_instructions,
        )

    def action_open(self) -> None:
        if self.row.step or self.table.cursor == 0:
            self.action_zoom()
        else:
            self._opened.append(self.row.run.run_id)
            self.narrow("", None)

    def action_cancel(self) -> None:
        runs.cancel(self, self.row.run)

    def action_retry(self) -> None:
        runs.retry(self, self.row.run)


def _flatten(node: Node, indent: str) -> Iterable[Node]:
    yield node
    for child in node.children:
        last = child is node.children[-1]
        child.branch = indent + ("└─" if last else "├─")
        yield from _flatten(child, indent + ("  " if last else "│ "))


def _describe_prompt(prompt: Prompt) -> Iterator[Line]:
    yield from text.fields({"Model": prompt.model, "Tools": ", ".join(tool.name for tool in prompt.tools)})
    for message in prompt.messages:
        files = [f"[Attached: {file.name}]" for file in message.attachments]
        calls = [f"[Calls {call.name} with {call.arguments}]" for call in message.tool_calls]
        yield from text.fields(
            {message.role.capitalize(): "\n".join(filter(None, [message.content, *files, *calls]))}
        )


def _about_reply(reply: Reply) -> dict[str, object]:
    usage = f"{reply.usage.input_tokens:,} tokens in, {reply.usage.output_tokens:,} out"
    return {
        "Model": text.joined(reply.model, usage, text.cost(reply.usage)),
        "Thinking": thinking_of(reply.message),
        "Reply": reply.message.content,
        "Calls": "\n".join(f"{call.name} {call.arguments}" for call in reply.message.tool_calls),
    }
