"""Random writes under live views of many shapes: reading and folding must both give what the definition gives."""

import random
import unittest

from harness import Cluster
from harness.random_runs import seed_and_count, sorted_rows

SEED, ROUNDS = seed_and_count(12)

SCHEMA = """
SET client_min_messages = warning;
DROP SCHEMA public CASCADE;
CREATE SCHEMA public;
CREATE COLLATION exact FROM "C";
CREATE TABLE region (id int PRIMARY KEY, name text);
CREATE TABLE shop (id int PRIMARY KEY, region int, name text NOT NULL, rate numeric(4,2), extra json);
CREATE TABLE sale (gone int, id int NOT NULL, shop int, day date NOT NULL, fine int, qty int, price numeric(8,2),
                   loose numeric, ratio float8, span interval, cash money, tag text COLLATE exact, tags int[],
                   flag bool) {partitioning};
ALTER TABLE sale DROP COLUMN gone;
"""
PARTITIONS = """
CREATE TABLE sale_1 PARTITION OF sale FOR VALUES FROM (MINVALUE) TO ('2024-01-04');
CREATE TABLE sale_2 (flag bool, tags int[], tag text COLLATE exact, cash money, span interval, ratio float8,
                     loose numeric, price numeric(8,2), qty int, fine int, day date NOT NULL, shop int,
                     id int NOT NULL);
ALTER TABLE sale ATTACH PARTITION sale_2 DEFAULT;
"""
VALUES = {
    "region": {"name": ["'north'", "'south'", "NULL"]},
    "shop": {"region": ["1", "2", "3", "9", "NULL"], "name": ["'a'", "'b'", "'c'"], "rate": ["0", "1.5", "2", "NULL"],
             "extra": ["'{}'", "'{ }'", "NULL"]},
    "sale": {
        "shop": ["1", "2", "3", "4", "5", "99", "NULL"],
        "day": [f"'2024-01-0{day}'" for day in range(1, 8)],
        "fine": [str(value) for value in range(300)] + ["NULL"] * 20,
        "qty": ["-2", "0", "1", "2", "2147483647", "NULL"],
        "price": ["-1.25", "0", "1.25", "7", "NULL"] * 30 + ["'NaN'"],
        "loose": ["1", "1.5", "-1.5", "0.125", "NULL"],
        "ratio": ["0.5", "1e6", "-2", "NULL"],
        "span": ["'1 day'", "'-24 hours'", "'1 month'", "NULL"],
        "cash": ["'1.10'", "'-1.10'", "NULL"],
        "tag": ["'x'", "'y'", "''", "NULL", "repeat('long', 2000)"],
        "tags": ["'{}'", "'{1}'", "'{NULL}'", "NULL"],
        "flag": ["true", "false", "NULL"],
    },
}
JOIN = "sale s JOIN shop h ON h.id = s.shop"
OUTER = "sale s LEFT JOIN shop h ON h.id = s.shop"
VIEWS = [
    "SELECT day, count(*) n, count(price) c, sum(price) s, avg(price) a FROM sale GROUP BY 1",
    "SELECT shop, fine, count(*) n, count(qty) c, sum(qty) s FROM sale GROUP BY 1, 2",
    "SELECT fine, sum(qty) q, sum(loose) l, sum(span) i, sum(cash) m, sum(ratio) f FROM sale GROUP BY 1",
    "SELECT shop, fine, min(qty), max(tag), bool_and(flag), bit_or(qty), bit_xor(qty) FROM sale GROUP BY 1, 2",
    "SELECT tags, tag, count(DISTINCT qty) d, avg(qty) a FROM sale GROUP BY 1, 2",
    "SELECT count(*) n, sum(qty) s, count(qty) c FROM sale WHERE shop = 1 AND flag",
    "SELECT max(price) hi, sum(loose) s, 'all' AS label FROM sale WHERE fine < 9",
    "SELECT count(DISTINCT fine) d FROM sale",
    "SELECT count(*) n FROM sale WHERE fine < 15 HAVING count(*) % 2 = 0",
    "SELECT fine, count(*) n, sum(price) s FROM sale GROUP BY 1 HAVING count(*) > 1",
    "SELECT fine, count(*) n FROM sale GROUP BY 1 HAVING max(qty) > 0",
    "SELECT fine, count(*) n, 100 / count(*) share, sum(qty) FILTER (WHERE flag) s FROM sale GROUP BY 1 ORDER BY 2",
    "SELECT 10 / qty tenth, count(*) n, max(fine) hi FROM sale WHERE qty <> 0 GROUP BY 1",
    "SELECT DISTINCT shop, fine FROM sale",
    "SELECT shop, qty, loose, span FROM sale WHERE flag",
    "SELECT id, day, tags, tag FROM sale",
    f"SELECT h.extra::text e, s.flag, s.price * h.rate p FROM {JOIN}",
    f"SELECT h.name, s.fine, count(*) n, sum(s.price * h.rate) v FROM {JOIN} GROUP BY 1, 2",
    f"SELECT h.id, h.name, max(s.qty) hi, sum(s.qty / h.rate) q FROM {JOIN} WHERE h.rate <> 0 GROUP BY h.id",
    f"SELECT h.name, count(*) n, count(h.id) m, sum(s.qty) q FROM {OUTER} GROUP BY 1",
    f"SELECT s.id, h.name, r.name r FROM {OUTER} AND s.flag LEFT JOIN region r ON r.id = h.region",
    f"SELECT coalesce(r.name, h.name) k, count(*) n, min(s.fine) lo FROM {OUTER} LEFT JOIN region r ON r.id = h.region "
    "WHERE r.id IS NULL OR s.flag GROUP BY 1",
    f"SELECT r.name, s.day, count(*) n, sum(s.cash) m FROM {JOIN} JOIN region r ON r.id = h.region GROUP BY 1, 2",
    "SELECT a.shop, count(*) n, max(b.qty) hi FROM sale a JOIN sale b ON a.fine = b.fine GROUP BY 1",
    "WITH kept AS (SELECT * FROM sale WHERE flag) SELECT k, count(*) n FROM (SELECT fine + 1 k FROM kept) x GROUP BY 1",
]


