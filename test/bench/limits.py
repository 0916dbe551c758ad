"""Planning very large statements."""

from __future__ import annotations

from bench import Bench, Goal
from contender import Contender, Statement


def self_join(order: range, on: str, outputs: str) -> str:
    tables = ", ".join(f"t t{n}" for n in order)
    return f"SELECT {outputs} FROM {tables} WHERE " + " AND ".join(f"t{n}.{on} = t{n + 1}.id" for n in range(11))


def in_list(size: int) -> str:
    return f"SELECT count(*) FROM t WHERE word IN ({', '.join(repr(str(n)) for n in range(size))})"


def nested(depth: int) -> str:
    return "SELECT count(*) FROM " + "(SELECT id, parent + 0 AS parent FROM " * depth + "t" + ") s" * depth


def limits(bench: Bench) -> None:
    """What the search for views adds to EXPLAIN, which also plans the base."""
    bench.on_both(f"""
        CREATE TABLE t AS SELECT i AS id, i / 2 AS parent, i::text AS word FROM generate_series(1, 1000) i;
        CREATE MATERIALIZED VIEW chain AS {self_join(range(12), 'parent', 't0.id')};
        CREATE MATERIALIZED VIEW clique AS {self_join(range(12), 'id', 't0.id')};
        CREATE MATERIALIZED VIEW words AS SELECT word, count(*) FROM t WHERE word > '' GROUP BY word;
        ANALYZE""")
    statements = [("a 12-way self-join in another order", self_join(range(11, -1, -1), "parent", "t0.id"), 50),
                  ("a 12-way self-join that no pairing serves", self_join(range(12), "id", "t3.word"), 50),
                  ("an IN list of 1,000 items", in_list(1000), None),
                  ("an IN list of 10,000 items", in_list(10000), 50),
                  ("20 levels of nesting", nested(20), None),
                  ("200 levels of nesting", nested(200), 50)]
    for name, sql, goal in statements:
        explain = Statement(f"EXPLAIN {sql}")
        rounds = bench.race(Contender(bench.ours, explain), Contender(bench.stock, explain), connections=1)
        bench.report(f"{name}: ms added", rounds.difference(0, 1) / 1000, Goal(goal) if goal else None)
