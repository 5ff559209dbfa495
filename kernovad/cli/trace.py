"""The trace that `kernova dev` prints: one line for each event that matters to a developer."""

import asyncio
import logging
import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec

from kernova_client import Kernova, KernovaConfig
from kernova_client._wire import SOCKET_NAME
from kernova_client.kernel import Kernel
from kernova_client.protocol.daemon import Status
from kernova_client.protocol.events import Event
from kernova_client.protocol.web import LINK, CreateLink, Link
from kernovad.cli.options import Options
from kernovad.cli.output import as_json, plain, print_json_line, shorten
from kernovad.events.catalog import is_listed, is_reserved
from kernovad.kinds import BUILT_IN_APP
from kernovad.project.messages import LoadError

_MAX_CHARS = 300
_MAX_REPLAYED = 1000
_COLOURS = {
    "Agent": "cyan",
    "Approval": "yellow",
    "Channel": "magenta",
    "Tool": "blue",
    "Project": "green",
    "Plugin": "green",
}


class Line(NamedTuple):
    subject: str
    text: str
    is_failure: bool = False

    def __str__(self) -> str:
        """Continuation lines are indented, so that no outside text can be mistaken for a line of the trace."""
        colour = "red" if self.is_failure else _COLOURS.get(self.subject.partition(":")[0])
        label = click.style(plain(f"[{' '.join(self.subject.split())}]"), fg=colour, bold=True)
        return f"{label} " + "\n    ".join(plain(self.text).splitlines())


class Trace:
    def __init__(self, data_dir: Path, options: Options) -> None:
        self._url = f"unix://{data_dir / SOCKET_NAME}"
        self._as_json = options.json
        self._flags = f" --data-dir {shlex.quote(str(data_dir))}" if options.data_dir else ""

    def saved(self, names: list[str]) -> None:
        if not self._as_json:
            click.echo(Line("Project", f"Reloading, for {_short(', '.join(names))}"))

    async def follow(self) -> None:
        config = KernovaConfig(name="kernova dev", url=self._url)
        async with await Kernova._open(config, may_start=False) as app:
            app._client.notices.muted.add("approval")
            kernel, incoming = app.get_kernel(), asyncio.Queue[Event](1)
            status = await kernel.daemon.status()
            if not self._as_json:
                await self._print_banner(
                    kernel, status, await app._client.connection.send(LINK, CreateLink())
                )
            # Replay recent events, since the project loads and runs resume before this can subscribe.
            recent = (await kernel.events.list(newest_first=True, limit=_MAX_REPLAYED)).items
            since = [event.seq - 1 for event in recent if event.timestamp >= status.started_at]
            await kernel.events.subscribe("*", incoming.put, after=min(since, default=None))
            while True:
                await self._show(kernel, await incoming.get())

    async def _print_banner(self, kernel: Kernel, status: Status, link: Link) -> None:
        url, model = status.components["gateway"]["url"], status.model or "none"
        click.echo(Line("Daemon", f"Listening on {url}, with the model {model}. Ctrl-C stops it."))
        click.echo(Line("Daemon", f"Chat in a browser: {link.url}"))
        for approval in (await kernel.approvals.list()).items:
            if approval.created_at < status.started_at:
                click.echo(self._approval_line(msgspec.to_builtins(approval)))

    async def _show(self, kernel: Kernel, event: Event) -> None:
        if self._as_json:
            print_json_line(event)
        elif event.type == "approval.requested":
            click.echo(self._approval_line(event.data))
        else:
            for line in describe(event):
                click.echo(line)
            if event.type == "daemon.project.loaded":
                for channel in (await kernel.channels.list(app=event.data["app"])).items:
                    if channel.url:
                        click.echo(Line(f"Channel: {channel.name}", channel.url))

    def _approval_line(self, approval: dict[str, Any]) -> Line:
        # The arguments are never shortened: what is left out could be the part that matters.
        return Line(
            "Approval",
            f"{approval['message']} {as_json(approval['arguments'])}\n"
            f"kernova approvals approve {approval['id']}{self._flags}",
        )


