"""A backend's memory over a long life."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from bench import Bench, Goal
from contender import Invalid, Statement
from harness import Cluster

MEMORY_IN_USE = "SELECT sum(used_bytes) FROM pg_backend_memory_contexts;"
NO_GROWTH = Goal(8)  # kB, one block of a memory context
QUERY = "SELECT kind, sum(amount) FROM events GROUP BY 1"
FAILING_QUERY = "SELECT kind, sum(amount) / (count(*) - count(*)) FROM events GROUP BY 1"


def growth(server: Cluster, statements: str, repeats: int) -> float:
    """The kB by which one backend grows while it repeats the statements, after a warm-up."""
    def run(times: int) -> str:
        return f"\\o /dev/null\n{statements * times}\\o\n{MEMORY_IN_USE}\n"
    sizes = server.psql(f"\\unset ON_ERROR_STOP\nPREPARE query AS {QUERY};\n{run(50)}{run(50)}{run(repeats)}").split()
    if server.crash_report():
        raise Invalid(server.crash_report())
    return (int(sizes[2]) - int(sizes[1])) / 1024


def memory(bench: Bench) -> None:
    """A million statements, a tenth of them planned anew; then errors, writes and refreshes."""
    bench.on_both("""
        CREATE TABLE events AS SELECT i AS id, i % 4 AS kind, i AS amount FROM generate_series(1, 2000) AS i;
        CREATE MATERIALIZED VIEW kinds AS SELECT kind, count(*), sum(amount) FROM events GROUP BY 1;
        VACUUM ANALYZE;""")
    bench.verify(Statement(QUERY), "kinds")
    statements, cycles = bench.size(bench.size(1_000_000)), bench.size(bench.size(10_000))
    cycle = (f"{FAILING_QUERY};\nUPDATE events SET amount = amount + 1 WHERE id = 1;\nEXECUTE query;\n"
             "REFRESH MATERIALIZED VIEW kinds;\nEXECUTE query;\n")
    with ThreadPoolExecutor() as pool:
        stock = pool.submit(growth, bench.stock, cycle, cycles)
        bench.report(f"kB of growth over {statements} rewritten statements",
                     growth(bench.ours, "EXECUTE query;\n" * 9 + f"{QUERY};\n", statements // 10), NO_GROWTH)
        bench.report(f"kB of growth over {cycles} errors and refreshes, beyond stock's",
                     growth(bench.ours, cycle, cycles) - stock.result(), NO_GROWTH, f"stock: {stock.result():.2f}")
    bench.verify(Statement(QUERY), "kinds")
