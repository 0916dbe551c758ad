"""Random queries, recursive ones among them. Every row must be as mvrewrite.knowledge() claims, and
mvrewrite.simplify_all must change neither rows nor column types, and add no error.
"""

import random
import unittest
from collections import Counter
from contextlib import closing

import psycopg2

from harness import Cluster, major_version
from harness.random_runs import seed_and_count

SCHEMA = """
CREATE TABLE full_rows (a int NOT NULL, b int NOT NULL, n numeric NOT NULL);
INSERT INTO full_rows VALUES (0, 1, 1.5), (1, 1, 1.50), (2, 0, 2);
CREATE TABLE gaps (a int NOT NULL, b int, n numeric);
INSERT INTO gaps VALUES (1, NULL, 1.500), (1, 2, NULL), (2, 1, 0), (3, NULL, NULL);
CREATE TABLE parent (a int NOT NULL, b int NOT NULL, n numeric);
CREATE TABLE child () INHERITS (parent);
INSERT INTO parent VALUES (1, 2, 1.5);
INSERT INTO child VALUES (2, 2, NULL);
CREATE TABLE vacant (a int NOT NULL, b int, n numeric NOT NULL);
ANALYZE;
"""
TABLES = ["full_rows", "full_rows", "gaps", "gaps", "parent", "ONLY parent", "vacant"]
# I is an integer, N a numeric, C a condition and Q a query. Every relation has columns a, b and n.
GRAMMAR = {
    "I": ["({I} + {I})", "({I} * {I})", "abs({I})", "coalesce({I}, {I})", "coalesce({I}, {I}, {I})",
          "nullif({I}, {I})", "greatest({I}, {I})", "CASE WHEN {C} THEN {I} END", "({C})::int",
          "CASE WHEN {C} THEN {I} WHEN {C} THEN {I} ELSE {I} END", "CASE {I} WHEN {I} THEN {I} ELSE {I} END",
          "length({I}::text)", "(ARRAY[{I}])[{I}]", "(SELECT max(a) FROM ({Q}) sub)"],
    "N": ["coalesce({N}, {N})", "({N} + {I})", "CASE WHEN {C} THEN {N} ELSE {N} END", "least({N}, {N})"],
    "C": ["{I} = {I}", "{I} = {I}", "{I} = {I}", "{I} <= {I}", "{I} <> {I}", "{N} = {N}", "{I} IS NULL",
          "{I} IS NOT NULL", "{I} IS DISTINCT FROM {I}", "{I} IS NOT DISTINCT FROM {I}", "({C} AND {C})",
          "({C} OR {C})", "NOT ({C})", "({C}) IS NOT TRUE", "({C}) IS FALSE", "({C}) IS UNKNOWN",
          "{I} IN (1, 2)", "{I} NOT IN (0, NULL)", "{I} = ANY (ARRAY[{I}, {I}])", "{I} <> ALL (ARRAY[]::int[])",
          "ROW({I}, {I}) IS NULL", "CASE WHEN {C} THEN {C} ELSE {C} END", "EXISTS ({Q})",
          "{I} IN (SELECT b FROM ({Q}) sub)"],
}
LITERALS = {"I": ["0", "1", "1", "2", "NULL::int"], "N": ["1.5", "1.50", "NULL::numeric"], "C": ["true", "false"]}
AGGREGATES = ["count({I})", "count(*)", "sum({I})", "min({I})", "max({I}) FILTER (WHERE {C})", "avg({I})",
              "count(DISTINCT {I})", "var_samp({I})", "coalesce(sum({I}), 0)"]
# No frame depends on the order of rows.
WINDOWS = ["count({I}) OVER ()", "min({I}) OVER (PARTITION BY {I} + 0)", "rank() OVER (ORDER BY {I} + 0)",
           "sum({I}) OVER (ORDER BY {I} + 0 GROUPS BETWEEN 1 FOLLOWING AND 2 FOLLOWING)"]


