"""What tracking costs writers, and what a live view gives readers in return."""

from __future__ import annotations

import statistics
from dataclasses import replace

from bench import Bench, Goal, goals
from contender import MODES, PREPARED, Contender, Statement

BULK_ROWS = 10_000
GROUPS = 1000


def rows(count: int) -> str:
    return f"SELECT i % {GROUPS}, i % 100, i % 997, 'row ' || i FROM generate_series(1, {count}) AS i"


def insert(table: str, count: int) -> str:
    return f"INSERT INTO {table} (grp, kind, amount, note) {rows(count)}"


def totals(table: str) -> Statement:
    return Statement(f"SELECT grp, count(*), sum(amount) FROM {table} GROUP BY 1")


def create(bench: Bench, table: str, count: int, *, views: int = 1, partitions: int = 0, live: bool = False,
           more_columns: int = 0) -> None:
    """A table on both servers, with a view TABLE_totals and perhaps others."""
    more = "".join(f", more_{number} integer" for number in range(more_columns))
    script = [f"CREATE TABLE {table} (id bigserial, grp integer NOT NULL, kind integer NOT NULL, "
              f"amount numeric(10,2) NOT NULL, note text{more}) {'PARTITION BY HASH (grp)' if partitions else ''};"]
    script += [f"CREATE TABLE {table}_{number} PARTITION OF {table} "
               f"FOR VALUES WITH (MODULUS {partitions}, REMAINDER {number});" for number in range(partitions)]
    script += [f"{insert(table, count)}; ALTER TABLE {table} ADD PRIMARY KEY (id, grp); VACUUM ANALYZE {table};",
               f"CREATE MATERIALIZED VIEW {table}_totals AS {totals(table).sql};",
               f"CREATE UNIQUE INDEX ON {table}_totals (grp); ANALYZE {table}_totals;"]
    script += [f"CREATE MATERIALIZED VIEW {table}_kind_{kind} AS SELECT grp, sum(amount) FROM {table} "
               f"WHERE kind = {kind} GROUP BY 1;" for kind in range(1, views)]
    bench.on_both("\n".join(script))
    if live:
        bench.ours.query(f"SELECT mvrewrite.enable('{table}_totals', live => true)")
    bench.verify(totals(table), f"{table}_totals")


def one_row_inserts(bench: Bench, table: str) -> dict[str, Contender]:
    single = Statement(f"INSERT INTO {table} (grp, kind, amount, note) VALUES ($1, 7, 9.99, 'one row')",
                       (("integer", "7"),))
    return {f"one-row INSERT, {mode}": Contender(bench.ours, single, mode) for mode in MODES}


def one_row_updates(bench: Bench, table: str) -> dict[str, Contender]:
    """They need a table that gets no inserts, or the row's page would have other room on each server."""
    key = (("bigint", "7"),)
    update = Statement(f"UPDATE {table} SET amount = amount + 1 WHERE id = $1 AND grp = 7", key)
    upsert = Statement(f"INSERT INTO {table} AS old VALUES ($1, 7, 7, 1, 'one row') "
                       "ON CONFLICT (id, grp) DO UPDATE SET amount = old.amount + 1", key)
    return {**{f"one-row UPDATE, {mode}": Contender(bench.ours, update, mode) for mode in MODES},
            "one-row upsert, prepared": Contender(bench.ours, upsert, PREPARED)}


def bulk_writes(bench: Bench, table: str) -> dict[str, Contender]:
    csv = bench.stock.home / "rows.csv"
    bench.stock.query(f"COPY ({rows(BULK_ROWS)}) TO '{csv}'")
    return {"bulk INSERT": Contender(bench.ours, Statement(insert(table, BULK_ROWS))),
            "COPY": Contender(bench.ours, Statement(f"COPY {table} (grp, kind, amount, note) FROM '{csv}'"))}


def writes(bench: Bench) -> None:
    """Writes to tables with ordinary views."""
    for writes_to in (one_row_inserts, one_row_updates, bulk_writes):
        races: dict[str, tuple[Contender, Contender]] = {}
        tables = []
        for name, views, partitions in (("1 view", 1, 0), ("100 views", 100, 0), ("100 partitions", 1, 100)):
            if writes_to is one_row_inserts and partitions:  # see inserts_by_width()
                continue
            table = f"{writes_to.__name__}_{views}_{partitions}"
            create(bench, table, 20_000, views=views, partitions=partitions)
            tables.append(table)
            races |= {f"{name}: {kind} / stock": (ours, replace(ours, server=bench.stock))
                      for kind, ours in writes_to(bench, table).items()}
        seconds = 0.5 if writes_to is bulk_writes else 0.1  # a load takes 20 ms, and three turns tell little
        for name, rounds in zip(races, bench.race_across_restarts(*races.values(), seconds=seconds)):
            bench.report_ratio(name, rounds, Goal(1.04))
        for table in tables:
            if Contender(bench.ours, totals(table)).observe()[0] != bench.true_rows(totals(table)):
                raise SystemExit(f"WRONG: {table} has other totals than its view after the writes")
    inserts_by_width(bench)


