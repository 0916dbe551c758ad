"""The workloads of test/workloads: queries on tables against the same written by hand on the views."""

from __future__ import annotations

import re
import statistics
from pathlib import Path

from bench import REWRITE_OFF, Bench, Goal, Rounds, duration, goals
from contender import PREPARED, QUERY_MODES, SIMPLE, Contender, Invalid, Statement
from harness import ROOT

BASE_CANNOT_WIN = 20_000  # microseconds; racing slower base plans would take minutes


def read(path: Path) -> Statement:
    return Statement(re.sub(r"--.*", "", path.read_text()).strip().rstrip(";"))


class Workload:
    """Loads the tables and creates the views, which stay without statistics until `analyze`."""

    def __init__(self, bench: Bench, name: str, scale: float) -> None:
        self.bench, folder = bench, ROOT / "test/workloads" / name
        for script in ("schema.sql", "load.sql"):
            bench.on_both(folder / script, scale=scale)
        views, self.vacuum = (folder / "views.sql").read_text().split("\nVACUUM ANALYZE ")
        bench.on_both(views)
        self.queries = {path.stem: read(path) for path in sorted(folder.glob("queries/*.sql"))}
        self.by_hand = {name: read(folder / f"by_hand/{name}.sql") for name in self.queries}
        self.rows = {name: Contender(bench.stock, query).observe()[0] for name, query in self.queries.items()}
        self.stock_time = {name: bench.race(Contender(bench.stock, query), seconds=0, connections=1).median(0)
                           for name, query in self.queries.items()}

    def analyze(self) -> None:
        self.bench.on_both(f"VACUUM ANALYZE {self.vacuum}")

    def branches(self, name: str) -> list[Contender]:
        """The query held to each of its branches in turn."""
        ours, query = self.bench.ours, self.queries[name]
        settings = [REWRITE_OFF] if self.stock_time[name] < BASE_CANNOT_WIN else []
        for view, in ours.query("SELECT matviewname FROM pg_matviews WHERE schemaname = 'public'"):
            pinned = f"LOAD 'pin_view'; SET mvrewrite.cost_function = pin_view; SET pin_view.name = {view}"
            if f"'Relation Name': '{view}'" in str(ours.query(f"{pinned}; EXPLAIN (FORMAT json) {query.sql}")):
                settings.append(pinned)
        return [Contender(ours, query, PREPARED, pinned) for pinned in settings]

    def report_choice(self, when: str) -> None:
        title = f"chosen branch / best branch, worst query, {when}"
        with self.bench.row(title):
            regret = {}
            for name, query in self.queries.items():
                branches = self.branches(name)
                if not branches:
                    raise Invalid(f"no view serves {name}")
                rounds = self.bench.race(Contender(self.bench.ours, query, PREPARED), *branches,
                                         seconds=0.2, connections=1)
                regret[name] = max(rounds.ratio(0, number + 1) for number in range(len(branches)))
            worst = max(regret, key=regret.__getitem__)
            self.bench.report(title, regret[worst], Goal(1.5), worst)

    def race_by_hand(self, name: str, mode: str) -> Rounds:
        pair = (Contender(self.bench.ours, self.queries[name], mode),
                Contender(self.bench.stock, self.by_hand[name], mode))
        for contender in pair:
            if self.rows[name] or not self.bench.quick:
                contender.verify(self.rows[name], from_view=True)
        return self.bench.race(*pair, seconds=0.4, connections=4)

    def report(self, goal_by_mode: dict[str, Goal | None]) -> None:
        self.report_choice("before ANALYZE")
        self.analyze()
        self.report_choice("after ANALYZE")
        for mode in QUERY_MODES:
            title = f"{len(self.queries)} queries / by hand, geometric mean, {mode}"
            with self.bench.row(title):
                races = {name: self.race_by_hand(name, mode) for name in self.queries}
                ours, by_hand = (statistics.geometric_mean(race.median(side) for race in races.values())
                                 for side in (0, 1))
                worst = max(races, key=lambda name: races[name].ratio())
                self.bench.report(title, statistics.geometric_mean(race.ratio() for race in races.values()),
                                  goal_by_mode[mode], f"{duration(ours)} / {duration(by_hand)}; "
                                                      f"worst: {worst}, {races[worst].ratio():.2f}")
                if mode == SIMPLE:
                    stock = statistics.geometric_mean(self.stock_time.values())
                    self.bench.report("times faster than stock", stock / ours,
                                      detail=f"{duration(stock)} / {duration(ours)}")


def star(bench: Bench) -> None:
    """The Star Schema Benchmark."""
    Workload(bench, "star", bench.scale).report(goals(1.4, 1.1))


def dashboard(bench: Bench) -> None:
    """Time ranges and buckets over 3 million sales."""
    workload = Workload(bench, "dashboard", 0.1 if bench.quick else 1)
    workload.report(goals())
    query, by_hand = workload.queries["ragged_range"], workload.by_hand["ragged_range"]
    bench.compare_with_hand("ragged 90 days", query, by_hand, goals(1.3, 1.3))

    def with_parameters(statement: Statement) -> Statement:
        bounds = list(dict.fromkeys(re.findall(r"'(\d{4}-[^']*)'", statement.sql)))
        sql = re.sub(r"'(\d{4}-[^']*)'", lambda bound: f"${bounds.index(bound[1]) + 1}", statement.sql)
        return Statement(sql, tuple(("timestamptz", bound) for bound in bounds))

    bench.compare_with_hand("ragged 90 days with bound parameters", with_parameters(query), with_parameters(by_hand),
                            goals(1.3, 1.3))
