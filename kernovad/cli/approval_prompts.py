"""Prompts at the terminal for a run's approvals."""

import asyncio
import contextlib
import os
import sys
import termios
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import click
import msgspec

from kernova_client import Approval, Conflict, Kernova
from kernova_client.protocol.events import Event
from kernovad.cli.output import plain

R = TypeVar("R")


def with_approval_prompts(
    run_id: str, work: Callable[[Kernova], Awaitable[R]]
) -> Callable[[Kernova], Awaitable[R]]:
    """Wrap `work`, which starts the run. With no terminal, the daemon's notice says how to approve from elsewhere."""

    async def prompted(app: Kernova) -> R:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return await work(app)
        prompter = _Prompter(app, run_id)
        app._client.notices.muted.add("approval")
        app.get_kernel().events.subscribe("approval.*", prompter.on_event)
        try:
            return await work(app)
        finally:
            for prompt in prompter.prompts.values():
                prompt.cancel()

    return prompted


class _Prompter:
    def __init__(self, app: Kernova, run_id: str) -> None:
        self.prompts: dict[str, asyncio.Task[None]] = {}
        self._kernel = app.get_kernel()
        self._run_id = run_id
        self._terminal = asyncio.Lock()

    async def on_event(self, event: Event) -> None:
        approval = msgspec.convert(event.data, Approval)
        if approval.status == "pending" and await self._is_in_run_tree(approval.run_id):
            self.prompts[approval.id] = asyncio.create_task(self._decide(approval))
        elif prompt := self.prompts.pop(approval.id, None):
            prompt.cancel()
            click.echo(f"\n[The call to {plain(approval.tool)} is now {approval.status}.]", err=True)

    async def _is_in_run_tree(self, run_id: str | None) -> bool:
        while run_id and run_id != self._run_id:
            run_id = (await self._kernel.runs.get(run_id)).parent_id
        return run_id is not None

    async def _decide(self, approval: Approval) -> None:
        async with self._terminal:
            arguments = msgspec.json.format(msgspec.json.encode(approval.arguments)).decode()
            click.echo(plain(f"\n{approval.message}\n{arguments}"), err=True)
            decision = await _ask_for_decision()
        del self.prompts[approval.id]
        # Someone else may have decided first.
        with contextlib.suppress(Conflict):
            await self._kernel.approvals.decide(approval.id, **decision)


async def _ask_for_decision() -> dict[str, Any]:
    while True:
        word, _, rest = (await _read("Approve? [y]es, [a]lways, [e]dit, or [N]o and any reason: ")).partition(
            " "
        )
        word = word.lower().rstrip(",.:")
        if word in ("y", "yes"):
            return {"decision": "approve"}
        if word in ("a", "always"):
            return {"decision": "approve", "always": True}
        if word in ("", "n", "no"):
            return {"decision": "deny", "reason": rest.strip() or None}
        if word in ("e", "edit"):
            try:
                edited = msgspec.json.decode(
                    await _read("Arguments, as one line of JSON: "), type=dict[str, Any]
                )
            except msgspec.DecodeError as error:
                click.echo(f"That is not a JSON object: {error}.", err=True)
            else:
                return {"decision": "approve", "arguments": edited}


async def _read(question: str) -> str:
    """Read a line from the terminal. Unlike `input`, this can be cancelled."""
    loop, terminal, typed = asyncio.get_running_loop(), sys.stdin.fileno(), asyncio.Event()
    # Discard earlier keystrokes, so that they cannot answer a question that had not been shown.
    termios.tcflush(terminal, termios.TCIFLUSH)
    click.echo(question, nl=False, err=True)
    loop.add_reader(terminal, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(terminal)
    return os.read(terminal, 2**16).decode(errors="replace").strip()
