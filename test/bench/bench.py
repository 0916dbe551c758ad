"""What a scenario works with: two servers, the stopwatch and the report."""

from __future__ import annotations

import statistics
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from contender import MODES, PLPGSQL, PREPARED, QUERY_MODES, SIMPLE, UNSEEN, Contender, Invalid, Statement
from harness import Cluster, installation

REWRITE_OFF = "SET mvrewrite.enabled = off"
STARTS = 24


@dataclass(frozen=True)
class Goal:
    bound: float
    at_least: bool = False

    def __str__(self) -> str:
        return f"{'>=' if self.at_least else '<='} {self.bound:g}"

    def verdict(self, figure: float) -> str:
        return "met" if (figure >= self.bound if self.at_least else figure <= self.bound) else "MISSED"


def goals(simple: float | None = None, prepared: float | None = None) -> dict[str, Goal | None]:
    """Upper bounds by mode. PL/pgSQL prepares its statements, and is held to the same bound."""
    bounds = {SIMPLE: simple, UNSEEN: simple, PREPARED: prepared, PLPGSQL: prepared}
    return {mode: Goal(bound) if bound else None for mode, bound in bounds.items()}


def duration(microseconds: float) -> str:
    return f"{microseconds:.1f} us" if microseconds < 1000 else f"{microseconds / 1000:.2f} ms"


class Rounds:
    """The microseconds per statement of each contender, in each round of turns."""

    def __init__(self, times: list[list[float]]) -> None:
        self.times = times

    def median(self, contender: int) -> float:
        return statistics.median(times[contender] for times in self.times)

    def ratio(self, contender: int = 0, yardstick: int = 1) -> float:
        return statistics.median(times[contender] / times[yardstick] for times in self.times)

    def difference(self, contender: int, yardstick: int) -> float:
        return statistics.median(times[contender] - times[yardstick] for times in self.times)


@dataclass
class Bench:
    ours: Cluster
    stock: Cluster
    tally: Counter[str]
    quick: bool
    clock: str  # wall or cpu
    scale: float  # of the star workload

    def size(self, full: int) -> int:
        return max(full // 10, 1) if self.quick else full

    def on_both(self, script: str | Path, **variables: object) -> None:
        with ThreadPoolExecutor() as pool:
            for load in [pool.submit(server.psql, script, "postgres", **variables)
                         for server in (self.ours, self.stock)]:
                load.result()

    def take_turns(self, contenders: Sequence[Contender], seconds: float, clients: int,
                   backwards: bool) -> list[list[float]]:
        order = slice(None, None, -1 if backwards else 1)
        fields = (field for contender in contenders[order] for field in contender.driver_fields())
        run = subprocess.run([str(installation.build_dir() / "bench_driver"), str(seconds), str(clients), self.clock,
                              *fields], capture_output=True, text=True)
        if run.returncode:
            raise Invalid(run.stderr.strip())
        return [list(map(float, line.split()))[order] for line in run.stdout.splitlines()]

    def race(self, *contenders: Contender, seconds: float = 1.5, clients: int = 1, connections: int = 12) -> Rounds:
        """Time the contenders in turns. Backends differ by a percent or two, and so do the places in a round:
        connect several times, and reverse the order each time."""
        if self.quick:
            seconds, connections = seconds / 10, 1
        return Rounds([times for number in range(connections)
                       for times in self.take_turns(contenders, seconds / connections, clients, number % 2 == 1)])

    def race_across_restarts(self, *races: Sequence[Contender], clients: int = 1,
                             seconds: float = 0.1) -> list[Rounds]:
        """Several races, for goals of a few percent: a server is that much faster or slower from start to start."""
        results = [Rounds([]) for _ in races]
        for number in range(self.size(STARTS)):
            for server in (self.ours, self.stock):
                server.restart()
            for result, contenders in zip(results, races):
                result.times += self.take_turns(contenders, seconds, clients, number % 2 == 1)
        return results

    def report(self, name: str, figure: float, goal: Goal | None = None, detail: str = "") -> None:
        verdict = goal.verdict(figure) if goal else ""
        self.tally[verdict] += 1
        digits = 3 if abs(figure) < 10 else 1
        print(f"  {name:70} {figure:8.{digits}f}  {str(goal or ''):8} {verdict:7} {detail}".rstrip(), flush=True)

    def report_ratio(self, name: str, rounds: Rounds, goal: Goal | None = None) -> None:
        self.report(name, rounds.ratio(), goal, f"{duration(rounds.median(0))} / {duration(rounds.median(1))}")

    @contextmanager
    def row(self, name: str) -> Iterator[None]:
        """Report a figure that cannot be trusted, and go on with the next."""
        try:
            yield
        except Invalid as reason:
            self.tally["INVALID"] += 1
            print(f"  {name:70} INVALID: {' '.join(str(reason).split())[:300]}", flush=True)

    def true_rows(self, query: Statement) -> list[str]:
        return Contender(self.ours, query, settings=REWRITE_OFF).observe()[0]

    def verify(self, query: Statement, from_view: bool | str) -> None:
        Contender(self.ours, query).verify(self.true_rows(query), from_view)

    def compare(self, name: str, query: Statement, yardstick: Contender, goal_by_mode: Mapping[str, Goal | None],
                from_view: bool | str) -> None:
        """Report the query's time on our server over the yardstick's, which must give the same rows."""
        races = {mode: (Contender(self.ours, query, mode), replace(yardstick, mode=mode))
                 for mode in (QUERY_MODES if from_view else MODES)}
        with self.row(name):
            rows = yardstick.observe()[0]
            for contender, _ in races.values():
                contender.verify(rows, from_view)
            for mode, rounds in zip(races, self.race_across_restarts(*races.values())):
                self.report_ratio(f"{name}, {mode}", rounds, goal_by_mode[mode])

    def compare_with_stock(self, name: str, query: Statement, goal_by_mode: Mapping[str, Goal | None]) -> None:
        self.compare(f"{name} / stock", query, Contender(self.stock, query), goal_by_mode, from_view=False)

    def compare_with_hand(self, name: str, query: Statement, by_hand: Statement,
                          goal_by_mode: Mapping[str, Goal | None]) -> None:
        with self.row(name):
            yardstick = Contender(self.stock, by_hand)
            yardstick.verify(self.true_rows(query), from_view=True)
            self.compare(f"{name} / by hand", query, yardstick, goal_by_mode, from_view=True)

    def report_speedup(self, name: str, query: Statement, goal: Goal | None = None) -> None:
        with self.row(name):
            ours, stock = Contender(self.ours, query), Contender(self.stock, query)
            ours.verify(stock.observe()[0], from_view=True)
            self.report_ratio(f"{name}: times faster than stock", self.race(stock, ours, connections=1), goal)
