"""Random views, functions of time and ranges around clock changes, with the rewrite on and off."""

import random
import unittest
from datetime import datetime, timedelta

import psycopg2

from harness import Cluster
from harness.random_runs import seed_and_count

# A zone, another name for it or a neighbour, and an instant (UTC) at which its clock changes.
CHANGES = [
    ("UTC", "Etc/UTC", "2024-03-01 00:00"),
    ("UTC", "Europe/Berlin", "2024-03-31 01:00"),
    ("UTC", "America/New_York", "1970-01-01 00:00"),
    ("Etc/GMT-9", "Asia/Tokyo", "2024-01-01 00:00"),
    ("Europe/Berlin", "CET", "2024-10-27 01:00"),
    ("CET", "Europe/Paris", "2024-03-31 01:00"),
    ("Europe/London", "UTC", "2024-03-31 01:00"),
    ("America/New_York", "US/Eastern", "2024-11-03 06:00"),
    ("America/New_York", "America/Chicago", "2024-03-10 07:00"),
    ("America/New_York", "UTC", "1883-11-18 17:00"),
    ("America/Havana", "America/New_York", "2020-11-01 05:00"),     # two midnights, on the 1st
    ("America/Sao_Paulo", "Brazil/East", "2018-11-04 03:00"),       # no midnight
    ("America/Asuncion", "UTC", "2023-10-01 04:00"),                # no midnight, on the 1st
    ("America/Sao_Paulo", "UTC", "2018-02-18 02:00"),               # back from midnight
    ("America/Goose_Bay", "America/Halifax", "2009-11-01 03:01"),   # back from 00:01 into October
    ("America/Nuuk", "UTC", "2024-03-31 01:00"),                    # forward from 23:00
    ("Australia/Lord_Howe", "Australia/Sydney", "2024-04-06 15:00"),
    ("Australia/Lord_Howe", "UTC", "2023-09-30 15:30"),
    ("Asia/Kolkata", "Asia/Calcutta", "2024-01-01 00:00"),
    ("Asia/Kathmandu", "Asia/Kolkata", "1985-12-31 18:30"),
    ("Pacific/Apia", "UTC", "2011-12-30 10:00"),                    # skips a day
    ("Pacific/Kiritimati", "Pacific/Honolulu", "1994-12-31 10:00"),  # skips the last of a year
    ("America/Juneau", "UTC", "1867-10-19 00:31"),                  # repeats a day
]
UNITS = ["minute", "hour", "hour", "day", "day", "day", "week", "month", "quarter", "year"]
FIELDS = ["hour", "day", "dow", "isodow", "doy", "week", "month", "quarter", "year", "isoyear", "decade", "minute"]
PATTERNS = ["YYYY-MM-DD", "YYYY-MM", "YYYY-MM-DD HH24", 'YYYY-"Q"Q', "IYYY-IW", "FMDay", "Mon YYYY", "HH12 AM",
            "YYYYMMDD", 'YYYY-MM-DD"T"HH24:MI', "WW", "FMMI", "DDTH", "YYYY TZ"]
SHIFTS = ["1 day", "-1 day", "3 hours", "-30 minutes", "11 months", "-1 month", "1 month 2 days", "24 hours"]
TYPES = ["timestamptz"] * 5 + ["timestamp", "timestamp", "date", "timestamptz(0)", "timestamp(3)"]


