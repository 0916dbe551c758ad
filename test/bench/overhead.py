"""Fast statements, on which every microsecond of ours shows."""

from __future__ import annotations

import itertools
import statistics
import time
from contextlib import closing

from bench import Bench, Goal, goals
from contender import PREPARED, Contender, Statement
from harness import Cluster
from memory import MEMORY_IN_USE

ORDERS = """
    CREATE TABLE {name} (id integer PRIMARY KEY, customer integer NOT NULL, store integer NOT NULL,
                         channel integer NOT NULL, amount numeric(10,2) NOT NULL);
    INSERT INTO {name} SELECT i, i / 10, i % 20, i % 3, i % 997 FROM generate_series(1, {rows}) AS i;
    CREATE INDEX ON {name} (customer);"""
KEY = (("integer", "500"),)
DIMENSIONS = [f"d{number}" for number in range(20)]


def compare_without_views(bench: Bench, name: str) -> None:
    bench.on_both(ORDERS.format(name="plain", rows=10_000) + "VACUUM ANALYZE plain;")
    for kind, sql in (("key lookup", "SELECT amount FROM plain WHERE id = $1"),
                      ("aggregate", "SELECT sum(amount) FROM plain WHERE customer = $1")):
        bench.compare_with_stock(f"{kind} {name}", Statement(sql, KEY), goals(1.02, 1.02))


def small(bench: Bench) -> None:
    """The fixed cost of a rewrite, and of none."""
    bench.on_both(ORDERS.format(name="orders", rows=bench.size(200_000)) + """
        CREATE MATERIALIZED VIEW by_store AS
        SELECT store, channel, count(*) AS orders, sum(amount) AS amount FROM orders GROUP BY 1, 2;
        CREATE MATERIALIZED VIEW by_customer AS SELECT customer, sum(amount) AS amount FROM orders GROUP BY 1;
        VACUUM ANALYZE;""")
    bench.compare_with_hand("roll-up of 60 rows", Statement("SELECT store, sum(amount) FROM orders GROUP BY 1"),
                            Statement("SELECT store, sum(amount) FROM by_store GROUP BY 1"), goals(prepared=1.15))
    store = (("integer", "7"),)
    bench.compare_with_hand("filter on a parameter",
                            Statement("SELECT sum(amount) FROM orders WHERE store = $1", store),
                            Statement("SELECT sum(amount) FROM by_store WHERE store = $1", store), goals(prepared=1.15))
    compare_without_views(bench, "on a table without views")

    indexed = Statement("SELECT sum(amount) FROM orders WHERE customer = $1", KEY)
    with bench.row("the view matches the indexed query"):
        Contender(bench.ours, indexed, settings="SET mvrewrite.cost_function = prefer_views").verify(
            bench.true_rows(indexed), "by_customer")
        bench.compare_with_stock("indexed query that its view cannot improve", indexed, goals(1.3, 1.15))
        bench.on_both("INSERT INTO orders VALUES (0, 0, 0, 0, 1)")
        bench.compare_with_stock("the same with the view stale", indexed, goals(1.3, 1.15))


def first_query_surcharge(server: Cluster, sql: str) -> float:
    """The milliseconds by which a new connection's first query is slower than its second."""
    def once() -> float:
        with closing(server.connect()) as connection, connection.cursor() as cursor:
            start = time.perf_counter()
            cursor.execute(sql)
            middle = time.perf_counter()
            cursor.execute(sql)
            return (middle - start) - (time.perf_counter() - middle)
    return 1000 * statistics.median(once() for _ in range(15))


