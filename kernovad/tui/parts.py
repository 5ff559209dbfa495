"""Builds the parts of a transcript from a thread's messages or from a run's steps."""

import contextlib
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from rich.text import Text

from kernova_client._terminal import plain
from kernova_client.protocol.messages import Message, ToolCall
from kernova_client.protocol.runs import Run
from kernovad.tui import text
from kernovad.tui.recorded import arguments_of, reply_of, result_of, thinking_of
from kernovad.tui.text import MUTED

_THINKING_SHOWN = 220
_OUTPUT_LINES_SHOWN = 8
_UNFINISHED = {
    "running": "This turn is still running…",
    "awaiting_approval": "This turn waits for an approval.",
}


class Part(NamedTuple):
    kind: Literal["user", "answer", "thinking", "tool", "note", "error"]
    body: str | Text


def user_message(words: str) -> Part:
    return Part("user", plain(words))


def written(thinking: str, answer: str, *, unfold: bool) -> Iterator[Part]:
    if thinking.strip():
        whole = unfold or len(thinking) <= _THINKING_SHOWN
        shown = thinking.strip() if whole else "…" + " ".join(thinking[-_THINKING_SHOWN:].split())
        yield Part("thinking", plain(shown))
    if answer.strip():
        yield Part("answer", plain(answer))


def of_history(messages: Iterable[Message], *, unfold: bool) -> Iterator[Part]:
    messages = list(messages)
    results = {message.tool_call_id: message.content for message in messages if message.role == "tool"}
    last_reply = next((message for message in reversed(messages) if message.role == "assistant"), None)
    for message, following in itertools.pairwise([*messages, Message("user", "")]):
        if message.role == "user":
            yield user_message(message.content)
        elif message.role == "system":
            yield Part("note", text.cell(message.content, MUTED))
        elif message.role == "assistant":
            yield from written(thinking_of(message), message.content, unfold=unfold)
            for call in message.tool_calls:
                result = results.get(call.id, "")
                status = "failed" if result.startswith("Error: ") else "completed"
                if message.status and message is last_reply:
                    status = "waiting" if message.status == "awaiting_approval" else "running"
                yield _tool(call, status, result)
        for attachment in message.attachments:
            yield Part("note", text.cell(f"attached: {attachment.name}", MUTED))
        if message.status and following.status != message.status:
            yield Part("note", Text(_UNFINISHED[message.status], "yellow"))


def of_run(run: Run, *, unfold: bool) -> Iterator[Part]:
    for step in run.steps:
        if reply := reply_of(step):
            yield from written(thinking_of(reply.message), reply.message.content, unfold=unfold)
            for index, call in enumerate(reply.message.tool_calls):
                key = f"{step.key.replace('model', 'tool', 1)}:{index}"
                status, result = _outcome(run, key)
                yield _tool(call, status, result)
                if status == "waiting":
                    # The call's own line may be cut short, and nobody should approve what they cannot read.
                    yield Part("error", Text(plain(call.arguments), "yellow"))


def waiting_approval(run: Run) -> str | None:
    """The id of the first approval that the run waits for."""
    waits = (step.key for step in run.steps if step.status == "started" and step.key.startswith("approval:"))
    return next((key.removeprefix("approval:") for key in waits if run.ended_at is None), None)


def _outcome(run: Run, key: str) -> tuple[str, object]:
    steps = {step.key: step for step in run.steps}
    last = next((step for step in reversed(run.steps) if f"{step.key}:".startswith(f"{key}:")), None)
    result = last and result_of(last)
    if result and not result.held:
        return ("failed", result.error.message) if result.error else ("completed", result.output)
    if run.ended_at:
        return "cancelled", None
    wait = steps.get(f"approval:{result.approval_id}") if result else None
    if result and (wait is None or wait.status == "started"):
        return "waiting", Text("waits for approval: ^r reviews it, or send /approve or /deny", "yellow")
    return "running", None


def _tool(call: ToolCall, status: str, result: object) -> Part:
    line = Text.assemble(
        text.mark(status), " ", text.cell(call.name, "blue"), " ", text.cell(arguments_of(call))
    )
    style = "red" if status == "failed" else MUTED
    outcome = (
        [result] if isinstance(result, Text) else [text.cell(each, style) for each in _output_lines(result)]
    )
    for number, each in enumerate(outcome if any(outcome) else ()):
        line.append_text(Text.assemble(("\n    " if number else "\n  └ ", MUTED), each))
    return Part("tool", line)


def _output_lines(output: object) -> list[object]:
    """Text, and what a command printed, as its first and last lines."""
    if isinstance(output, str) and output.startswith('{"exitCode"'):
        with contextlib.suppress(ValueError):
            output = json.loads(output)
    if isinstance(output, dict) and output.keys() >= {"exitCode", "stdout", "stderr"}:
        streams = (str(output[name]).strip("\n") for name in ("stdout", "stderr"))
        output = "\n".join(filter(None, [*streams, f"exit code {output['exitCode']}"]))
    if not isinstance(output, str):
        return [output]
    lines, half = output.strip("\n").splitlines(), _OUTPUT_LINES_SHOWN // 2
    hidden = len(lines) - _OUTPUT_LINES_SHOWN
    return [*lines[:half], f"… {hidden} more lines", *lines[-half:]] if hidden > 1 else [*lines]