class Generator:
    """Makes the parts of a query that see the given aliases and CTEs. `depth` bounds the nesting."""

    def __init__(self, rng, depth, aliases=(), ctes=()):
        self.rng, self.depth, self.aliases, self.ctes = rng, depth, tuple(aliases), tuple(ctes)

    def inner(self, aliases=(), ctes=()):
        return Generator(self.rng, self.depth - 1, self.aliases + tuple(aliases), self.ctes + tuple(ctes))

    def fill(self, template):
        return template.format_map(self)

    def __getitem__(self, symbol):
        if symbol == "Q":
            return self.inner().query()
        if self.rng.random() < (0.95 if symbol == "C" else 0.3) and self.depth > -3:
            return self.inner().fill(self.rng.choice([rule for rule in GRAMMAR[symbol]
                                                      if self.depth > 0 or "{Q}" not in rule]))
        if symbol == "C" or not self.aliases or self.rng.random() < 0.3:
            return self.rng.choice(LITERALS[symbol])
        return f"{self.rng.choice(self.aliases[-3:])}.{'n' if symbol == 'N' else self.rng.choice('ab')}"

    def source(self):
        roll = self.rng.random()
        if self.ctes and roll < 0.5:
            return f"(SELECT a, b, n FROM {self.rng.choice(self.ctes)})"
        if self.depth > 0 and roll < 0.6:
            return f"({self['Q']})"
        if roll < 0.7:
            return Generator(self.rng, 0).fill("(VALUES ({I}, {I}, {N}), ({I}, 1, {N}))")
        return self.rng.choice(TABLES)

    def from_where(self, first=None):
        """The clauses, and a generator that sees their tables."""
        names = [f"t{len(self.aliases) + i}" for i in range(self.rng.choice([1, 1, 2, 2, 3]))]
        sql = f"{first or self.source()} {names[0]} (a, b, n)"
        for count, name in enumerate(names[1:], 1):
            kind = self.rng.choice(["INNER", "LEFT"] + ([] if first else ["RIGHT", "FULL", "INNER", "LEFT"]))
            source, on = self.source(), self.inner(names[:count + 1])["C"]
            if kind == "FULL":
                on = f"{names[0]}.a = {name}.b"
            elif kind != "RIGHT" and self.depth > 0 and self.rng.random() < 0.2:
                source = f"LATERAL ({self.inner(names[:count]).query()})"
            sql += f" {kind} JOIN {source} {name} (a, b, n) ON {on}"
        scope = self.inner(names)
        where = " AND ".join(scope["C"] for _ in range(self.rng.choice([0, 0, 1, 1, 2])))
        return f" FROM {sql}" + (f" WHERE {where}" if where else ""), scope

    def plain(self):
        clauses, scope = self.from_where()
        second = self.rng.choice(["{I}"] * 8 + WINDOWS + ["CASE WHEN {I} > 99 THEN 1 / {I} ELSE {I} END"] * 2)
        distinct = self.rng.choice(["", "", "", "DISTINCT"])
        return scope.fill(f"SELECT {distinct} {{I}} AS a, ({second})::int AS b, {{N}} AS n") + clauses

    def grouped(self):
        clauses, scope = self.from_where()
        own = Generator(self.rng, 0, scope.aliases[len(self.aliases):])
        aggregate, other = (own.fill(self.rng.choice(AGGREGATES)) for _ in range(2))
        grouping = self.rng.choice(["", "1", "1", "ROLLUP (1)", "GROUPING SETS ((1), (1))"])
        key = own.fill("coalesce({I}, {I})") if grouping else f"({other})::int"
        return (f"SELECT {key} AS a, ({aggregate})::int AS b, max({own['N']}) AS n{clauses}"
                + (f" GROUP BY {grouping}" if grouping else "")
                + self.rng.choice(["", "", f" HAVING {aggregate} = 1", f" HAVING {other} IS NULL"]))

    def set_operation(self):
        operation = self.rng.choice(["UNION", "UNION ALL", "INTERSECT", "EXCEPT", "EXCEPT ALL"])
        return self.fill(f"({{Q}}) {operation} ({{Q}})")

    def with_cte(self):
        name = self.rng.choice(["p", "q"])  # so that some shadow others
        return f"WITH {name} AS ({self['Q']}) SELECT * FROM ({self.inner(ctes=[name]).query()}) body"

    def recursive(self):
        name = self.rng.choice(["p", "q"])
        outside = Generator(self.rng, self.depth - 1, self.aliases, [cte for cte in self.ctes if cte != name])
        start = self.rng.choice([outside.fill("SELECT {I}, {I}, {N}"), "SELECT 1, 1, 1.5", outside.query()])
        clauses, scope = outside.from_where(first=name)
        own = scope.aliases[len(self.aliases)]
        step = [self.rng.choice([f"{own}.a", f"{own}.b", f"{scope['I']} % 5"]) for _ in "ab"]
        step.append(self.rng.choice([f"{own}.n", scope["N"]]))
        limit = f" {'AND' if ' WHERE ' in outermost(clauses) else 'WHERE'} {own}.depth < 3"
        extra = self.rng.choice(["", "", "", "SEARCH DEPTH FIRST BY a SET path", "CYCLE a SET looped USING path"])
        body = self.rng.choice([f"SELECT a, b, n FROM {name}", self.inner(ctes=[name]).query()])
        return (f"WITH RECURSIVE {name} (a, b, n, depth) AS (SELECT *, 0 FROM ({start}) start UNION ALL "
                f"SELECT {', '.join(step)}, {own}.depth + 1{clauses}{limit}) {extra} SELECT * FROM ({body}) body")

    def query(self):
        nested = [self.set_operation, self.with_cte, self.recursive, self.recursive] if self.depth > 0 else []
        return self.rng.choice([self.plain, self.plain, self.plain, self.grouped, *nested])()


