"""Prints a run's feed for a person: the model's text as it is written, and one line for each other event."""

import click

from kernova_client.protocol import agent_events as events
from kernovad.cli.output import plain
from kernovad.cli.work import as_json, brief


class FeedPrinter:
    def __init__(self, run_id: str) -> None:
        self._run_id = run_id
        self._step: tuple[str, str] | None = None
        """The run and the step whose text was printed last."""
        self._is_mid_line = False

    def print(self, event: events.AgentEvent) -> None:
        speaker = "" if event.run_id == self._run_id else f"{event.agent}: "
        if isinstance(event, events.TextEvent):
            self._print_text(event, speaker)
        elif summary := _summary(event):
            self._print_line(speaker + summary)

    def end_line(self) -> None:
        click.echo(nl=self._is_mid_line)
        self._is_mid_line = False

    def _print_text(self, event: events.TextEvent, speaker: str) -> None:
        if (event.run_id, event.step) != self._step:
            self.end_line()
            self._step = event.run_id, event.step
        elif event.offset == 0:
            self._print_line("The model started its reply again.")
        click.echo(plain(event.text if self._is_mid_line else speaker + event.text), nl=False)
        self._is_mid_line = not event.text.endswith("\n")

    def _print_line(self, text: str) -> None:
        self.end_line()
        click.secho(f"[{plain(text)}]", dim=True)


def _summary(event: events.AgentEvent) -> str | None:
    """None for the details of model calls, which only `--json` shows."""
    match event:
        case events.LifecycleEvent():
            return f"{event.approval.tool} is {event.approval.status}" if event.approval else event.status
        case events.ToolCallEvent():
            return f"{event.tool} {brief(as_json(event.arguments))}"
        case events.ToolResultEvent() if event.error:
            return f"{event.tool} failed: {brief(event.error.message)}"
        case events.ToolResultEvent():
            return f"{event.tool} gave {brief(event.output)}" if event.output else f"{event.tool} is done"
        case events.ProgressEvent():
            return event.text
        case events.InterruptEvent():
            return f"{event.approval.tool} waits for approval: kernovad approvals approve {event.approval.id}"
        case events.DelegationEvent():
            return f"delegated to {event.member}: {brief(event.task)}"
        case events.ReflectionEvent():
            return f"reviewed, with a score of {event.score:g}: {brief(event.feedback)}"
        case events.NotificationEvent():
            return event.message
        case events.ErrorEvent():
            return f"failed: {event.error.message}"
        case events.KillEvent():
            return "cancelled"
    return None
