"""Prints a run's feed for a person: the model's text as it is written, and one line for each other event."""

import click

from kernova_client.agent_events import event_detail
from kernova_client.protocol import agent_events as events
from kernovad.cli.output import plain

_ONLY_IN_JSON = (events.ConfigEvent, events.TranscriptEvent, events.LlmCallEvent, events.ThoughtEvent)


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
        elif not isinstance(event, _ONLY_IN_JSON):
            self._print_line(speaker + _summary(event))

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


def _summary(event: events.AgentEvent) -> str:
    match event:
        case events.InterruptEvent():
            return f"{event.approval.tool} waits for approval: kernovad approvals approve {event.approval.id}"
        case events.LifecycleEvent():
            return f"{event.approval.tool} is {event.approval.status}" if event.approval else event.status
        case events.KillEvent():
            return "cancelled"
    return f"{event.type}: {' '.join(event_detail(event).split())}"