def outermost(sql):
    """The text outside all parentheses."""
    depth, kept = 0, []
    for character in sql:
        depth += (character == "(") - (character == ")")
        kept.append(character if depth == 0 else "")
    return "".join(kept)


def holds(claim, constant, value):
    return {"no rows": False, "error": False, "null": value is None, "constant": str(value) == constant,
            "not null": value is not None, "nullable": True}[claim]


class KnowledgeTest(unittest.TestCase):
    def answer(self, cursor, query):
        cursor.execute(query)
        return [column[:2] + column[4:6] for column in cursor.description], Counter(cursor.fetchall())

    def check(self, stock, simplified, query, seen):
        try:
            stock.execute(query)
        except (psycopg2.DataError, psycopg2.NotSupportedError):
            seen["fails by itself"] += 1
            return
        rows = stock.fetchall()
        stock.execute("SELECT knowledge, value FROM mvrewrite.knowledge(%s) WHERE cte IS NULL", [query])
        claims = stock.fetchall()
        for row in rows:
            for (claim, constant), value in zip(claims, row, strict=True):
                self.assertTrue(holds(claim, constant, value), f"{row} against {claims}")
        seen.update(claim for claim, _ in claims if rows or claim == "no rows")
        self.assertEqual(self.answer(simplified, query), self.answer(stock, query))

    def test_claims_hold_of_every_row(self):
        seed, count = seed_and_count(800)
        seen = Counter()
        with Cluster({"jit": "off"}) as cluster:
            cluster.psql(SCHEMA)
            with closing(cluster.connect()) as stock, \
                    closing(cluster.connect("-c mvrewrite.simplify_all=on")) as simplified:
                for number in range(count):
                    query = Generator(random.Random(f"{seed} {number}"), depth=1 + number % 3).query()
                    with self.subTest(query=query):
                        self.check(stock.cursor(), simplified.cursor(), query, seen)
        for claim in ("no rows", "null", "constant", "not null", "nullable"):
            self.assertGreater(seen[claim], count // 50, seen)
        self.assertLess(seen["fails by itself"], count // 5, seen)

    def test_a_snapshot_older_than_the_constraint(self):
        with Cluster({"mvrewrite.simplify_all": "on"}) as cluster, closing(cluster.connect()) as connection:
            cluster.psql("CREATE TABLE t (a int); INSERT INTO t VALUES (1), (NULL);")
            cursor = connection.cursor()
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
            cluster.psql("DELETE FROM t WHERE a IS NULL; ALTER TABLE t ALTER a SET NOT NULL;")
            cursor.execute("SELECT count(*), count(a) FROM t")
            self.assertEqual(cursor.fetchall(), [(2, 1)])

    @unittest.skipIf(major_version() < 18, "NOT NULL NOT VALID is new in 18")
    def test_not_null_counts_once_validated(self):
        claim = "SELECT knowledge FROM mvrewrite.knowledge('TABLE t');"
        with Cluster() as cluster:
            claims = cluster.psql(f"""CREATE TABLE t (a int);
                                      ALTER TABLE t ADD CONSTRAINT filled NOT NULL a NOT VALID; {claim}
                                      ALTER TABLE t VALIDATE CONSTRAINT filled; {claim}""")
        self.assertEqual(claims.splitlines(), ["nullable", "not null"])
