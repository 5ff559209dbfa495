"""Random cron lines, against a reading of Debian's rules that tries every minute or every day in turn."""

import bisect
import functools
import itertools
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pytest

from kernovad.automation.cron import Cron, due_times

SEEDS = 3
LINES = 8
MINUTE = timedelta(minutes=1)

MONTHS = dict(
    enumerate(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"], 1)
)
WEEKDAYS = dict(enumerate(["sun", "mon", "tue", "wed", "thu", "fri", "sat"]))

# Changes of an hour, of half an hour, of two hours, at midnight, and at a quarter to the hour.
CLOCK_CHANGES = {
    "America/New_York": ("2024-03-10", "2024-11-03"),
    "Australia/Lord_Howe": ("2024-04-06", "2024-10-05"),
    "Antarctica/Troll": ("2024-03-31", "2024-10-27"),
    "America/Santiago": ("2024-04-07", "2024-09-08"),
    "America/Havana": ("2024-03-10", "2024-11-03"),
    "Pacific/Chatham": ("2024-04-06", "2024-09-28"),
}


class Field(NamedTuple):
    text: str
    values: set[int]

    @property
    def is_wild(self):
        return self.text.startswith("*")


def field(chance, low, high, names=None, *, favouring=None):
    def pick():
        return chance.choice(favouring) if favouring and chance.random() < 0.7 else chance.randint(low, high)

    def written(value):
        return chance.choice([str(value), (names or {}).get(value, str(value))])

    def term():
        first, last = sorted((pick(), pick()))
        step = chance.choice([1, 1, 2, 3, 7])
        if first == last or chance.random() < 0.5:
            return Field(written(first), {first})
        return Field(
            f"{written(first)}-{written(last)}" + f"/{step}" * (step > 1), set(range(first, last + 1, step))
        )

    if chance.random() < 0.3:
        step = chance.choice([1, 1, 2, 5])
        return Field("*" + f"/{step}" * (step > 1), set(range(low, high + 1, step)))
    terms = [term() for _ in range(chance.randint(1, 3))]
    return Field(",".join(each.text for each in terms), set().union(*(each.values for each in terms)))


def ms(moment):
    return round(moment.timestamp() * 1000)


def assert_due_exactly(chance, line, zone, expected, start, end):
    cron = Cron(line, zone)
    assert due_times(cron, cron.after(ms(start)), ms(end), 10_000) == expected, line
    for moment in (chance.randrange(ms(start), expected[-1]) for _ in range(20) if expected):
        assert cron.after(moment) == expected[bisect.bisect_right(expected, moment)], (line, moment)


def test_a_line_is_due_on_exactly_the_days_that_it_names(chance):
    start, end = datetime(2027, 1, 1, tzinfo=UTC), datetime(2029, 1, 1, tzinfo=UTC)
    noons = [start + timedelta(days=count, hours=12) for count in range((end - start).days)]
    for _ in range(LINES):
        days, months = field(chance, 1, 31, favouring=[1, 28, 29, 30, 31]), field(chance, 1, 12, MONTHS)
        weekdays = field(chance, 0, 7, WEEKDAYS)
        either_or_both = all if days.is_wild or weekdays.is_wild else any
        expected = [
            ms(noon)
            for noon in noons
            if noon.month in months.values
            and either_or_both(
                [noon.day in days.values, {noon.isoweekday(), noon.isoweekday() % 7} & weekdays.values]
            )
        ]
        if expected:
            line = f"0 12 {days.text} {months.text} {weekdays.text}"
            assert_due_exactly(chance, line, "UTC", expected, start, end)


@functools.cache
def minutes_around(zone, day):
    """Each minute of two days, with what the wall clock then shows."""
    start = datetime.fromisoformat(day).replace(tzinfo=UTC) - timedelta(hours=12)
    moments = [start + count * MINUTE for count in range(48 * 60)]
    walls = [moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None) for moment in moments]
    assert walls[-1] - walls[0] != moments[-1] - moments[0]
    return list(zip(moments, walls, strict=True))


def due_by_debian(minutes, hours, timeline):
    """A line with a wildcard follows the wall clock. Any other has each of its times once, late if need be."""
    latest = timeline[0][1]
    for moment, wall in timeline[1:]:
        passed = itertools.takewhile(wall.__ge__, (latest + count * MINUTE for count in itertools.count(1)))
        times = [wall] if minutes.is_wild or hours.is_wild else passed
        if any(time.minute in minutes.values and time.hour in hours.values for time in times):
            yield ms(moment)
        latest = max(latest, wall)


@pytest.mark.parametrize("zone", CLOCK_CHANGES)
def test_a_change_of_the_clocks_neither_loses_nor_doubles_a_fixed_time(chance, zone):
    for day in CLOCK_CHANGES[zone] * 2:
        timeline = minutes_around(zone, day)
        minutes = field(chance, 0, 59, favouring=[0, 15, 30, 45, 59])
        hours = field(chance, 0, 23, favouring=[23, 0, 1, 2, 3])
        expected = list(due_by_debian(minutes, hours, timeline))
        line = f"{chance.choice(['', '0 '])}{minutes.text} {hours.text} * * *"
        assert_due_exactly(chance, line, zone, expected, timeline[0][0], timeline[-1][0])


@pytest.mark.parametrize(
    ("line", "zone", "after", "expected"),
    [
        ("* 5 * * *", "Australia/Lord_Howe", "2024-04-07T00:00+11:00", "2024-04-07T05:00+10:30"),
        ("*/5 2,4 * * *", "Pacific/Chatham", "2024-09-29T02:41+12:45", "2024-09-29T04:00+13:45"),
        ("0 30 2 * * *", "America/New_York", "2024-03-10T00:00-05:00", "2024-03-10T03:00-04:00"),
        ("0 30 1 * * *", "America/New_York", "2024-11-03T01:30-04:00", "2024-11-04T01:30-05:00"),
    ],
)
def test_changes_of_the_clocks_that_cronsim_misreads(line, zone, after, expected):
    assert Cron(line, zone).after(ms(datetime.fromisoformat(after))) == ms(datetime.fromisoformat(expected))
