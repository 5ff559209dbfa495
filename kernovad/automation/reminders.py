"""`schedule`: the tool with which an agent sets reminders and recurring jobs, and the runs that they start."""

from datetime import datetime, tzinfo
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, structs

from kernova_client.errors import LimitExceeded, NotFound, ToolInputValidationError
from kernova_client.protocol.base import Value, new_id
from kernova_client.protocol.intents import Ask
from kernova_client.protocol.models import ModelRef
from kernova_client.protocol.rules import Target
from kernova_client.protocol.schedules import Schedule
from kernovad import timezones
from kernovad.agents.catalog import ancestor_asks
from kernovad.agents.requests import start_ask
from kernovad.automation.cron import Cron, check_steps
from kernovad.automation.registry import FiringContext
from kernovad.automation.reports import JOB
from kernovad.automation.rules import SCHEDULES, Stored, by_id
from kernovad.automation.schedules import Schedules
from kernovad.engine import Run, RunOptions, runs
from kernovad.kinds.send import SILENT
from kernovad.store import Reader, Tx
from kernovad.timezones import Timezones
from kernovad.tools.built_ins import Arguments, BuiltIn
from kernovad.tools.exposure import is_exposed
from kernovad.tools.source import Call, Commit

_MAX_PER_OWNER = 50
_MIN_PERIOD_MS = 60_000
_MAX_YEARS = 100
_GOAL_PREFIX = (
    "[The time has come for something that you scheduled for the user. Do it now; if it is a reminder, just "
    "remind them. Your answer is sent to them, so do not send it another way, and do not schedule it again. "
    f"Only if it says to keep quiet when there is nothing to report, and there is nothing, answer {SILENT}.]"
)


class ScheduleArguments(Arguments):
    """Create, list or cancel reminders and recurring jobs. When one is due you are given its `goal`, and your
    answer goes to this chat. Give `at` (local time, such as 2030-01-31T09:00) or `cron`. Cancel by `id`."""

    action: Literal["create", "list", "cancel"]
    goal: Annotated[str, Meta(max_length=4000)] = ""
    at: str = ""
    cron: str = ""
    id: str = ""


class Job(Value, kw_only=True):
    """A goal, with the agent and the rights of the run that scheduled it."""

    goal: str
    thread_id: str | None
    agent: str | None
    model: ModelRef | None
    guest: str | None
    user_app: str | None
    shared_only: bool
    exposed: bool


def start_job(tx: Tx, target: Target, firing: FiringContext, options: RunOptions) -> str:
    job = msgspec.convert(target.input, Job)
    ask = Ask(
        goal=f"{_GOAL_PREFIX}\n{job.goal}",
        type="action",
        agent=job.agent,
        model=job.model,
        metadata={firing.rule: firing.name, "scheduledIn": job.thread_id},
    )
    rights = structs.replace(
        options,
        guest=job.guest,
        user_app=job.user_app,
        shared_only=job.shared_only,
        exposed=job.exposed,
        from_model=True,
    )
    return start_ask(tx, ask, rights)