def inserts_by_width(bench: Bench) -> None:
    """At some widths, the copy of a partition's trigger makes the executor outgrow its first block of memory."""
    tables = {more: f"wider_{more}" for more in (0, 2, 4, 6)}
    for more, table in tables.items():
        create(bench, table, 20_000, partitions=100, more_columns=more)
    for kind in one_row_inserts(bench, ""):
        ours = [one_row_inserts(bench, table)[kind] for table in tables.values()]
        ratios = [rounds.ratio() for rounds in
                  bench.race_across_restarts(*((one, replace(one, server=bench.stock)) for one in ours))]
        bench.report(f"100 partitions, 5 to 11 columns: {kind} / stock", statistics.geometric_mean(ratios), Goal(1.04),
                     "geometric mean of " + ", ".join(f"{ratio:.3f}" for ratio in ratios))


def live_writes(bench: Bench) -> None:
    """Writes to a table with a live view."""
    for name, clients, partitions in (("1 client", 1, 0), ("4 clients", 4, 0), ("100 partitions", 1, 100)):
        for writes_to in (one_row_inserts, one_row_updates, bulk_writes):
            if writes_to is one_row_updates and clients > 1:  # they would wait for each other's row
                continue
            table = f"{writes_to.__name__}_{clients}_{partitions}"
            create(bench, table, 20_000, partitions=partitions, live=True)
            for kind, ours in writes_to(bench, table).items():
                with bench.row(f"{name}: {kind}"):
                    race_live(bench, f"{name}: {kind} / stock", table, ours, clients, writes_to is bulk_writes)


def race_live(bench: Bench, name: str, table: str, ours: Contender, clients: int, is_bulk: bool) -> None:
    fold = f"SELECT mvrewrite.refresh('{table}_totals')"
    stock = replace(ours, server=bench.stock)
    if is_bulk:  # a full log would end the logging that is measured
        rounds = bench.race(replace(ours, before=fold), replace(stock, before="SELECT"),
                            seconds=3, clients=clients, connections=4)
    else:
        rounds, = bench.race_across_restarts((ours, stock), clients=clients)
    preferring = Contender(bench.ours, totals(table), settings="SET mvrewrite.cost_function = prefer_views")
    preferring.verify(bench.true_rows(totals(table)), from_view=True)
    bench.ours.query(fold)
    bench.report_ratio(name, rounds, Goal(1.15 if is_bulk else 1.2))


def changes(table: str, count: int) -> str:
    """Eight inserts for each update and each delete, spread over all groups."""
    oldest = f"id IN (SELECT id FROM {table} ORDER BY id LIMIT {count // 10})"
    return (f"{insert(table, count * 8 // 10)}; DELETE FROM {table} WHERE {oldest}; "
            f"UPDATE {table} SET amount = amount + 1 WHERE {oldest};")


def live_reads(bench: Bench) -> None:
    """Reading and folding a live view of 1,000 groups over 2 million rows."""
    large, pending = bench.size(2_000_000), bench.size(10_000)
    create(bench, "large", large, live=True)
    create(bench, "tenth", large // 10, live=True)
    create(bench, "ordinary", large // 10)
    bench.compare("live view with nothing pending / ordinary view", totals("tenth"),
                  Contender(bench.ours, totals("ordinary")), goals(1.1, 1.1), "tenth_totals")

    bench.on_both(changes("large", pending))
    bench.report_speedup(f"{pending} changes pending", totals("large"), Goal(40, at_least=True))

    refresh = Contender(bench.stock, Statement("REFRESH MATERIALIZED VIEW large_totals"))
    fold, small_fold = (Contender(bench.ours, Statement(f"SELECT mvrewrite.refresh('{table}_totals')"),
                                  before=changes(table, pending)) for table in ("large", "tenth"))
    bench.report_ratio(f"fold of {pending} changes: times faster than REFRESH",
                       bench.race(refresh, fold, seconds=4, connections=1), Goal(10, at_least=True))
    bench.report_ratio(f"the same fold on {large} rows / on {large // 10}",
                       bench.race(fold, small_fold, seconds=3, connections=1), Goal(1.5))
    Contender(bench.ours, Statement("TABLE large_totals")).verify(bench.true_rows(totals("large")), "large_totals")
