"""The loop behind `kernovad chat`."""

import asyncio
import contextlib
import importlib
import io
import os
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path

import click

from kernova_client import Attachment, Kernova, KernovaConfig
from kernova_client._attachments import read_attachments
from kernova_client.errors import DaemonUnavailable, InvalidParams, KernovaError, StreamRestarted
from kernova_client.options import AskOptions
from kernova_client.protocol.base import DEFAULT, new_id
from kernova_client.protocol.events import Event
from kernovad.cli.approval_prompts import with_approval_prompts
from kernovad.cli.options import Options
from kernovad.cli.output import plain, print_json_line

_HELP = """\
/new           start a new conversation
/agent [NAME]  talk to another agent, or let Kernova choose
/model [NAME]  use another model, or the agent's own
/attach FILE   send a file with the next message
/exit          leave"""


@dataclass
class Conversation:
    thread: str | None
    owner: str | None
    agent: str | None
    app: str | None
    model: str | None
    attachments: list[Attachment] = field(default_factory=list)
    """For the next message."""

    def run_command(self, line: str) -> bool:
        """Carry out a command. Any other line, such as one that starts with a path, is for the agent."""
        command, _, argument = line.partition(" ")
        if command == "/new":
            self.thread, self.attachments = None, []
        elif command == "/agent":
            self.agent, self.app = argument.strip() or None, None
        elif command == "/model":
            self.model = argument.strip() or None
        elif command == "/attach":
            self._attach(argument.strip())
        elif command == "/help":
            _print_note(_HELP)
        else:
            return False
        return True

    def next_turn(self) -> AskOptions:
        self.thread = self.thread or new_id("chat")
        attachments, self.attachments = self.attachments, []
        return AskOptions(
            thread_id=self.thread,
            owner=self.owner,
            agent=self.agent,
            app=self.app,
            model=self.model,
            attachments=attachments,
            run_id=new_id("run"),
        )

    def _attach(self, argument: str) -> None:
        try:
            files = read_attachments(_paths(argument))
        except InvalidParams as error:
            # A script's next line would be sent without its file.
            if not sys.stdin.isatty():
                raise
            click.echo(f"Error: {plain(error.message)}", err=True)
            return
        self.attachments += files
        _print_note(f"[{', '.join(file.name for file in self.attachments)} will go with your next message.]")


def _paths(argument: str) -> list[Path]:
    """One path as it is typed, or several quoted as for a shell, which is how a terminal pastes dropped files."""
    if not argument:
        raise InvalidParams("Say which file: /attach FILE")
    words = [argument]
    # Unlike `Path`'s methods, these do not raise for an unknown `~user` or an overlong name.
    if not os.path.exists(os.path.expanduser(argument)):  # noqa: PTH110, PTH111
        with contextlib.suppress(ValueError):
            words = shlex.split(argument)
    return [Path(os.path.expanduser(word)) for word in words]  # noqa: PTH111


def converse(options: Options, conversation: Conversation) -> bool:
    """Chat until the input ends. Return false if the input is piped and a turn failed."""
    is_interactive, all_answered = sys.stdin.isatty(), True
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    # The event loop runs only during a turn. In between, readline has the terminal and Ctrl-C.
    with asyncio.Runner() as loop:
        config = KernovaConfig(name=DEFAULT, url=options.url, data_dir=options.data_dir)
        app = loop.run(Kernova._open(config))
        if is_interactive:
            with contextlib.suppress(ImportError):
                importlib.import_module("readline")
            _print_note("/help lists the commands. Ctrl-D leaves.")
        try:
            while (line := _read(is_interactive and not options.json)) is not None:
                if line and not conversation.run_command(line):
                    all_answered &= _take_turn(loop, app, line, conversation.next_turn(), options.json)
        finally:
            loop.run(app.close())
    if is_interactive and conversation.thread:
        _print_note(f"To carry on later: kernovad chat --thread {conversation.thread}")
    return is_interactive or all_answered


def _read(with_prompt: bool) -> str | None:
    try:
        line = input("> " if with_prompt else "").removeprefix("\ufeff").strip()
    except EOFError:
        return None
    except KeyboardInterrupt:
        if not with_prompt:
            raise
        click.echo()
        return ""
    return None if line in ("/exit", "/quit", "exit", "quit") else line


def _take_turn(loop: asyncio.Runner, app: Kernova, goal: str, turn: AskOptions, as_json: bool) -> bool:
    answer = _answer_as_json if as_json else _answer
    work = with_approval_prompts(str(turn["run_id"]), lambda app: answer(app, goal, turn))

    async def answered() -> bool:
        try:
            return await work(app)
        finally:
            app._subscriptions.unsubscribe_all()

    try:
        return loop.run(answered())
    except KeyboardInterrupt:
        # Run the event loop until the cancellation has been sent.
        loop.run(app.ready())
        if not sys.stdin.isatty():
            raise
        _print_note("\n[Stopped.]")
    except DaemonUnavailable:
        raise
    except KernovaError as error:
        click.echo(f"Error: {plain(error.message)}", err=True)
    return False


async def _answer_as_json(app: Kernova, goal: str, turn: AskOptions) -> bool:
    result = await app.ask(goal, **turn)
    print_json_line(result)
    return result.success


async def _answer(app: Kernova, goal: str, turn: AskOptions) -> bool:
    is_mid_line = False

    def end_line() -> None:
        nonlocal is_mid_line
        click.echo(nl=is_mid_line)
        is_mid_line = False

    async def show_call(event: Event) -> None:
        if event.run_id == turn["run_id"]:
            end_line()
            _print_note(f"[{event.data['tool']}]")

    app.get_kernel().events.subscribe("tool.called", show_call)
    while True:
        try:
            async for token in app.stream(goal, **turn):
                click.echo(plain(token), nl=False)
                is_mid_line = not token.endswith("\n")
            return True
        except StreamRestarted:
            end_line()
            _print_note("[The model started its reply again.]")
        finally:
            end_line()


def _print_note(text: str) -> None:
    click.secho(plain(text), dim=True, err=True)