def describe(event: Event) -> Iterator[Line]:
    data = event.data
    match event.type.split("."):
        case ["daemon", "project" | "plugin" as kind, change]:
            subject = "Project" if kind == "project" else f"Plugin: {data['app'].partition(':')[2]}"
            yield from _host_lines(subject, change, data)
        case ["channel", "message", *_]:
            text = f"Received a message from {_short(data['sender'])}: {_short(data['content'])}"
            yield Line(f"Channel: {data['channel']}", text)
        case ["channel", "send", "completed"]:
            yield Line(f"Channel: {data['name']}", "Sent a message")
        case ["trigger" | "schedule" | "watcher" as rule, "fired"] if data["app"] != BUILT_IN_APP:
            yield Line(f"{rule.title()}: {data['name']}", "Fired")
        case ["trigger" | "schedule" | "watcher" as rule, "skipped" | "undelivered" as change]:
            cause = data["error"]["message"] if data["error"] else data["reason"]
            yield Line(f"{rule.title()}: {data['name']}", f"{change.title()}: {cause}", bool(data["error"]))
        case ["intent", "created"]:
            yield Line(f"Agent: {data['agent']}", "Goal: " + _short(data["goal"].partition("\n\n")[0]))
        case ["intent", "completed"]:
            yield Line(f"Agent: {data['name']}", f"Response: {data['answer']}")
        case ["tool", "called"]:
            yield Line(f"Tool: {data['tool']}", f"Called with {_short(as_json(data['arguments']))}")
        case ["tool", "completed"]:
            yield Line(f"Tool: {data['tool']}", f"Returned {_short(data['output'])}")
        case ["tool", "failed"]:
            yield Line(f"Tool: {data['tool']}", f"Failed: {data['error']['message']}", is_failure=True)
        case ["approval", "decided"]:
            yield Line("Approval", f"The call to `{data['tool']}` was {data['status']}.")
        case ["workflow", "step", change]:
            yield Line(f"Step: {data['step']}", change.title(), change == "failed")
        case ["task" | "workflow" as kind, "added" | "started" | "completed" as change]:
            yield Line(f"{kind.title()}: {data['name']}", change.title())
        case ["notification"]:
            yield Line("Notification", data["message"])
        case [family, *_, "failed" | "cancelled" as change] if is_listed(event.type) and "name" in data:
            subject = f"{'Agent' if family == 'intent' else family.title()}: {data['name']}"
            cause = f": {data['error']['message']}" if data.get("error") else ""
            yield Line(subject, change.title() + cause, is_failure=True)
        case _ if not is_reserved(event.type):
            yield Line(f"Event: {event.type}", _short(as_json(data)))


def _host_lines(subject: str, change: str, data: dict[str, Any]) -> Iterator[Line]:
    if change == "loaded":
        names = defaultdict(list)
        for each in data["definitions"]:
            if each["kind"] != "message":
                names[each["kind"]].append(each["name"])
        listed = (f"{kind}s: {', '.join(names[kind])}" for kind in sorted(names))
        yield Line(subject, "\n".join(["Loaded" if names else "Loaded, and it defines nothing", *listed]))
        yield from (Line(subject, warning, is_failure=True) for warning in data["warnings"])
    elif change == "failed":
        problem = LoadError(data["message"], data["file"], data["line"])
        meanwhile = (
            "The last good version is still serving." if data["serving"] else "It is not being served."
        )
        yield Line(subject, f"{problem}\n{meanwhile}", is_failure=True)
    else:
        yield Line(subject, f"Its process ended with the status {data['status']}. It will start again.", True)


def _short(text: str) -> str:
    return shorten(text, _MAX_CHARS)


def log_handler(debug: bool) -> logging.Handler:
    """A handler for the daemon's log, which drops what the trace already shows."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("[Daemon] %(message)s"))
    if not debug:
        handler.setLevel(logging.WARNING)
        handler.addFilter(lambda record: record.name != "kernovad.project.supervisor")
    return handler
