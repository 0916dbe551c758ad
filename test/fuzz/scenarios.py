"""One round: a schema, and scenes that each create views, query them and drop them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .dice import Dice
from .joins import columns
from .queries import Queries
from .scalars import Scalars
from .schema import TABLES, Schema
from .steps import Check, CreateView, Statement, Step
from .times import Clock
from .tree import Scan, Select, Source, walk
from .views import Views

PROFILES = ("general", "time", "live")
SCENES = 10  # per round; with the next, enough to make creating tables and views a small part of the work
QUERIES = 80  # per scene


class Round:
    def __init__(self, profile: str, seed: int, number: int, hazards: bool) -> None:
        self.profile = profile
        self.dice = dice = Dice(f"{profile} {seed} {number}")
        self.clock = Clock(dice)
        self.schema = Schema(dice, self.clock, profile)
        self.views = Views(Scalars(dice, self.clock, hazards), profile, self.schema.partition_key)
        self.setup: list[Step] = [self.set_zone(self.clock.zone), *self.schema.steps]
        if dice.chance(0.15):
            self.setup.append(Statement("SET mvrewrite.simplify_all = on"))

    @staticmethod
    def set_zone(zone: str) -> Statement:
        return Statement(f"SET TimeZone = '{zone}'", "both")

    def scenes(self) -> Iterator[Iterator[Step]]:
        return (self.scene() for _ in range(SCENES))

    def scene(self) -> Iterator[Step]:
        dice = self.dice
        if self.profile == "time":
            yield self.set_zone(dice.pick((self.clock.zone, self.clock.zone, "UTC")))
        creations, targets = self.create_views()
        yield from creations
        names = [step.name for step in creations if step.materialized]
        tables = [node.name for step in creations for node in walk(step.query)
                  if isinstance(node, Scan) and node.name in TABLES]
        if self.profile == "live" and dice.chance(0.6 if self.schema.partitions else 0.95):
            yield from (Statement(f"SELECT mvrewrite.enable('{name}', live => true)") for name in names)
        prepared: list[Check] = []
        asked = 0
        while asked < QUERIES:
            if self.profile == "live" and dice.chance(0.15):
                yield from self.change(tables, creations)
                yield from dice.some(prepared, 0, 1)
            elif dice.chance(0.04 if self.profile == "time" else 0.002):
                yield self.set_zone(dice.pick(self.clock.zones))
                yield from dice.some(prepared, 0, 2)
            target = dice.pick(targets)
            query = target.query()
            checks = [Check(query)]
            if isinstance(query, Select) and query.where and dice.chance(0.07):
                checks = target.executions(query)
                prepared += checks
            elif self.profile == "live" and dice.chance(0.03) and "BEGIN" not in (
                    write := self.schema.write(dice.pick(tables))):
                checks = [Check(query, after_write=write)]
            yield from checks
            asked += len(checks)

    def create_views(self) -> tuple[list[CreateView], list[Queries]]:
        """The views of a scene, and the makers of queries that resemble them."""
        dice, first = self.dice, self.views.view()
        roll = dice.random()
        if roll < 0.12:  # a view on a materialized or plain view
            below = Scan(self.views.joins.alias(), "v1", first)
            source: Source = self.views.joins.extended(below, columns(below)) if dice.chance(0.3) else below
            second = self.views.over(source)
            expanded = replace(below, name="")
            spelled_out = replace(second, source=expanded if source is below else replace(source, left=expanded))
            return ([CreateView("v1", first, materialized=roll < 0.08), CreateView("v2", second)],
                    [Queries(self.views, view) for view in (second, spelled_out, spelled_out)])
        if roll < 0.16 and self.profile == "general":
            arms = Scan(self.views.joins.alias(), query=(operation := self.views.set_operation(first)))
            return [CreateView("v1", operation)], [Queries(self.views, Select(arms, tuple(columns(arms))))]
        views = [first]
        if roll < 0.28:  # a rival on the same tables
            views.append(self.views.over(first.source))
        return ([CreateView(f"v{number + 1}", view) for number, view in enumerate(views)],
                [Queries(self.views, view) for view in views])

    def change(self, tables: list[str], views: list[CreateView]) -> Iterator[Step]:
        dice, roll = self.dice, self.dice.random()
        connection = dice.pick(("tested", "reference"))
        if roll < 0.7:
            yield Statement(self.schema.write(dice.pick(tables)), connection)
        elif roll < 0.73 and self.schema.partitions:
            yield Statement(self.schema.partition_change(), connection)
        else:
            for view in views:
                if view.materialized and dice.chance(0.9):
                    yield Statement(f"SELECT mvrewrite.refresh('{view.name}')" if roll < 0.97
                                    else f"REFRESH MATERIALIZED VIEW {view.name}", connection)
                    yield Check(view.query)  # which reads every row that the refresh left
