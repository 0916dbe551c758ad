"""Random definitions of materialized views."""

from __future__ import annotations

from dataclasses import replace

from .aggregates import COUNT_ALL, Aggregates
from .joins import KINDS, SET_OPERATORS, Joins, columns
from .scalars import Scalars
from .times import TYPE_NAMES
from .tree import Expr, Exprs, Scan, Select, SetOperation, Source, call, listed


def unique(exprs: list[Expr] | Exprs) -> Exprs:
    return tuple({expr.text: expr for expr in exprs}.values())


class Views:
    def __init__(self, scalars: Scalars, profile: str, partition_key: str) -> None:
        self.scalars, self.dice, self.profile, self.partition_key = scalars, scalars.dice, profile, partition_key
        self.joins, self.aggregates = Joins(scalars), Aggregates(scalars)

    def view(self) -> Select:
        dice = self.dice
        if self.profile != "general":
            kinds = ["INNER", "INNER", "LEFT"] if dice.chance(0.9) else KINDS
            return self.over(self.joins.source("sale", dice.pick((1, 1, 1, 2, 2, 3)), kinds))
        first = dice.pick(("sale", "sale", "sale", "sale", "shop", "shop", "note", "item"))
        source = self.joins.source(first, dice.pick((1, 1, 1, 2, 2, 2, 3, 3, 3, 4)),
                                   KINDS if dice.chance(0.8) else ["FULL", "FULL", "LEFT"])
        if dice.chance(0.16):
            below = self.over(source)
            source = Scan(self.joins.alias(), query=self.set_operation(below) if dice.chance(0.35) else below)
            if dice.chance(0.6):
                source = self.joins.extended(source, columns(source))
        return self.over(source)

    def set_operation(self, arm: Select) -> SetOperation:
        other = replace(arm, where=(self.scalars.predicate(columns(arm.source)),))
        return SetOperation(self.dice.pick(SET_OPERATORS), arm, other)

    def over(self, source: Source) -> Select:
        dice, pool = self.dice, columns(source)
        where = tuple(self.scalars.predicate(pool) for _ in range(dice.pick((0, 0, 0, 1, 1, 2))))
        exotic = 1.0 if self.profile == "general" else 0.3
        if dice.chance(0.14 * exotic):
            where += (self.joins.sublink(pool, source),)
        times = [column for column in pool if column.type in TYPE_NAMES]
        if self.profile == "time" and times and dice.chance(0.15):
            where += self.scalars.clock.range(dice.pick(times))
        view = Select(source, where=where)
        view = self.projection(view, pool) if dice.chance(0.15 + 0.25 * exotic) else self.summary(view, pool, exotic)
        if dice.chance(0.08 * exotic):
            view = replace(view, outputs=view.outputs + (self.aggregates.window(view.outputs),))
        if dice.chance(0.04 * exotic):
            hidden = dice.pick((0, 1)) if len(view.outputs) > 1 else 0
            view = replace(view, outputs=view.outputs[hidden:], sorted_first=view.outputs[:hidden], order="ASC",
                           limit=dice.pick(("", "LIMIT 4", "LIMIT 4")))
        return replace(view, distinct=True) if dice.chance(0.06) else view

    def projection(self, view: Select, pool: list[Expr]) -> Select:
        dice = self.dice
        outputs = [*dice.some(pool, 3, 9), *(key for key in pool if key.text.endswith(".id") and dice.chance(0.7)),
                   *(self.scalars.operand(pool, 1) for _ in range(dice.pick((0, 0, 1, 2)))), *self.time_keys(pool)]
        outputs += [self.joins.sublink(pool, view.source)] if dice.chance(0.08) else []
        return replace(view, outputs=unique(outputs + self.filtered(view, pool)))

    def summary(self, view: Select, pool: list[Expr], exotic: float) -> Select:
        dice = self.dice
        joinable = [column for column in pool if column.text.endswith("id")] or pool
        chosen = [self.scalars.operand(dice.pick((pool, pool, joinable)), 0.12)
                  for _ in range(dice.pick((0, 1, 2, 2, 3, 3, 4) if self.profile == "general" else (0, 1, 1, 2)))]
        keys = unique(self.time_keys(pool) + chosen + self.filtered(view, pool))
        measures = [column for column in pool if column.type in ("int", "num", "loose")] or pool
        stored = [self.aggregates.over(dice.pick((pool, measures))) for _ in range(dice.pick((1, 1, 2, 3)))]
        for _ in range(dice.pick((0, 1, 1, 2))):
            stored += self.aggregates.family(self.scalars.operand(dice.pick((measures, measures, pool)), 0.15))
        stored += [COUNT_ALL] * dice.chance(0.75)
        if dice.chance(0.08):
            stored[0] = self.scalars.function(stored[0], stored)
        stored = [self.aggregates.or_zero(total) for total in stored]
        view = replace(view, keys=keys, outputs=keys[dice.chance(0.04):] + unique(stored))
        if dice.chance(0.08 * exotic):
            view = replace(view, having=(self.scalars.predicate(stored),))
        return self.with_grouping_sets(view) if keys and dice.chance(0.1 * exotic) else view

    def with_grouping_sets(self, query: Select) -> Select:
        dice, keys = self.dice, query.keys
        everything = 2 ** len(keys) - 1
        masks = listed([everything, *(dice.randint(0, everything) for _ in range(dice.pick((1, 2))))], " ")
        marker = call(f"grouping({listed(['{}'] * len(keys))})", "int", *keys)
        return replace(query, sets=dice.pick(("ROLLUP", "CUBE" if len(keys) < 4 else "ROLLUP", masks)),
                       outputs=query.outputs + (marker,) * dice.chance(0.75))

    def filtered(self, view: Select, pool: list[Expr]) -> list[Expr]:
        """Often the columns of the view's own filter, without which no query can narrow it."""
        text = listed(view.where)
        return [column for column in pool if f"{column.text} " in text] if self.dice.chance(0.6) else []

    def time_keys(self, pool: list[Expr]) -> list[Expr]:
        """A bucket in the time profile; otherwise often something that follows the partition key."""
        dice = self.dice
        if self.profile == "time":
            candidates = [column for column in pool if column.type in TYPE_NAMES]
            candidates += [column for column in candidates if column.type == "tz"]
        else:
            candidates = [column for column in pool if column.text.endswith(f".{self.partition_key}")]
        if not candidates or dice.chance(0.05 if self.profile == "time" else 0.25):
            return []
        column = dice.pick(candidates)
        if column.type not in TYPE_NAMES:
            return [column]
        if dice.chance(0.08):
            return [call(f"extract({part} FROM {{}})", "loose", column) for part in ("year", "month")]
        return [self.scalars.clock.stored_bucket(column)]
