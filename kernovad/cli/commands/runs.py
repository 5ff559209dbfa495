import sys
from collections.abc import Sequence
from typing import Any

import click

from kernova_client import Kernova
from kernova_client.protocol.base import Page
from kernova_client.protocol.runs import Prompt, Run
from kernovad.cli.feed_printer import FeedPrinter
from kernovad.cli.options import (
    Options,
    json_object,
    json_value,
    milliseconds,
    paged,
    status_option,
    with_options,
)
from kernovad.cli.output import (
    as_json,
    local_time,
    print_fields,
    print_json,
    print_json_line,
    print_page,
    print_result,
    print_table,
    shorten,
)


@click.group()
def runs() -> None:
    """List, show, follow, cancel, retry, fork and dismiss runs of any kind."""


@runs.command("list")
@status_option
@click.option("--kind", help="Such as ask, task or schedule.")
@click.option("--app")
@click.option("--thread", "thread_id", metavar="ID", help="Only the asks on this thread.")
@click.option("--metadata", type=json_object, help="Only the asks whose metadata has these entries.")
@paged
@with_options
def list_runs(options: Options, **filters: Any) -> None:
    """List runs, newest first."""
    page = options.run(lambda client: client.get_kernel().runs.list(**filters))
    print_runs(options, page, "No runs.")


@runs.command()
@click.argument("run_id")
@click.option(
    "--prompt",
    "step",
    is_flag=False,
    flag_value="",
    metavar="[STEP]",
    help="Print the request of a model call, such as model:0. Default: the last.",
)
@with_options
def show(options: Options, run_id: str, step: str | None) -> None:
    """Show a run with its steps."""
    if step is None:
        _print_run(options, options.run(lambda client: client.get_kernel().runs.get(run_id)))
    else:
        prompt = options.run(lambda client: client.get_kernel().runs.prompt(run_id, step or None))
        print_result(options, prompt, _prompt_text(prompt))


@runs.command()
@click.argument("run_id")
@click.option("--timeout-ms", type=milliseconds)
@with_options
def wait(options: Options, run_id: str, timeout_ms: int | None) -> None:
    """Wait until a run ends. Exits with 1 unless it has completed."""
    run = options.run(lambda client: client.get_kernel().runs.wait(run_id, timeout_ms=timeout_ms))
    _print_run(options, run)
    sys.exit(run.status != "completed")


@runs.command()
@click.argument("run_id")
@click.option("--after", default=0, metavar="SEQ", help="Start after this event.")
@with_options
def follow(options: Options, run_id: str, after: int) -> None:
    """Print a run's text, tool calls, progress and approvals until it ends. Exits with 1 unless it completes.

    Ctrl-C leaves the run going.
    """
    _follow(options, run_id, after)


def _follow(options: Options, run_id: str, after: int) -> None:
    printer = FeedPrinter(run_id)

    async def follow_to_end(app: Kernova) -> Run:
        app._client.notices.muted.add("approval")
        async for event in app.get_run(run_id).events(after=after):
            (print_json_line if options.json else printer.print)(event)
        return await app.get_kernel().runs.get(run_id)

    try:
        sys.exit(options.run(follow_to_end).status != "completed")
    finally:
        printer.end_line()


@runs.command()
@click.argument("run_id")
@with_options
def cancel(options: Options, run_id: str) -> None:
    """Cancel a run and its descendants, unless it has ended."""
    run = options.run(lambda client: client.get_kernel().runs.cancel(run_id))
    print_result(options, run, f"{run_id} is {run.status}.")


@runs.command()
@click.argument("run_id")
@with_options
def retry(options: Options, run_id: str) -> None:
    """Resume a failed or cancelled run from its recorded steps."""
    run = options.run(lambda client: client.get_kernel().runs.retry(run_id))
    print_result(options, run, f"{run_id} is {run.status}.")