class Writer:
    def __init__(self, generator):
        self.random = generator
        self.next_id = dict.fromkeys(VALUES, 1)

    def insert(self, table, count):
        first = self.next_id[table]
        self.next_id[table] += count
        rows = [", ".join([str(first + i), *map(self.random.choice, VALUES[table].values())]) for i in range(count)]
        return f"INSERT INTO {table} (id, {', '.join(VALUES[table])}) VALUES ({'), ('.join(rows)})"

    def any_write(self):
        table = self.random.choice(["sale"] * 4 + ["shop", "region"])
        column, values = self.random.choice(list(VALUES[table].items()))
        modulus = self.random.choice([3, 20, 100] if table == "sale" else [3, 5])
        some = f"id % {modulus} = {self.random.randrange(modulus)}"
        update = f"UPDATE {table} SET {column} = {self.random.choice(values)} WHERE {some}"
        return self.random.choice([
            self.insert(table, self.random.choice([1, 2, 60] if table == "sale" else [1])), update, update,
            f"DELETE FROM {table} WHERE {some}",
            f"SAVEPOINT s; DELETE FROM {table}; ROLLBACK TO s",
            f"UPDATE shop SET id = 99 WHERE id = {self.random.randrange(9)} AND 99 NOT IN (SELECT id FROM shop)",
        ])


class LiveViews(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(Cluster({"mvrewrite.cost_function": "prefer_views", "jit": "off"}))
        cls.cursor = cls.cluster.connect().cursor()
        cls.stock = cls.cluster.connect("-c mvrewrite.enabled=off").cursor()

    def exercise(self, definition, partitioned, seed):
        generator = random.Random(seed)
        writer = Writer(generator)
        run = self.cursor.execute
        run(SCHEMA.format(partitioning="PARTITION BY RANGE (day)" * partitioned) + PARTITIONS * partitioned)
        for table, count in ("region", 3), ("shop", 5), ("sale", 500):
            run(writer.insert(table, count))
        run(f"CREATE MATERIALIZED VIEW v AS {definition}; SELECT mvrewrite.enable('v', live => true)")
        for _ in range(ROUNDS):
            writes = "; ".join(writer.any_write() for _ in range(generator.choice([1, 1, 3])))
            run(f"BEGIN; {writes}; COMMIT")
            expected = sorted_rows(self.stock, definition)
            self.assertEqual(sorted_rows(self.cursor, definition), expected)
            run(f"EXPLAIN {definition}")
            self.assertRegex(str(self.cursor.fetchall()), r" on v\b")
            if generator.random() < 0.4:
                run("SELECT mvrewrite.refresh('v')")
                self.assertRegex(self.cursor.fetchone()[0], "folded|nothing")
                self.assertEqual(sorted_rows(self.stock, "SELECT * FROM v"), expected)

    def test_shapes(self):
        for number, definition in enumerate(VIEWS):
            partitioned = (number + SEED) % 3 == 0
            with self.subTest(definition=definition, partitioned=partitioned, seed=SEED):
                self.exercise(definition, partitioned, f"{SEED} {number}")
                self.assertEqual(self.cluster.crash_report(), "")
