"""Planning with asynchronous rules."""

from __future__ import annotations

from bench import Bench, Goal
from contender import Contender, Invalid, Statement
from harness import ROOT


def async_rules(bench: Bench) -> None:
    """Three rules of one phase that each wait 200 ms."""
    setup = (ROOT / "test/plugins/pipeline_probe/functions.sql").read_text() + """
        SET pipeline_probe.delay = 200;
        SELECT pg_temp.add_phase('waiting', async => true, every_query => true);
        SELECT pg_temp.add_rule('waiting', 'timer_' || n, 'timer') FROM generate_series(1, 3) AS n"""
    query = Contender(bench.ours, Statement("SELECT generate_series(1, 2000) LIMIT 1"), settings=setup)
    if len(query.observe()[0]) != 1222:  # each timer appends a 2 to the LIMIT
        raise Invalid("not all three rules were applied")
    bench.report("ms to plan and run a query", bench.race(query, connections=1).median(0) / 1000, Goal(250))
