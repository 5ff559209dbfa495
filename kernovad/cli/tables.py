"""The tables of runs and firings, and the cells that schedules, triggers and watchers share."""

from collections.abc import Sequence

from kernova_client.protocol.base import Page
from kernova_client.protocol.rules import Firing, Rule
from kernova_client.protocol.runs import Run
from kernovad.cli.options import Options
from kernovad.cli.output import local_time, print_page, shorten


def print_runs(options: Options, page: Page[Run], empty: str) -> None:
    def row(run: Run) -> Sequence[object]:
        note = (
            f"waits on {', '.join(run.waiting_on)}"
            if run.waiting_on
            else run.error.message
            if run.error
            else ""
        )
        return (
            run.run_id,
            run.kind,
            run.name,
            run.status,
            run.priority,
            local_time(run.created_at),
            shorten(note),
        )

    print_page(options, page, ["Id", "Kind", "Name", "Status", "Priority", "Created", "Note"], row, empty)


def print_firings(options: Options, page: Page[Firing]) -> None:
    def row(firing: Firing) -> Sequence[object]:
        error = shorten(firing.error.message) if firing.error else ""
        cause = local_time(firing.due_at) or (f"event {firing.event_seq}" if firing.event_seq else "by hand")
        return (
            local_time(firing.time),
            cause,
            firing.outcome,
            firing.missed or "",
            firing.run_id,
            firing.status,
            error,
        )

    columns = ["Time", "For", "Outcome", "Missed", "Run", "Status", "Error"]
    print_page(options, page, columns, row, "It has not fired.")


def describe_target(rule: Rule) -> str:
    input = rule.target.input if isinstance(rule.target.input, dict) else {}
    kind = "handler" if rule.target.kind == "schedule" else rule.target.kind
    detail = input.get("handler") or input.get("goal") or input.get("workflow")
    return shorten(f"{kind}: {detail}" if detail else kind)


def describe_firing(firing: Firing | None) -> str:
    return f"{local_time(firing.time)} {firing.status or firing.outcome}" if firing else ""
