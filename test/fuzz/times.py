"""Instants around a clock change, and the buckets and bounds that tools put on them."""

from __future__ import annotations

from datetime import datetime, timedelta

from .dice import Dice
from .tree import Expr, Exprs, call, test

TYPE_NAMES = {"date": "date", "ts": "timestamp", "tz": "timestamptz"}

# A zone, another name for it, and a moment (UTC) at which its clock or the calendar does something.
CHANGES = [
    ("America/New_York", "US/Eastern", "2024-03-10 07:00"),
    ("America/New_York", "US/Eastern", "2024-11-03 06:00"),
    ("America/New_York", "US/Eastern", "1883-11-18 17:00"),  # leaves local mean time
    ("Europe/Berlin", "europe/berlin", "2023-10-29 01:00"),
    ("Europe/London", "GB", "2024-03-31 01:00"),
    ("Australia/Lord_Howe", "Australia/LHI", "2024-04-06 15:00"),  # by half an hour
    ("Australia/Lord_Howe", "Australia/LHI", "2023-09-30 15:30"),
    ("America/Sao_Paulo", "Brazil/East", "2017-10-15 03:00"),  # skips midnight
    ("America/Sao_Paulo", "Brazil/East", "2018-02-18 02:00"),
    ("America/Havana", "Cuba", "2020-11-01 05:00"),  # repeats the midnight that starts a month
    ("America/St_Johns", "Canada/Newfoundland", "2006-10-29 02:31"),  # goes back into the day before
    ("America/Caracas", "america/caracas", "2016-05-01 07:00"),
    ("Asia/Kolkata", "Asia/Calcutta", "2023-12-31 18:30"),
    ("Asia/Kathmandu", "Asia/Katmandu", "1985-12-31 18:30"),
    ("Pacific/Apia", "pacific/apia", "2011-12-30 10:00"),  # skips a day
    ("Africa/Monrovia", "africa/monrovia", "1972-01-07 00:44:30"),
    ("UTC", "Etc/UTC", "2024-03-01"), ("UTC", "Zulu", "2021-01-01"), ("UTC", "Etc/UTC", "1970-01-01"),
    ("UTC", "Etc/UTC", "2000-01-01"),
]
UNITS = ["minute", "hour", "day", "day", "week", "month", "month", "quarter", "year", "decade"]
FIELDS = ["year", "month", "day", "dow", "isodow", "doy", "week", "quarter", "isoyear", "hour", "minute", "epoch"]
PATTERNS = ["YYYY", "YYYY-MM", "YYYY-MM-DD", "IYYY-IW", "Mon YY", "YYYY-Q", "Dy", "YYYY-WW", "MM-DD HH24", "HH12:MI",
            "YYYY-MM-DD TZ", "W", "DD OF"]
WIDTHS = ["15 minutes", "30 minutes", "1 hour", "90 minutes", "2 hours", "6 hours", "1 day", "2 days", "7 days"]
SHIFTS = ["1 day", "-1 day", "1 hour", "-30 minutes", "5 hours", "24 hours", "1 month", "-3 months", "1 second"]
ORIGINS = ["2000-01-01", "2000-01-01", "2001-01-01", "1970-01-01", "2000-01-01 00:20", "2040-01-02 06:00"]
NUDGES = [timedelta(microseconds=n) for n in (0, 0, 0, 0, 0, -1, -1, 1, -1_000_000, 754_000_000)]


