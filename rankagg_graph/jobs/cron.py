"""Cron expressions, with cron's own meaning."""

import re
from zoneinfo import ZoneInfo

from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_SHORTHANDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def cron_trigger(expression: str, zone: ZoneInfo) -> OrTrigger:
    """Raises ValueError for a faulty expression.

    APScheduler's `from_crontab` counts weekdays from Monday, and wants both the day of the month and
    the weekday to match. Cron counts from Sunday, and takes either.
    """
    fields = _SHORTHANDS.get(expression, expression).lower().split()
    if len(fields) != 5:
        raise ValueError("it needs five fields")
    minute, hour, day, month, weekday = fields
    days = {"day": day, "day_of_week": ",".join(map(_weekday_names, weekday.split(",")))}
    either = not (day.startswith("*") or weekday.startswith("*"))
    choices = [{field: value} for field, value in days.items()] if either else [days]
    return OrTrigger(
        [CronTrigger(minute=minute, hour=hour, month=month, timezone=zone, **choice) for choice in choices]
    )


def _weekday_names(term: str) -> str:
    numbered = re.sub(r"-sun", "-7", term).replace("*", "0-6")
    numbered = re.sub("|".join(_WEEKDAYS), lambda name: str(_WEEKDAYS.index(name[0])), numbered)
    found = re.fullmatch(r"([0-7])(?:-([0-7])(?:/([1-7]))?)?", numbered)
    days = range(int(found[1]), int(found[2] or found[1]) + 1, int(found[3] or 1)) if found else ()
    if not days:
        raise ValueError(f"{term!r} is no weekday, or range of them")
    return ",".join(_WEEKDAYS[day % 7] for day in days)