@runs.command()
@click.argument("run_id")
@click.option("--at", default="model:0", metavar="STEP", help="The first step to make again.")
@click.option("--model", metavar="PROVIDER/MODEL")
@click.option("--instructions", help="In place of the agent's.")
@click.option("--dry-run", is_flag=True, help="Run no tool.")
@with_options
def fork(options: Options, **fields: Any) -> None:
    """Run an agent again from one of its steps, as a new run, and follow that. Its side effects need approval."""
    started = options.run(lambda client: client.get_kernel().runs.fork(**fields))
    click.echo(f"Forked as {started.run_id}.", err=True)
    _follow(options, started.run_id, 0)


@runs.command()
@click.argument("run_id")
@click.argument("name")
@click.argument("data", default="true", type=json_value, metavar="[JSON]")
@with_options
def signal(options: Options, run_id: str, name: str, data: object) -> None:
    """Send a signal to a durable function, which takes it with `ctx.receive`."""
    print_result(
        options, options.run(lambda client: client.get_kernel().runs.signal(run_id, name, data)), "Sent."
    )


@runs.command()
@click.argument("run_id", required=False)
@click.option("--name", help="Every failed run of this handler or agent.")
@click.option("--all", is_flag=True, help="Every failed run.")
@with_options
def dismiss(options: Options, **fields: Any) -> None:
    """Take failed runs off the problem list. A failed task is kept until it is retried or dismissed."""
    if sum(map(bool, fields.values())) != 1:
        raise click.UsageError("Give one of RUN_ID, --name and --all.")
    dismissed = options.run(lambda client: client.get_kernel().runs.dismiss(**fields))
    print_result(options, dismissed, f"Dismissed {dismissed.count} run{'s' * (dismissed.count != 1)}.")


def print_runs(options: Options, page: Page[Run], empty: str) -> None:
    def row(run: Run) -> Sequence[object]:
        note = run.error.message if run.error else ""
        if run.waiting_on:
            note = f"waits on {', '.join(run.waiting_on)}"
        created = local_time(run.created_at)
        return run.run_id, run.kind, run.name, run.status, run.priority, created, shorten(note)

    print_page(options, page, ["Id", "Kind", "Name", "Status", "Priority", "Created", "Note"], row, empty)


def _prompt_text(prompt: Prompt) -> str:
    lines = [
        f"{prompt.step}, to {prompt.model}",
        f"Tools: {', '.join(t.name for t in prompt.tools) or 'none'}",
    ]
    if prompt.break_reason:
        lines.append(f"Break: {prompt.break_reason}")
    for message in prompt.messages:
        lines += ["", f"--- {message.role}", *filter(None, [message.content])]
        lines += [f"[Attached: {file.name}]" for file in message.attachments]
        lines += [f"[Calls {call.name} with {call.arguments}]" for call in message.tool_calls]
    return "\n".join(lines)


def _print_run(options: Options, run: Run) -> None:
    if options.json:
        print_json(run)
        return
    fields = {
        "Run": f"{run.run_id} ({run.kind} {run.name})",
        "Status": run.status,
        "Waits on": ", ".join(run.waiting_on),
        "Owner": run.owner,
        "App": run.app,
        "Parent": run.parent_id,
        "Created": local_time(run.created_at),
        "Ended": local_time(run.ended_at),
        "Input": as_json(run.input),
        "Output": run.status == "completed" and as_json(run.output),
        "Error": run.error and f"{run.error.message} ({run.error.code})",
        "Tokens": run.usage.total_tokens,
    }
    print_fields({label: value for label, value in fields.items() if value})
    if run.steps:
        click.echo()
        rows = (
            (
                step.key,
                step.name,
                step.status,
                step.attempt,
                shorten(step.error.message if step.error else as_json(step.result)),
            )
            for step in run.steps
        )
        print_table(["Step", "Name", "Status", "Attempt", "Result"], rows, empty="")