class Writer:
    """Writes SQL about the column `at`."""

    def __init__(self, dice):
        self.dice = dice
        self.pick = dice.choice
        self.zone, self.neighbour, change = dice.choice(CHANGES)
        self.change = datetime.fromisoformat(change)
        self.type = dice.choice(TYPES)
        self.view_keys = self.keys()

    def any_zone(self):
        return self.pick([self.zone] * 3 + [self.neighbour, "UTC"])

    def table(self):
        odd = self.pick(["", "", "NULL", "NULL, 'infinity', '-infinity'",
                         "'0044-03-15 12:00+00 BC'", "'9999-12-31 23:59:59.999999+00'"])
        return f"""
            CREATE TABLE event AS
            SELECT (timestamptz '{self.change}+00' + step * n - nudge)::{self.type} AS at, n
            FROM generate_series(-60, 60) n, unnest('{{15 minutes, 7 hours, 67 hours}}'::interval[]) step,
                 unnest('{{0, 0.000001}}'::interval[]) nudge
            UNION ALL SELECT unnest(ARRAY[{odd}]::{self.type}[]), 1000"""

    def moment(self):
        time = self.pick(["at"] * 6 + [f"(at AT TIME ZONE '{self.any_zone()}')"] * 2 + [
            "at::timestamp", "at::timestamptz", f"(at AT TIME ZONE 'UTC' AT TIME ZONE '{self.any_zone()}')"])
        return f"({time} + interval '{self.pick(SHIFTS)}')" if self.dice.random() < 0.15 else time

    def bucket(self, time):
        width = self.pick([900, 3600, 3600, 21600, 86400, 604800])
        shift = self.pick(SHIFTS)
        origin = f"{self.pick(['', 'timestamp'])} '2001-01-01 {self.pick(['00:00', '00:30', '03:00'])}'"
        epoch = self.pick([f"extract(epoch FROM {time})", f"date_part('epoch', {time})"])
        return self.pick([f"date_trunc('{self.pick(UNITS)}', {time})"] * 6 + [
            f"{time}::date", f"{time}::date",
            f"date_trunc('{self.pick(UNITS)}', {time})::{self.pick(['date', 'timestamp', 'timestamptz'])}",
            f"date_trunc('{self.pick(UNITS)}', {time}::timestamptz, '{self.any_zone()}')",
            f"(date_trunc('{self.pick(UNITS)}', {time}) AT TIME ZONE '{self.any_zone()}')",
            f"(date_trunc('{self.pick(UNITS)}', {time} + interval '{shift}') - interval '{shift}')",
            f"(date_trunc('week', {time} + interval '1 day') - interval '1 day')",
            f"({time}::date - extract(dow FROM {time})::int)",
            f"date_bin('{width} s', {time}, {origin})",
            f"to_timestamp(floor({epoch} / {width}) * {width})",
            f"(timestamp 'epoch' + floor({epoch} / {width}) * interval '{width} s')"])

    def number(self, time):
        width = self.pick([900, 3600, 3600, 5400, 86400])
        epoch = f"extract(epoch FROM {time})"
        return self.pick([f"floor({epoch} / {width}) * {width}", f"floor(date_part('epoch', {time}) / {width})",
                          f"floor({epoch})::bigint / {width}", f"{epoch}::bigint / {width} * {width}",
                          f"{epoch} - {epoch} % {width}", f"floor(({epoch} + 19800) / {width}) * {width} * 1000",
                          f"extract(epoch FROM {self.bucket(time)})"])

    def keys(self):
        time = self.moment()
        field = self.pick(["extract({} FROM %s)", "date_part('{}', %s)", "extract({} FROM %s)::int"]) % time
        fields = self.pick(["year", "year month", "year quarter", "year month day", "year month day hour",
                            "isoyear week", "month"])
        return self.pick([[self.bucket(time)]] * 8 + [
            [self.bucket(self.bucket(time))], [self.number(time)], [f"to_char({time}, '{self.pick(PATTERNS)}')"],
            [field.format(name) for name in fields.split()], [field.format(name) for name in fields.split()],
            [self.pick([f"{time}::date", f"date_trunc('day', {time})"]), field.format("hour")]])

    def bound(self):
        time = self.change + timedelta(minutes=self.pick([15, 60, 420, 1440]) * self.dice.randint(-40, 40))
        time = self.pick([time, time.replace(minute=0), time.replace(hour=0, minute=0),
                          time.replace(day=1, hour=0, minute=0)])
        time -= timedelta(microseconds=self.pick([0, 0, 0, 1, 1000]))
        if self.dice.random() < 0.08:
            return self.pick(["NULL", "'infinity'", "'-infinity'", "'4714-11-25 BC'", "'294276-12-30'"])
        return f"'{time}{self.pick(['', '', '+00'])}'"

    def function(self):
        time = self.moment()
        time = self.bucket(time) if self.dice.random() < 0.25 else time
        return self.pick([self.bucket(time)] * 4 + [
            f"extract({self.pick(FIELDS)} FROM {time})", f"date_part('{self.pick(FIELDS)}', {time})",
            f"to_char({time}, '{self.pick(PATTERNS)}')", self.number(time),
            f"{time} {self.pick(['<', '>=', '>'])} {self.bound()}",
            f"date_trunc('day', {time} - extract(dow FROM {time}) * interval '1 day')", "isfinite(at)", "at IS NULL"])

    def coarser_key(self):
        """Likely to be constant within the view's buckets, whatever the session's zone."""
        return f"date_trunc('{self.pick(UNITS[3:])}', {self.pick(['at', f'at AT TIME ZONE {self.zone!r}'])})"

    def statement(self):
        """A query with parameters, and their types."""
        operators = self.pick([[], [], [">=", "<"], [">=", "<"], [">", "<="], [">="], ["<="], ["="],
                               [">", ">=", "<", "<="]])
        subject = self.pick(["at"] * 5 + ["at::date", self.moment()])
        where = " AND ".join(f"{subject} {operator} ${number}" for number, operator in enumerate(operators, 1))
        types = [self.pick([self.type.split("(")[0]] * 3 + ["date", "timestamp", "timestamptz"]) for _ in operators]
        function = self.pick([self.function()] * 3 + ["1", self.pick(self.view_keys), self.coarser_key()])
        return f"SELECT {function}, count(*), sum(n) FROM event WHERE {where or 'true'} GROUP BY 1", types


