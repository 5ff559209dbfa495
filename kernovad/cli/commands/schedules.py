import sys
from collections.abc import Sequence
from typing import Any, get_args
from zoneinfo import ZoneInfo

import click

from kernova_client.protocol.schedules import Misfire, Overlap, Schedule
from kernovad.cli.options import Choice, Options, app_option, goal_options, milliseconds, paged, with_options
from kernovad.cli.output import local_time, print_page, print_result
from kernovad.cli.rules import describe_firing, describe_target, rule_commands
from kernovad.config.zone_names import zone_name

_timezone_option = click.option(
    "--timezone", help="An IANA name. Default: the owner's, or else the daemon's."
)


@click.group(commands=rule_commands("schedule"))
def schedules() -> None:
    """Add, list, pause, fire and preview schedules."""


@schedules.command()
@click.argument("name")
@click.argument("cron", required=False)
@click.option("--delay-ms", type=milliseconds, help="Fire once, after this long, in place of a cron line.")
@goal_options
@_timezone_option
@click.option("--misfire", type=Choice(get_args(Misfire)), default="once", show_default=True)
@click.option("--overlap", type=Choice(get_args(Overlap)), default="skip", show_default=True)
@with_options
def add(options: Options, name: str, **fields: Any) -> None:
    """Give an agent a goal by a cron line."""
    if not fields["goal"]:
        raise click.UsageError(
            "Give a --goal. A schedule with a handler is defined by the script that serves it."
        )
    defined = options.run(lambda client: client.get_kernel().schedules.define(name=name, **fields))
    print_result(options, defined, f"Stored the schedule `{name}`.")


@schedules.command("list")
@click.option("--app", help="Only this app's. The daemon's own are under `kernova`.")
@paged
@with_options
def list_schedules(options: Options, **query: Any) -> None:
    """List schedules."""

    def row(each: Schedule) -> Sequence[object]:
        timing = each.cron or (f"once, after {each.delay_ms} ms" if each.delay_ms is not None else "")
        upcoming = "paused" if each.paused else local_time(each.next_at)
        if each.backoff_until:
            upcoming = f"backs off until {local_time(each.backoff_until)}"
        return (
            each.name,
            each.app,
            f"{timing} {each.timezone or ''}",
            describe_target(each),
            upcoming,
            describe_firing(each.last),
        )

    page = options.run(lambda client: client.get_kernel().schedules.list(**query))
    print_page(options, page, ["Name", "App", "When", "Target", "Next", "Last"], row, "No schedules.")


@schedules.command()
@click.argument("cron")
@_timezone_option
@click.option("--count", default=5, show_default=True)
@with_options
def preview(options: Options, cron: str, timezone: str | None, count: int) -> None:
    """Show the next due times of a cron line."""
    times = options.run(
        lambda client: client.get_kernel().schedules.preview(cron=cron, timezone=timezone, count=count)
    )
    zone = ZoneInfo(zone_name(timezone)) if timezone else None
    print_result(
        options, times, "\n".join(f"{time.astimezone(zone):%a %Y-%m-%d %H:%M:%S %Z}" for time in times)
    )


@schedules.command()
@click.argument("name")
@app_option
@with_options
def pause(options: Options, name: str, app: str | None) -> None:
    """Stop a schedule until it is resumed."""
    schedule = options.run(lambda client: client.get_kernel().schedules.pause(name, app=app))
    print_result(options, schedule, f"Paused `{name}`.")


@schedules.command()
@click.argument("name")
@app_option
@with_options
def resume(options: Options, name: str, app: str | None) -> None:
    """Resume a schedule from its next due time."""
    schedule = options.run(lambda client: client.get_kernel().schedules.resume(name, app=app))
    print_result(options, schedule, f"Resumed `{name}`. Next: {local_time(schedule.next_at) or 'never'}.")


@schedules.command()
@click.argument("name")
@app_option
@with_options
def fire(options: Options, name: str, app: str | None) -> None:
    """Start a schedule's run now, and print its id. Exits with 1 if it neither starts nor is queued."""
    firing = options.run(lambda client: client.get_kernel().schedules.fire(name, app=app))
    reason = firing.error.message if firing.error else "Its last run has not ended."
    print_result(options, firing, firing.run_id or f"Not started ({firing.outcome}). {reason}")
    sys.exit(firing.outcome not in ("fired", "queued"))
