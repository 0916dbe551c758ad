"""Random writes and DDL on random partitions: reading and recomputing them must give what the definition gives."""

import random
import unittest

import psycopg2

from harness import Cluster
from harness.random_runs import seed_and_count, sorted_rows

SEED, COUNT = seed_and_count(30)

ZONES = ["UTC", "Europe/Berlin", "America/Havana", "Asia/Kathmandu", "Australia/Lord_Howe"]
KEYS = ["at", "at::date", "date_trunc('hour', at)", "date_trunc('day', at)", "date_trunc('week', at)",
        "date_trunc('month', at)", "date_trunc('day', at AT TIME ZONE 'UTC')", "to_char(at, 'YYYY-MM')",
        "date_bin('5 days', at, '2020-01-01 03:00+00')", "extract(dow FROM at)"]
ROWS = """
SELECT CASE WHEN random() < 0.03 THEN (ARRAY[NULL, 'infinity', '-infinity']::timestamptz[])[1 + i % 3]
            ELSE '2024-09-25'::timestamptz + random() * {days} * interval '1 day' + interval '{start} days' END,
       nullif((random() * 4)::int, 0), (random() * 9)::int FROM generate_series(1, {count}) i
"""
SECOND_LEVELS = {
    "": [],
    "PARTITION BY LIST (site)": ["FOR VALUES IN (1, NULL)", "FOR VALUES IN (2)", "DEFAULT"],
    "PARTITION BY HASH (site)": [f"FOR VALUES WITH (MODULUS 2, REMAINDER {rest})" for rest in range(2)],
}


class Scenario:
    def __init__(self, cursor, generator):
        self.cursor, self.random = cursor, generator
        self.made = 0

    def attempt(self, statement):
        """Rows may fit no partition, and partitions may overlap."""
        try:
            self.cursor.execute(statement)
        except (psycopg2.errors.CheckViolation, psycopg2.errors.InvalidObjectDefinition):
            pass

    def time(self, day):
        return f"'2024-09-25'::timestamptz + '{day} days {self.random.choice([0, 0, 0, 90])} minutes'"

    def add_partition(self, bound):
        self.made += 1
        level = self.random.choice(["", *SECOND_LEVELS])
        below = [f"CREATE TABLE p{self.made}_{i} PARTITION OF p{self.made} {own}"
                 for i, own in enumerate(SECOND_LEVELS[level])]
        self.attempt("; ".join([f"CREATE TABLE p{self.made} PARTITION OF hit {bound} {level}", *below]))

    def add_range(self, day):
        self.add_partition(f"FOR VALUES FROM ({self.time(day)}) TO ({self.time(day + self.random.choice([6, 7]))})")

    def insert(self, start, days, count):
        rows = ROWS.format(start=start, days=days, count=count)
        self.cursor.execute(f"""DO $$ DECLARE r hit; BEGIN FOR r IN {rows} LOOP
            BEGIN INSERT INTO hit VALUES (r.*); EXCEPTION WHEN check_violation THEN END; END LOOP; END $$""")

    def change(self):
        self.cursor.execute("SELECT relid::text, parentrelid::text FROM pg_partition_tree('hit') WHERE level > 0")
        part, parent = self.random.choice(sorted(self.cursor.fetchall()))
        self.random.choice([
            lambda: self.insert(self.random.randrange(50), 2, 3),
            lambda: self.attempt(f"DELETE FROM {part} WHERE who < 4"),
            lambda: self.attempt(f"UPDATE hit SET at = at + '4 days' WHERE tableoid = '{part}'::regclass AND who = 5"),
            lambda: self.attempt(f"TRUNCATE {part}"),
            lambda: self.attempt(f"DROP TABLE {part}"),
            lambda: self.attempt(f"ALTER TABLE {parent} DETACH PARTITION {part}"),
            lambda: self.add_range(7 * self.random.randrange(8)),
        ])()


class Partitions(unittest.TestCase):
    def exercise(self, ours, stock, generator):
        """Returns how often a refresh recomputed only some partitions."""
        zone = generator.choice(ZONES)
        for cursor in ours, stock:
            cursor.execute(f"SET TimeZone = '{zone}'")
        ours.execute(f"""DROP SCHEMA public CASCADE; CREATE SCHEMA public; SELECT setseed({generator.random()});
                         CREATE TABLE hit (at timestamptz, site int, who int) PARTITION BY RANGE (at)""")
        scenario = Scenario(ours, generator)
        scenario.add_partition(generator.choice(["DEFAULT", f"FOR VALUES FROM ({scenario.time(57)}) TO (MAXVALUE)"]))
        for day in range(0, 56, 7):
            scenario.add_range(day)
        scenario.insert(-5, 70, 400)
        keys = generator.choice(KEYS) + generator.choice(["", ", site"])
        definition = f"SELECT {keys}, count(DISTINCT who) people, count(*) n FROM hit GROUP BY {keys}"
        ours.execute(f"CREATE MATERIALIZED VIEW v AS {definition}")
        if generator.random() < 0.3:
            ours.execute("SELECT mvrewrite.enable('v', live => true)")
        repaired = 0
        for _ in range(4):
            scenario.change()
            bounded = f"SELECT count(*) FROM hit WHERE at < '2024-10-{generator.randrange(1, 31)}'"
            for query in definition, bounded:
                self.assertEqual(sorted_rows(ours, query), sorted_rows(stock, query), query)
            if generator.random() < 0.5:
                ours.execute("SELECT mvrewrite.refresh('v')")
                repaired += ours.fetchone()[0].startswith("recomputed")
                self.assertEqual(sorted_rows(stock, "SELECT * FROM v"), sorted_rows(stock, definition), definition)
        return repaired

    def test_layouts(self):
        repaired = 0
        with Cluster({"mvrewrite.cost_function": "prefer_views", "jit": "off"}) as cluster:
            ours, stock = cluster.connect().cursor(), cluster.connect("-c mvrewrite.enabled=off").cursor()
            for number in range(COUNT):
                with self.subTest(seed=SEED, number=number):
                    repaired += self.exercise(ours, stock, random.Random(f"{SEED} {number}"))
            self.assertEqual(cluster.crash_report(), "")
        self.assertGreater(repaired, COUNT / 2)