class TimeBuckets(unittest.TestCase):
    def answer(self, cursor, sql):
        try:
            cursor.execute(sql)
        except (psycopg2.DataError, psycopg2.NotSupportedError) as error:
            return error.pgcode
        return [column.type_code for column in cursor.description], sorted(cursor.fetchall(), key=repr)

    def connect(self, cluster, options):
        connection = cluster.connect(options)
        self.addCleanup(connection.close)
        as_text = psycopg2.extensions.new_type((701, 1082, 1114, 1184, 1700), "TEXT", lambda value, _: value)
        psycopg2.extensions.register_type(as_text, connection)
        return connection.cursor()

    def check_statement(self, writer, ours, stock, story):
        """Runs one plan several times, in changing zones. Returns how often the view served."""
        query, types = writer.statement()
        setup = (f"SET TimeZone = '{writer.any_zone()}'; "
                 f"SET plan_cache_mode = force_{writer.pick(['generic', 'custom'])}_plan; "
                 f"DEALLOCATE ALL; PREPARE q {'(' + ', '.join(types) + ')' if types else ''} AS {query};")
        try:
            stock.execute(setup)
        except (psycopg2.DataError, psycopg2.ProgrammingError):
            return 0
        ours.execute(setup)
        served = 0
        for _ in range(4 if types else 2):
            run = "EXECUTE q" + (f"({', '.join(writer.bound() for _ in types)})" if types else "")
            wanted = self.answer(stock, run)
            if not isinstance(wanted, str):
                self.assertTrue(self.answer(ours, run) == wanted, f"\n{story}\n{setup}\n{run};")
                ours.execute("EXPLAIN " + run)
                served += " on buckets" in str(ours.fetchall())
            if writer.dice.random() < 0.4:
                change = f"SET TimeZone = '{writer.any_zone()}';"
                stock.execute(change)
                ours.execute(change)
                setup += f"\n{run};\n{change}"
        return served

    def test_random_views_and_queries(self):
        first, count = seed_and_count(60)
        served = 0
        with Cluster() as cluster:
            ours = self.connect(cluster, "-c mvrewrite.cost_function=prefer_views")
            stock = self.connect(cluster, "-c mvrewrite.enabled=off")
            for seed in range(first, first + count):
                writer = Writer(random.Random(seed))
                keys = writer.view_keys
                columns = ", ".join(f"{key} AS k{n}" for n, key in enumerate(keys))
                story = (f"DROP TABLE IF EXISTS event CASCADE; SET TimeZone = '{writer.zone}'; {writer.table()};\n"
                         f"CREATE MATERIALIZED VIEW buckets AS SELECT {columns}, count(*), sum(n) "
                         f"FROM event GROUP BY {', '.join(keys)};")
                try:
                    stock.execute(story)
                except (psycopg2.DataError, psycopg2.ProgrammingError, psycopg2.NotSupportedError):
                    continue
                with self.subTest(seed=seed):
                    served += sum(self.check_statement(writer, ours, stock, story) for _ in range(15))
        self.assertGreater(served, 5 * count)