class Clock:
    """The times of one round."""

    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.zone, other_name, change = dice.pick(CHANGES)
        self.change = datetime.fromisoformat(change)
        self.zones = [self.zone, self.zone, other_name, "UTC", "UTC", "Etc/GMT-3", dice.pick(CHANGES)[0]]

    def moment(self) -> datetime:
        """On or just beside the start of an hour, day or month near the change."""
        dice, midnight = self.dice, self.change.replace(hour=0, minute=0, second=0)
        far = dice.random()
        if far < 0.2:
            start = self.change + timedelta(minutes=15 * dice.pick(range(-6, 7)))
        elif far < 0.4:
            start = midnight + timedelta(hours=dice.pick(range(-24, 48)))
        elif far < 0.85:
            start = midnight + timedelta(days=dice.pick((-8, -3, -2, -1, -1, 0, 0, 0, 1, 1, 2, 3, 7)))
        else:
            start = (midnight + timedelta(days=dice.pick((-370, -70, -30, 0, 0, 31, 31, 95)))).replace(day=1)
        return start + dice.pick(NUDGES)

    def literal(self, kind: str) -> str:
        if kind == "date":
            return f"date '{self.moment().date()}'"
        offset = "+00" if kind == "tz" and self.dice.chance(0.4) else ""
        return f"{TYPE_NAMES[kind]} '{self.moment()}{offset}'"

    def stored_bucket(self, time: Expr) -> Expr:
        """Mostly one that is fine enough for other buckets to be computed from it."""
        if self.dice.chance(0.45):
            return self.bucket(time)
        if time.type == "date":
            return time
        return call(f"date_trunc('{self.dice.pick(('hour', 'day', 'day', 'month'))}', {{}})", time.type, time)

    def bucket(self, time: Expr) -> Expr:
        """A function of a date or timestamp, sometimes of another such function."""
        result = self.dice.pick((self.truncated, self.truncated, self.converted, self.labelled))(time)
        if result.type in TYPE_NAMES and self.dice.chance(0.3):
            return self.bucket(result)
        return result

    def truncated(self, time: Expr) -> Expr:
        pick = self.dice.pick
        kind = "tz" if time.type == "date" else time.type
        forms = [f"date_trunc('{pick(UNITS)}', {{}})"] * 6 + [
            "(date_trunc('week', {} + interval '1 day') - interval '1 day')",
            f"date_trunc('{pick(UNITS)}', {{}} + interval '{pick(SHIFTS)}')"]
        if time.type != "date":
            forms += [f"date_bin('{pick(WIDTHS)}', {{}}, {TYPE_NAMES[kind]} '{pick(ORIGINS)}')"] * 2
        if time.type == "tz":
            seconds = pick((900, 3600, 7200, 86400))
            forms += [f"date_trunc('{pick(UNITS)}', {{}}, '{pick(self.zones)}')",
                      f"to_timestamp(floor(extract(epoch FROM {{}}) / {seconds}) * {seconds})"]
        form = pick(forms)
        return call(form, "ts" if time.type == "date" and "interval" in form else kind, time)

    def converted(self, time: Expr) -> Expr:
        pick = self.dice.pick
        template, kind = pick([
            ("({})::date", "date"), ("({})::date", "date"), ("({})::timestamp", "ts"), ("({})::timestamptz", "tz"),
            (f"({{}} + interval '{pick(SHIFTS)}')", "tz" if time.type == "tz" else "ts"),
            (f"({{}} AT TIME ZONE '{pick(self.zones)}')", "tz" if time.type == "ts" else "ts"),
            ("({0}::date - extract(dow FROM {0})::int)", "date")])
        result = call(template, kind, time)
        return self.truncated(result) if kind != "date" and self.dice.chance(0.7) else result

    def labelled(self, time: Expr) -> Expr:
        pick = self.dice.pick
        part = pick(FIELDS[:9] if time.type == "date" else FIELDS)
        seconds = pick((1800, 3600, 86400, 604800))
        return call(*pick([
            (f"extract({part} FROM {{}})", "loose"), (f"date_part('{part}', {{}})", "other"),
            (f"extract({pick(FIELDS[:9])} FROM {{}})::int", "int"), (f"to_char({{}}, '{pick(PATTERNS)}')", "text"),
            (f"(floor(extract(epoch FROM {{}}) / {seconds}) * {seconds})", "loose")]), time)

    def bound(self, kind: str) -> Expr:
        dice = self.dice
        if dice.chance(0.2):
            kind = dice.pick(list(TYPE_NAMES))
        literal = dice.pick(("'infinity'", "'-infinity'", "NULL")) + f"::{TYPE_NAMES[kind]}" \
            if dice.chance(0.03) else self.literal(kind)
        bound = Expr(literal, kind, role="constant")
        if dice.chance(0.8):
            return bound
        # now() - now() is stable, yet the same in both connections.
        return call(dice.pick(("(SELECT {})", "({} + (now() - now()))", "date_trunc('day', {})",
                               "({} - interval '1 day')", "to_timestamp(extract(epoch FROM {}))")), kind, bound)

    def range(self, time: Expr) -> Exprs:
        dice = self.dice
        if dice.chance(0.15):
            bucket = self.bucket(time)
            time = bucket if bucket.type in TYPE_NAMES else time
        low, high = sorted((self.bound(time.type), self.bound(time.type)), key=lambda bound: bound.text.split("'")[1:])
        above = test(dice.pick(("({} >= {})", "({} >= {})", "({} > {})")), time, low)
        below = test(dice.pick(("({} < {})", "({} < {})", "({} <= {})")), time, high)
        between = test("({} BETWEEN {} AND {})", time, low, high)
        return dice.pick([(above, below)] * 4 + [(above,), (above,), (below,), (between,), (between,),
                                                 (test("({} = {})", time, low),), (test("(NOT {})", between),)])