class Reminders:
    def __init__(self, schedules: Schedules, zones: Timezones) -> None:
        self._schedules = schedules
        self._zones = zones
        self.tool = BuiltIn("schedule", ScheduleArguments, self._call, opt_in=True)

    async def _call(self, call: Call, arguments: ScheduleArguments) -> Commit:
        action = {"create": self._create, "list": self._list, "cancel": self._cancel}[arguments.action]
        return Commit(lambda tx: action(tx, call.run, arguments))

    def _create(self, tx: Tx, run: Run, arguments: ScheduleArguments) -> dict[str, Any]:
        if not arguments.goal.strip() or bool(arguments.at) == bool(arguments.cron):
            raise ToolInputValidationError("Give a `goal`, and either `at` or `cron`. Nothing was scheduled.")
        if len(_of_owner(tx, run.owner)) >= _MAX_PER_OWNER:
            raise LimitExceeded(f"There are {_MAX_PER_OWNER} reminders and jobs already. Cancel one first.")
        zone_name = self._zones.name_of(run.owner, run.guest)
        timezone = None if zone_name[0] in "+-" else zone_name
        if arguments.cron:
            check_steps(arguments.cron)
            _check_period(Cron(arguments.cron, timezone), tx.now)

        # The outermost agent takes it up, so that the policies which bind this run bind that one.
        asks = list(ancestor_asks(tx, run))
        root = runs.require(tx, run.root_id)
        threads = (ask.thread_id or ask.metadata.get("scheduledIn") for ask, _ in reversed(asks))
        job = Job(
            goal=arguments.goal,
            thread_id=next((each for each in threads if isinstance(each, str)), None),
            agent=asks[-1][1].name if asks else None,
            model=asks[-1][0].model if asks else None,
            guest=run.guest,
            user_app=root.user_app,
            shared_only=bool(run.shared_only),
            exposed=is_exposed(tx, run),
        )
        spec = Schedule(
            name=new_id("job"),
            app=asks[-1][1].app if asks else run.app,
            owner=run.owner,
            description=arguments.goal,
            target=Target(JOB, msgspec.to_builtins(job)),
            cron=arguments.cron or None,
            delay_ms=_delay_ms(arguments.at, timezones.zone(zone_name), tx.now) if arguments.at else None,
            timezone=timezone,
        )
        self._schedules.define(tx, spec)
        return self._summary(SCHEDULES.require(tx, spec.app, spec.name, only_there=True))

    def _list(self, tx: Tx, run: Run, _arguments: ScheduleArguments) -> list[dict[str, Any]]:
        return [self._summary(rule) for rule in _visible_to(tx, run)]

    def _cancel(self, tx: Tx, run: Run, arguments: ScheduleArguments) -> str:
        rule = next((each for each in _visible_to(tx, run) if each.spec.name == arguments.id), None)
        if rule is None:
            raise NotFound(f"There is no reminder or job `{arguments.id}`. List them to see their ids.")
        SCHEDULES.catalog.remove(tx, rule.spec.app, rule.spec.name, only_there=True)
        return f"Cancelled: {rule.spec.description}"

    def _summary(self, rule: Stored[Schedule]) -> dict[str, Any]:
        spec = rule.spec
        zone_name = self._zones.name_of(spec.owner or "", spec.target.input["guest"])
        due = rule.next_at and datetime.fromtimestamp(rule.next_at / 1000, timezones.zone(zone_name))
        when = "paused" if rule.paused else f"{due:%A %Y-%m-%d %H:%M} ({zone_name})" if due else "now"
        summary = {"id": spec.name, "goal": spec.description, "next": when}
        # A job keeps the zone that it was made in, though its owner has moved.
        moved = {"cronTimezone": spec.timezone} if spec.timezone not in (None, zone_name) else {}
        return summary | ({"cron": spec.cron} | moved if spec.cron else {})


def _of_owner(db: Reader, owner: str) -> list[Stored[Schedule]]:
    sql = "SELECT id FROM rules WHERE kind = 'schedule' AND owner = ? AND name GLOB 'job_*' ORDER BY next_at"
    return [rule for (id,) in db.all(sql, (owner,)) if (rule := by_id(db, id)).spec.target.kind == JOB]


def _visible_to(db: Reader, run: Run) -> list[Stored[Schedule]]:
    """A run that may not see its owner's memories does not see the owner's own reminders either."""
    own = _of_owner(db, run.owner)
    return [rule for rule in own if not run.shared_only or rule.spec.target.input["sharedOnly"]]


def _delay_ms(at: str, zone: tzinfo, now: int) -> int:
    try:
        due = datetime.fromisoformat(at.strip())
        if ":" not in at:
            raise ValueError("It has no time of day")
        delay_ms = round((due if due.tzinfo else due.replace(tzinfo=zone)).timestamp() * 1000) - now
    except (ValueError, OverflowError):
        raise ToolInputValidationError(
            f"`{at}` is not a date with a time. Write it as 2030-01-31T09:00. Nothing was scheduled."
        ) from None
    if delay_ms > _MAX_YEARS * 366 * 86_400_000:
        raise ToolInputValidationError(f"{at} is over {_MAX_YEARS} years away. Nothing was scheduled.")
    if delay_ms <= 0:
        local = datetime.fromtimestamp(now / 1000, zone)
        raise ToolInputValidationError(
            f"{at} has already passed: it is now {local:%A %Y-%m-%dT%H:%M} ({zone}). Nothing was scheduled."
        )
    return delay_ms


def _check_period(cron: Cron, now: int) -> None:
    first = cron.after(now) or now
    if (cron.after(first) or 2**62) - first < _MIN_PERIOD_MS:
        raise ToolInputValidationError("A job can run once a minute at most. Give five cron fields.")
