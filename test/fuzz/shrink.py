"""Reduces the steps that led to a failure, and prints them as a conformance case."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from .session import LOST, Failure, Session
from .steps import Check, CreateTable, CreateView, Statement, Step
from .tree import Cte, Expr, Join, Scan, Select, SetOperation

Steps = tuple[Step, ...]


def without_some(items: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """Without a half, a quarter, and so on down to each single item."""
    size = len(items)
    while size:
        for start in reversed(range(0, len(items), size)):
            yield items[:start] + items[start + size:]
        size //= 2


def with_one_smaller(items: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    for number in reversed(range(len(items))):
        for item in smaller(items[number]):
            yield items[:number] + (item,) + items[number + 1:]


def simpler_parts(node: Any) -> Iterator[Any]:
    """What may stand in the place of the whole node."""
    if isinstance(node, Expr) and node.role != "aggregate":
        yield from (arg for arg in node.operands() if arg.type == node.type and arg.role != "constant")
    elif isinstance(node, (Join, SetOperation)):
        yield from (node.left, node.right)
        if isinstance(node, Join) and node.kind != "INNER":
            yield replace(node, kind="INNER")
    elif isinstance(node, Select):
        yield from (scan.query for scan in node.source.scans() if scan.query)
        yield from (replace(node, **{name: plain}) for name, plain in
                    (("order", ""), ("distinct", False), ("sets", "")) if getattr(node, name))
    elif isinstance(node, Check) and node.after_write:
        yield replace(node, after_write="")


def smaller(node: Any) -> Iterator[Any]:
    """Variants of a step or a part of one. Many are invalid SQL, which merely fails to reproduce."""
    if isinstance(node, CreateTable):
        yield from (replace(node, rows=rows) for rows in without_some(node.rows))
        for kept in without_some(tuple(range(len(node.columns)))):
            yield replace(node, columns=tuple(node.columns[n] for n in kept),
                          rows=tuple(tuple(row[n] for n in kept) for row in node.rows))
        if node.partitioning:
            yield replace(node, partitioning="")
    elif isinstance(node, tuple):
        yield from without_some(node)
        yield from with_one_smaller(node)
    elif isinstance(node, Expr):
        yield from simpler_parts(node)
        yield from (replace(node, args=args) for args in with_one_smaller(node.args))
    elif isinstance(node, (Check, CreateView, Cte, Join, Select, SetOperation)) or (
            isinstance(node, Scan) and not (node.name and node.query)):
        yield from simpler_parts(node)
        for part in reversed(fields(node)):
            yield from (replace(node, **{part.name: value}) for value in smaller(getattr(node, part.name)))


class Shrinker:
    def __init__(self, session: Session, steps: Steps, failure: Failure, seconds: float) -> None:
        self.session, self.steps, self.failure = session, steps, failure
        self.deadline = time.monotonic() + seconds
        self.loaded: Steps | None = None  # what the database holds

    def fails(self, steps: Steps) -> bool:
        """Whether the last step fails in the same way; if so, these steps are the new best."""
        *setup, last = steps
        if self.loaded != tuple(setup):
            self.loaded = None
            self.session.reset(everything=True)
            if any(self.session.run(step) for step in setup):
                return False
        failure = self.session.run(last)
        harmless = isinstance(last, Check) and not (failure and failure.kind == LOST)
        self.loaded = tuple(setup) if harmless else None
        if not failure or failure.kind != self.failure.kind:
            return False
        self.steps, self.failure = steps, failure
        return True

    def variants(self, position: int) -> Iterator[Steps]:
        """With that step made smaller; for position 0, with steps left out."""
        steps = self.steps
        if position == 0:
            return (setup + steps[-1:] for setup in without_some(steps[:-1]))
        index = len(steps) - position
        return (steps[:index] + (step,) + steps[index + 1:] for step in smaller(steps[index]))

    def shrink(self) -> None:
        self.fails(tuple(step for step in self.steps[:-1] if not isinstance(step, Check)) + self.steps[-1:])
        before = None
        while before is not self.steps:
            before, position = self.steps, 0
            while position <= len(self.steps):
                self.shrink_step(position)
                position += 1

    def shrink_step(self, position: int) -> None:
        tried = 0  # after a success, carry on at the same place instead of repeating what failed
        while True:
            for variant in itertools.islice(self.variants(position), tried, None):
                if time.monotonic() > self.deadline:
                    return
                if self.fails(variant):
                    break
                tried += 1
            else:
                return


def as_case(name: str, steps: Steps, failure: Failure) -> str:
    lines = [f"-- case: {name}", f"-- {failure.kind}: {failure.detail}"]
    prepared: list[str] = []
    for step in steps:
        if isinstance(step, Statement) and step.connection == "reference":
            lines += ["-- connection: b", f"{step};", "-- connection: a"]
        elif not isinstance(step, Check):
            lines.append(f"{step};")
        elif step.parameter_types:
            if (sql := str(step.query)) not in prepared:
                lines += ["SET plan_cache_mode = force_generic_plan;",
                          f"PREPARE q{len(prepared)}({step.parameter_types}) AS {sql};"]
                prepared.append(sql)
            lines += ["-- expect: same", f"EXECUTE q{prepared.index(sql)}({step.arguments});"]
        elif step.after_write:
            lines += ["BEGIN;", f"{step.after_write};", "-- expect: same", f"{step.query};", "ROLLBACK;"]
        else:
            lines += ["-- expect: same", f"{step.query};"]
    return "\n".join(lines)