def many_views(bench: Bench) -> None:
    """A thousand views on one table: 172 match the query, and the best of them is created and named last."""
    groupings = list(itertools.combinations(DIMENSIONS, 3))[:bench.size(1000) - 1]
    views = len(groupings) + 1
    columns = ", ".join(f"hashint4(i * 20 + {number}) & 7 AS {name}" for number, name in enumerate(DIMENSIONS))
    script = [f"CREATE TABLE {table} AS SELECT i AS id, {columns}, i % 997 AS amount "
              f"FROM generate_series(1, 20000) AS i; ALTER TABLE {table} ADD PRIMARY KEY (id); VACUUM ANALYZE {table};"
              for table in ("facts", "twin")]
    definitions = [(f"by_{'_'.join(keys)}", ", ".join(keys), "facts") for keys in groupings]
    for view, keys, table in [*definitions, ("the_best", "d0", "facts"), ("the_only", "d0", "twin")]:
        script.append(f"CREATE MATERIALIZED VIEW {view} AS SELECT {keys}, count(*), sum(amount) FROM {table} "
                      f"GROUP BY {keys}; ANALYZE {view};")
    bench.on_both("\n".join([*script, "VACUUM;"]))

    compare_without_views(bench, f"with {views} views elsewhere")
    bench.compare_with_stock(f"key lookup on a table with {views} views",
                             Statement("SELECT amount FROM facts WHERE id = $1", KEY), goals(1.05, 1.05))
    query, twin = (Statement(f"SELECT d0, sum(amount) FROM {table} GROUP BY 1") for table in ("facts", "twin"))
    with bench.row("rewritten query"):
        bench.verify(twin, "the_only")
        bench.compare(f"rewritten query among {views} views / with one view", query, Contender(bench.ours, twin),
                      goals(1.3, 1.3), "the_best")
        bench.report("a connection's first rewritten query: ms more than its second",
                     first_query_surcharge(bench.ours, query.sql), Goal(10),
                     f"stock, by hand: {first_query_surcharge(bench.stock, 'SELECT d0, sum FROM the_best'):.2f}")

    touch_all = "".join(f"SELECT sum(amount) FROM facts GROUP BY {name};" for name in DIMENSIONS)
    explain_all = f"SELECT count(*) FROM mvrewrite.explain('{query.sql}');"
    grown = bench.ours.value(touch_all + explain_all + MEMORY_IN_USE) - bench.stock.value(touch_all + MEMORY_IN_USE)
    bench.report("kB a view in a backend that has examined them all", float(grown) / views / 1024, Goal(20))


def partitions(bench: Bench) -> None:
    """A table of a thousand partitions, one for each day."""
    days = bench.size(1000)
    bench.on_both(f"""
        CREATE TABLE parted (day integer NOT NULL, kind integer NOT NULL, amount integer NOT NULL)
        PARTITION BY LIST (day);
        SELECT format('CREATE TABLE parted_%s PARTITION OF parted FOR VALUES IN (%1$s)', day)
        FROM generate_series(1, {days}) AS day \\gexec
        INSERT INTO parted SELECT day, i % 20, i FROM generate_series(1, {days}) AS day, generate_series(1, 200) AS i;
        CREATE TABLE whole AS TABLE parted;
        CREATE MATERIALIZED VIEW parted_kinds AS SELECT kind, sum(amount) FROM parted GROUP BY 1;
        CREATE MATERIALIZED VIEW whole_kinds AS SELECT kind, sum(amount) FROM whole GROUP BY 1;
        VACUUM ANALYZE;""")
    parted, whole = (Statement(f"SELECT kind, sum(amount) FROM {table} GROUP BY 1") for table in ("parted", "whole"))
    by_hand = Statement("SELECT kind, sum FROM parted_kinds")
    bench.compare_with_hand(f"rewritten query on {days} partitions", parted, by_hand, goals(2, 1.3))

    with bench.row("second gate"):
        bench.verify(whole, "whole_kinds")
        rounds = bench.race(*(Contender(bench.ours, query, PREPARED) for query in (parted, whole, by_hand)), seconds=4)
        with_partitions, without = rounds.difference(0, 2), rounds.difference(1, 2)
        bench.report(f"time added at executor start: {days} partitions / none", with_partitions / without, Goal(2),
                     f"{with_partitions:.1f} us / {without:.1f} us")

    bench.on_both(f"""
        CREATE MATERIALIZED VIEW parted_days AS SELECT day, sum(amount) FROM parted GROUP BY 1;
        ANALYZE parted_days;
        INSERT INTO parted VALUES ({days}, 1, 1);""")
    bench.report_speedup("one partition changed", Statement("SELECT day, sum(amount) FROM parted GROUP BY 1"))
